"""The exceptions that the package raises."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any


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


class ServiceError(TauwiseError):
    """The service declined, or was not reached. `code` and `field` are its problem document's."""

    def __init__(
        self, code: str, field: str | None, message: str, status: int | None = None
    ) -> None:
        super().__init__(code, field, message)
        self.status = status
        """The HTTP status; None when no response came."""


class RequestRefused(ServiceError, ValueError):
    """The request is invalid or has no answer, so sending it again will not help."""


def error_of(problem: Mapping[str, Any]) -> ServiceError:
    """The exception for a problem document."""
    kind = RequestRefused if problem["status"] in (400, 413, 422) else ServiceError
    return kind(problem["code"], problem.get("field"), problem["detail"], problem["status"])


class UnsupportedEstimator(TauwiseError, ValueError):
    """No threshold can be given for this model, as when it has no scores."""


class NotInstalled(ServiceError, ModuleNotFoundError):
    """An optional part of tauwise is needed. The message says how to install it."""


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        install = f"`pip install './client[{extra}]'`"
        message = f"This needs {', '.join(missing)}. In a checkout of tauwise, run {install}."
        raise NotInstalled("missing_extra", None, message)
