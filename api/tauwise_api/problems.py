"""Errors as RFC 9457 problem documents."""

import orjson
from starlette.responses import Response

from tauwise_service import metrics
from tauwise_service.executors import Overloaded
from tauwise_service.jobs.records import JobsUnavailable
from tauwise_solver.refusal import INTERNAL_ERROR, Refusal, problem_document

MEDIA_TYPE = "application/problem+json"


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
        self.document = problem_document(status, code, detail, field)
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
            return HttpError(error.document.status, error.code, error.message, field=error.field)
        case Overloaded():
            detail = f"{error} Try again shortly."
            return HttpError(503, "overloaded", detail, headers={"Retry-After": "1"})
        case JobsUnavailable():
            detail = f"Jobs need Redis. {error}. Try again shortly."
            return HttpError(503, "jobs_unavailable", detail, headers={"Retry-After": "2"})
    return HttpError(500, INTERNAL_ERROR.code, INTERNAL_ERROR.detail)
