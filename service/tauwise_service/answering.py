"""A server's way to the answers: each question in the executor that suits it, and solved once."""

import random
import time
from collections import Counter
from functools import partial
from hashlib import sha256
from statistics import fmean
from typing import Any

from tauwise.routes.answering import JSON, answer_body, answer_parsed, question_of
from tauwise.routes.jobs import Job
from tauwise.routes.table import ROUTES
from tauwise_service import metrics
from tauwise_service.cache import Identity, Source, key_of
from tauwise_service.executors import past_deadline
from tauwise_service.resources import Resources
from tauwise_solver.ask import batch_work, work_of
from tauwise_solver.cost import CostClass
from tauwise_solver.requests.study import BatchRequest
from tauwise_solver.requests.validation import parse_json

SMALL_BYTES = 32 * 1024
"""A body up to this size is parsed on the event loop, and is never turned away for memory."""
LIGHT_BYTES = 2**20
"""Parsing a body longer than this on a thread would hold up the event loop."""
LIGHT_BATCH_BYTES = 4096
"""Room for a few dozen requests at most."""
SAMPLED_SHARE, MOST_SAMPLED = 20, 20
"""One in so many of a batch's requests are timed, up to this many, to estimate the whole."""


async def answer(
    resources: Resources, name: str, body: bytes, media_type: str
) -> tuple[bytes, Source]:
    """The answer to one of the `ROUTES`, and where it came from."""
    cache, digest = resources.cache, f"{name} {media_type} {sha256(body).hexdigest()}"
    compute = partial(answer_body, name, body, media_type)
    if len(body) > LIGHT_BYTES:
        # Parsing is most of such a request's work, so it is known by its bytes.
        identity = key_of("as sent", digest), CostClass.HEAVY
    elif known := cache.identities.get(digest):
        identity = known  # Validating a body costs more than most answers.
    else:
        parse = partial(_parse, name, body, media_type, resources.settings.request_seconds)
        is_quick = len(body) <= SMALL_BYTES and not ROUTES[name].slow_to_parse
        question, identity = parse() if is_quick else await resources.executors.parsing.run(parse)
        compute = partial(answer_parsed, name, question, media_type)
        cache.identities[digest] = identity
    content, source = await cache.answer(*identity, compute)
    metrics.ANSWERS_FROM[source].inc()
    return content, source


async def answer_batch(resources: Resources, body: bytes) -> bytes:
    executors, deadline = resources.executors, resources.settings.request_seconds
    executor = executors.light if len(body) <= LIGHT_BATCH_BYTES else executors.heavy
    content, problems = await executor.run(partial(_run_batch, body, deadline))
    for code, times in problems.items():
        metrics.count_problem(code, times)
    return content


async def start_job(resources: Resources, name: str, body: bytes, owner: str) -> Job:
    work = await resources.executors.parsing.run(partial(work_of, name, body))
    return await resources.jobs.submit(name, body, work.cost, owner)


def _parse(name: str, body: bytes, media_type: str, deadline: float) -> tuple[Any, Identity]:
    question = question_of(name).parse(body)
    cost_class = question_of(name).cost_class(question)
    if cost_class is CostClass.HEAVY and getattr(question, "seconds", 0) > deadline:
        raise past_deadline(deadline, question.seconds)
    if media_type != JSON or len(body) > SMALL_BYTES:
        least = CostClass.DRAWING if "image/" in media_type else CostClass.LIGHT
        cost_class = max(cost_class, least)
    return question, (key_of(f"{name} {media_type}", question), cost_class)


def _run_batch(body: bytes, deadline: float) -> tuple[bytes, Counter[str]]:
    """A few requests are timed first: costs differ a thousandfold, and show only once validated."""
    requests = parse_json(BatchRequest, body).question()
    sample = random.Random(0).sample(requests, min(len(requests) // SAMPLED_SHARE, MOST_SAMPLED))
    # Without the slowest, which may be the only one of its kind, or have paid for an import.
    estimate = len(requests) * fmean(sorted(map(_seconds_for, sample))[:-1] or [0])
    if estimate > deadline:
        raise past_deadline(deadline, estimate)
    problems: Counter[str] = Counter()
    return batch_work(requests, problems).run(), problems


def _seconds_for(request: object) -> float:
    start = time.thread_time()
    batch_work([request], Counter()).run()
    return time.thread_time() - start
