"""Errors as RFC 9457 problem documents."""

from dataclasses import dataclass
from http import HTTPStatus

import orjson
from starlette.responses import Response

from tauwise_service import metrics
from tauwise_service.executors import Overloaded
from tauwise_service.jobs.records import JobsUnavailable
from tauwise_solver.refusal import Refusal

MEDIA_TYPE = "application/problem+json"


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


class HttpError(Exception):
    """Raise this anywhere in a route. For a 422, a `Refusal` does as well."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        *,
        field: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(status, code, detail)
        self.document = ProblemDocument(HTTPStatus(status).phrase, status, code, field, detail)
        self.headers = headers

    def response(self) -> Response:
        metrics.count_problem(self.document.code)
        return Response(orjson.dumps(self.document), self.document.status, self.headers, MEDIA_TYPE)


EXPECTED = (HttpError, Refusal, Overloaded, JobsUnavailable)


def problem_of(error: Exception) -> HttpError:
    match error:
        case HttpError():
            return error
        case Refusal():
            return HttpError(422, error.code, error.message, field=error.field or None)
        case Overloaded():
            detail = f"{error} Try again shortly."
            return HttpError(503, "overloaded", detail, headers={"Retry-After": "1"})
        case JobsUnavailable():
            detail = "Jobs need Redis, which is away or full. Try again shortly."
            return HttpError(503, "jobs_unavailable", detail, headers={"Retry-After": "2"})
    return HttpError(500, "internal_error", "The server failed. Its log has the cause.")
