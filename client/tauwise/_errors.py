"""The exceptions that the package raises."""


class TauwiseError(Exception):
    """A failure with a stable `code`, and the `field` at fault when there is one."""

    def __init__(self, code: str, field: str | None, message: str) -> None:
        super().__init__(code, field, message)
        self.code = code
        self.field = field
        self.message = message

    def __str__(self) -> str:
        return self.message


class DataError(TauwiseError, ValueError):
    """The data cannot be summarised as they are."""
