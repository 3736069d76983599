"""The one way in which the solver declines to give a number."""

from dataclasses import dataclass
from http import HTTPStatus


@dataclass
class ProblemDocument:
    """Why there is no answer, and what to send instead (RFC 9457)."""

    title: str
    """The name of the HTTP status."""
    status: int
    """The HTTP status."""
    code: str
    """A stable name for programs, such as `invalid_value` or `not_separable`."""
    field: str | None
    """The dotted path of the input at fault, such as `dataset.pi`; null if no one input is."""
    detail: str
    """The cause and the remedy, for people."""


def problem_document(
    status: int, code: str, detail: str, field: str | None = None
) -> ProblemDocument:
    """Batches and jobs hold these in their answers, so they are not the web server's alone."""
    return ProblemDocument(HTTPStatus(status).phrase, status, code, field or None, detail)


INTERNAL_ERROR = problem_document(
    500, "internal_error", "The server failed. Its log has the cause."
)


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

    @property
    def document(self) -> ProblemDocument:
        return problem_document(422, self.code, self.message, self.field)
