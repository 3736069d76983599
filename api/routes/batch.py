"""/v1/recommend/batch: many recommendations in one request."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field, SkipValidation
from starlette.requests import Request
from starlette.responses import Response

from api.negotiation import JSON
from api.problems import Problem, ProblemDocument, problem_of
from api.route import BodyRoute, resources_of
from api.schemas.base import Model
from api.schemas.study import RecommendRequest
from api.validation import parse_json, parse_value
from service.jobs.records import Work
from service.lanes import Weight
from service.memo import to_json
from service.settings import MIB
from solver.answer import Recommendation
from solver.recommend import recommend
from solver.refusal import Refusal

LIGHT_BYTES = 4096
"""Room for a few dozen requests at most."""
REQUESTS_PER_PART = 1000


class BatchRequest(Model):
    """Independent requests."""

    # Each is validated in its turn, so that a bad one spoils nothing.
    requests: list[SkipValidation[RecommendRequest]] = Field(max_length=10_000)
    """Bodies of `POST /v1/recommend`."""


@dataclass
class Unanswered:
    """Stands in the place of a request that has no answer."""

    problem: ProblemDocument


@dataclass
class BatchAnswer:
    """One result for each request."""

    results: list[Recommendation | Unanswered]
    """In the order of the requests."""


def answer_batch(body: bytes) -> bytes:
    return _joined([_results(parse_json(BatchRequest, body).requests)])


def _results(requests: Sequence[object]) -> bytes:
    # Writing each result at once keeps few objects alive, and the interpreter lock never held long.
    written = bytearray()
    for item in requests:
        written += to_json(_result(item))
        written += b","
    return bytes(written[:-1])


def _joined(parts: list[bytes]) -> bytes:
    return b'{"results":[%b]}' % b",".join(parts)


def _result(item: object) -> Recommendation | Unanswered:
    try:
        return recommend(parse_value(RecommendRequest, item).question())
    except (Problem, Refusal) as error:
        return Unanswered(problem_of(error).document)


class BatchRoute(BodyRoute):
    async def respond(self, request: Request, body: bytes) -> Response:
        weight = Weight.LIGHT if len(body) <= LIGHT_BYTES else Weight.HEAVY
        answer = await resources_of(request).lanes.run(weight, lambda: answer_batch(body))
        return Response(answer, media_type=JSON)

    def work(self, body: bytes) -> Work:
        requests = parse_json(BatchRequest, body).requests
        count = len(requests)

        def compute(part: int, parts: int) -> bytes:
            return _results(requests[count * part // parts : count * (part + 1) // parts])

        parts = max(1, math.ceil(count / REQUESTS_PER_PART))
        return Work(parts, compute, _joined, result_bytes=2048 * count)


ROUTES = [
    BatchRoute(
        path="/v1/recommend/batch",
        tag="Recommendations",
        summary="Up to 10,000 recommendations at once",
        description="""
            Each result is the answer of `POST /v1/recommend`, or `{problem}` where that request
            is invalid or has no answer. Batches are not cached.
        """,
        request=BatchRequest,
        answer=BatchAnswer,
        as_job=True,
        max_body_bytes=8 * MIB,
        examples={
            "Two sample sizes": {
                "requests": [
                    {"dataset": {"n": 1000, "d": 500, "pi": 0.1, "signal": 2.0}},
                    {"dataset": {"n": 4000, "d": 500, "pi": 0.1, "signal": 2.0}},
                ]
            }
        },
    )
]
