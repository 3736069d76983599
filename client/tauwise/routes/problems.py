"""Errors as RFC 9457 problem documents."""

from tauwise._errors import DataError
from tauwise_solver.refusal import INTERNAL_ERROR, ProblemDocument, Refusal, problem_document

EXPECTED = (Refusal, DataError)
"""Any other exception is a fault of ours, whose text might quote a caller's data."""

_STATUSES = {
    400: ("invalid_json", "invalid_form", "incomplete_body", "bad_request"),
    401: ("unauthorized",),
    403: ("cross_site_request", "unknown_host"),
    404: ("not_found", "job_not_found"),
    405: ("method_not_allowed",),
    406: ("not_acceptable",),
    408: ("body_timeout",),
    413: ("body_too_large",),
    415: ("unsupported_encoding",),
    431: ("headers_too_large",),
    503: ("overloaded", "jobs_unavailable"),
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes}


def problem_of(error: BaseException) -> ProblemDocument:
    if not isinstance(error, EXPECTED):
        return INTERNAL_ERROR
    return problem_document(_STATUS_OF.get(error.code, 422), error.code, error.message, error.field)
