"""A server's way to the solver: each question in the executor that suits it, and solved once."""

import random
import time
from collections import Counter
from functools import partial
from typing import Any

from tauwise_service import metrics
from tauwise_service.cache.tiers import Source, key_of
from tauwise_service.executors import past_deadline
from tauwise_service.jobs.state import Job
from tauwise_service.representations import JSON, represent, represent_body
from tauwise_service.resources import Resources
from tauwise_solver.ask import QUESTIONS, batch_work, work_of
from tauwise_solver.cost import Cost, CostClass
from tauwise_solver.requests.batch import BatchRequest
from tauwise_solver.requests.validation import parse_json

SMALL_BYTES = 32 * 1024
"""A body up to this size is parsed on the event loop, and is never turned away for memory."""
LIGHT_BATCH_BYTES = 4096
"""Room for a few dozen requests at most."""
SAMPLED_SHARE, MOST_SAMPLED = 50, 20
"""One in so many of a batch's requests are timed, up to so many, to estimate the whole."""


async def answer(
    resources: Resources, name: str, body: bytes, media_type: str
) -> tuple[bytes, Source]:
    """The answer to one of the solver's `QUESTIONS`, and where it came from."""
    deadline = resources.settings.request_seconds
    # A sweep makes a large question, its grid, of a small body.
    if len(body) <= SMALL_BYTES and name != "sweep":
        question = QUESTIONS[name].parse(body)
        key, cost_class = _identify(name, question, media_type, deadline)
        compute = partial(represent, name, question, media_type)
    else:
        # The body crosses to another process more cheaply than its question would.
        identify = partial(_identify_body, name, body, media_type, deadline)
        key, cost_class = await resources.executors.parsing.run(identify)
        compute = partial(represent_body, name, body, media_type)
    content, source = await resources.cache.answer(key, cost_class, compute)
    metrics.ANSWERS_FROM[source].inc()
    return content, source


async def answer_batch(resources: Resources, body: bytes) -> bytes:
    cost_class = CostClass.LIGHT if len(body) <= LIGHT_BATCH_BYTES else CostClass.HEAVY
    run = partial(_run_batch, body, resources.settings.request_seconds)
    content, problems = await resources.executors.run(cost_class, run)
    for code, times in problems.items():
        metrics.count_problem(code, times)
    return content


async def start_job(resources: Resources, name: str, body: bytes, owner: str) -> Job:
    cost = await resources.executors.parsing.run(partial(_cost_of, name, body))
    return await resources.jobs.submit(name, body, cost, owner)


def _identify(
    name: str, question: Any, media_type: str, deadline: float
) -> tuple[bytes, CostClass]:
    cost_class = QUESTIONS[name].cost_class(question)
    if cost_class is CostClass.HEAVY and getattr(question, "seconds", 0) > deadline:
        raise past_deadline(deadline, question.seconds)
    if media_type != JSON:
        least = CostClass.DRAWING if "image/" in media_type else CostClass.LIGHT
        cost_class = max(cost_class, least)
    return key_of(f"{name} {media_type}", question), cost_class


def _identify_body(
    name: str, body: bytes, media_type: str, deadline: float
) -> tuple[bytes, CostClass]:
    return _identify(name, QUESTIONS[name].parse(body), media_type, deadline)


def _run_batch(body: bytes, deadline: float) -> tuple[bytes, Counter[str]]:
    requests = parse_json(BatchRequest, body).question()
    if (seconds := _estimated_seconds(requests)) > deadline:
        raise past_deadline(deadline, seconds)
    problems: Counter[str] = Counter()
    return batch_work(requests, problems).run(), problems


def _estimated_seconds(requests: list[object]) -> float:
    """By timing a few, since their costs differ a thousandfold and are unknown until validated."""
    count, seconds = min(len(requests) // SAMPLED_SHARE, MOST_SAMPLED), []
    for request in random.Random(0).sample(requests, count):
        start = time.thread_time()
        batch_work([request], Counter()).run()
        seconds.append(time.thread_time() - start)
    # Without the slowest, which may be the only one of its kind, or have paid for an import.
    return len(requests) * (sum(seconds) - max(seconds)) / (count - 1) if count > 1 else 0


def _cost_of(name: str, body: bytes) -> Cost:
    return work_of(name, body).cost
