"""The one way in which the solver declines to give a number."""


class Refusal(Exception):
    """A question with no answer.

    `code` is stable and meant for programs, `field` is the dotted path of the input at fault,
    and `message` says why and what to send instead.
    """

    def __init__(self, code: str, field: str, message: str) -> None:
        super().__init__(code, field, message)
        self.code = code
        self.field = field
        self.message = message

    def __str__(self) -> str:
        return self.message
