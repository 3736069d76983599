"""A server's way to the solver: each question in the executor that suits it, and solved once."""

import random
import time
from collections import Counter
from functools import partial
from hashlib import sha256
from statistics import fmean
from typing import Any

from tauwise.charts.representations import JSON, represent, represent_body
from tauwise_service import metrics
from tauwise_service.cache.tiers import Identity, Source, key_of
from tauwise_service.executors import past_deadline
from tauwise_service.jobs.state import Job
from tauwise_service.resources import Resources
from tauwise_solver.ask import QUESTIONS, batch_work, work_of
from tauwise_solver.cost import Cost, CostClass
from tauwise_solver.requests.batch import BatchRequest
from tauwise_solver.requests.validation import parse_json

SMALL_BYTES = 32 * 1024
"""A body up to this size is parsed on the event loop, and is never turned away for memory."""
LIGHT_BYTES = 2**20
"""Parsing a body longer than this on a thread would hold up the event loop."""
LIGHT_BATCH_BYTES = 4096
"""Room for a few dozen requests at most."""
SAMPLED_SHARE, MOST_SAMPLED, SAMPLING_SECONDS = 20, 20, 0.1
"""One in so many of a batch's requests are timed, within these bounds, to estimate the whole."""


def recall(resources: Resources, name: str, body: bytes, media_type: str) -> bytes | None:
    """The answer, if it is in memory and these very bytes have asked for it before."""
    identity = resources.cache.spellings.get(_spelling(name, body, media_type))
    if identity and (content := resources.cache.in_memory(identity[0])):
        metrics.ANSWERS_FROM["memory"].inc()
        return content
    return None


async def answer(
    resources: Resources, name: str, body: bytes, media_type: str
) -> tuple[bytes, Source]:
    """The answer to one of the solver's `QUESTIONS`, and where it came from."""
    # A sweep makes a large question, its grid, of a small body.
    if len(body) <= SMALL_BYTES and name != "sweep":
        question = QUESTIONS[name].parse(body)
        key, cost_class = _identify(name, question, media_type, resources.settings.request_seconds)
        compute = partial(represent, name, question, media_type)
    else:
        # The body crosses to another process more cheaply than its question would.
        key, cost_class = await _identify_elsewhere(resources, name, body, media_type)
        compute = partial(represent_body, name, body, media_type)
    content, source = await resources.cache.answer(key, cost_class, compute)
    if source != "solver":  # Most small questions are asked only once.
        resources.cache.spellings[_spelling(name, body, media_type)] = key, cost_class
    metrics.ANSWERS_FROM[source].inc()
    return content, source


async def answer_batch(resources: Resources, body: bytes) -> bytes:
    executors, deadline = resources.executors, resources.settings.request_seconds
    executor = executors.light
    if len(body) > LIGHT_BATCH_BYTES:
        executor = executors.heavy
        if (seconds := await executors.parsing.run(partial(_batch_seconds, body))) > deadline:
            raise past_deadline(deadline, seconds)
    content, problems = await executor.run(partial(_run_batch, body))
    for code, times in problems.items():
        metrics.count_problem(code, times)
    return content


async def start_job(resources: Resources, name: str, body: bytes, owner: str) -> Job:
    cost = await resources.executors.parsing.run(partial(_cost_of, name, body))
    return await resources.jobs.submit(name, body, cost, owner)


async def _identify_elsewhere(
    resources: Resources, name: str, body: bytes, media_type: str
) -> Identity:
    """Validating a large body costs more than most answers, so the same bytes are spared it."""
    spelling = _spelling(name, body, media_type)
    if (identity := resources.cache.spellings.get(spelling)) is None:
        deadline = resources.settings.request_seconds
        identify = partial(_identify_body, name, body, media_type, deadline)
        identity = await resources.executors.parsing.run(identify)
        resources.cache.spellings[spelling] = identity
    return identity


def _spelling(name: str, body: bytes, media_type: str) -> tuple[str, str, bytes]:
    return name, media_type, sha256(body).digest()


def _identify(name: str, question: Any, media_type: str, deadline: float) -> Identity:
    cost_class = QUESTIONS[name].cost_class(question)
    if cost_class is CostClass.HEAVY and getattr(question, "seconds", 0) > deadline:
        raise past_deadline(deadline, question.seconds)
    if media_type != JSON:
        least = CostClass.DRAWING if "image/" in media_type else CostClass.LIGHT
        cost_class = max(cost_class, least)
    return key_of(f"{name} {media_type}", question), cost_class


def _identify_body(name: str, body: bytes, media_type: str, deadline: float) -> Identity:
    key, cost_class = _identify(name, QUESTIONS[name].parse(body), media_type, deadline)
    if cost_class < CostClass.DRAWING:
        cost_class = CostClass.LIGHT if len(body) <= LIGHT_BYTES else CostClass.HEAVY
    return key, cost_class


def _run_batch(body: bytes) -> tuple[bytes, Counter[str]]:
    problems: Counter[str] = Counter()
    return batch_work(parse_json(BatchRequest, body).question(), problems).run(), problems


def _batch_seconds(body: bytes) -> float:
    """By timing a few requests, whose costs differ a thousandfold and show only once validated."""
    requests = parse_json(BatchRequest, body).question()
    count = min(len(requests) // SAMPLED_SHARE, MOST_SAMPLED)
    seconds: list[float] = []
    for request in random.Random(0).sample(requests, count):
        start = time.thread_time()
        batch_work([request], Counter()).run()
        seconds.append(time.thread_time() - start)
        if len(seconds) > 2 and sum(seconds) > SAMPLING_SECONDS:
            break
    # Without the slowest, which may be the only one of its kind, or have paid for an import.
    return len(requests) * fmean(sorted(seconds)[:-1] or [0])


def _cost_of(name: str, body: bytes) -> Cost:
    return work_of(name, body).cost
