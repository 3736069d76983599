"""Sends an error as a problem document. Raise a `Refusal` anywhere: its code decides the status."""

import orjson
from starlette.responses import Response

from tauwise.routes.problems import problem_of
from tauwise_service import metrics

MEDIA_TYPE = "application/problem+json"
_HEADERS = {
    "unauthorized": {"WWW-Authenticate": "Bearer"},
    "body_timeout": {"Connection": "close"},
    "unsupported_encoding": {"Accept-Encoding": "identity"},
    "overloaded": {"Retry-After": "1"},
    "jobs_unavailable": {"Retry-After": "2"},
}


def problem_response(error: BaseException) -> Response:
    problem = problem_of(error)
    metrics.count_problem(problem.code)
    return Response(orjson.dumps(problem), problem.status, _HEADERS.get(problem.code), MEDIA_TYPE)
