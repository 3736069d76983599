"""/v1/recommend/batch: many recommendations in one request."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import Field, SkipValidation
from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.negotiation import JSON
from tauwise_api.problems import HttpError, ProblemDocument, problem_of
from tauwise_api.route import BodyRoute, resources_of
from tauwise_api.validation import parse_json, parse_value
from tauwise_service import metrics
from tauwise_service.cache.tiers import to_json
from tauwise_service.jobs.records import Cost, Work
from tauwise_service.settings import MIB
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model
from tauwise_solver.requests.study import RecommendRequest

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


def answer_batch(body: bytes) -> tuple[bytes, Counter[str]]:
    """The answer, and how many problems of each code it holds."""
    problems: Counter[str] = Counter()
    return _joined([_results(parse_json(BatchRequest, body).requests, problems)]), problems


def _results(requests: Sequence[object], problems: Counter[str]) -> bytes:
    # Writing each result at once keeps few objects alive, and the garbage collector idle.
    written = bytearray()
    for item in requests:
        try:
            written += to_json(recommend(parse_value(RecommendRequest, item).question()))
        except (HttpError, Refusal) as error:
            problem = problem_of(error).document
            problems[problem.code] += 1
            written += to_json(Unanswered(problem))
        written += b","
    return bytes(written[:-1])


def _joined(parts: list[bytes]) -> bytes:
    return b'{"results":[%b]}' % b",".join(parts)


class BatchRoute(BodyRoute):
    async def respond(self, request: Request, body: bytes) -> Response:
        executors = resources_of(request).executors
        lane = executors.light if len(body) <= LIGHT_BYTES else executors.heavy
        answer, problems = await lane.run(partial(answer_batch, body))
        for code, times in problems.items():
            metrics.count_problem(code, times)
        return Response(answer, media_type=JSON)

    def work(self, body: bytes) -> Work:
        requests = parse_json(BatchRequest, body).requests
        count = len(requests)

        def compute(part: int, parts: int) -> bytes:
            own = requests[count * part // parts : count * (part + 1) // parts]
            return _results(own, Counter())

        parts = max(1, math.ceil(count / REQUESTS_PER_PART))
        return Work(Cost(parts, result_bytes=2048 * count), compute, _joined)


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
