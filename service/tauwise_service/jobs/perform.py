"""The one job function. RQ and the local pool both call it, in a process made for the purpose."""

import os
import threading
import time
from contextlib import suppress

import orjson
from threadpoolctl import threadpool_limits

from tauwise.routes.problems import EXPECTED, problem_of
from tauwise_service.jobs.records import FORMAT_VERSION, JobsUnavailable, Spec, Store, StoreFull
from tauwise_service.logs import log, request_id
from tauwise_solver.ask import BATCH, work_of
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal
from tauwise_solver.warmup import warm_up

ATTEMPTS = 4
WATCH_SECONDS = 0.25


def preload() -> None:
    """Do once, before forking, what every part would otherwise do for itself."""
    import scipy.linalg  # noqa: F401

    warm_up()


def perform(store: Store, job_id: str, part: int) -> None:
    """Compute one part, and end the job if it was the last. Running it twice does no harm."""
    job, body = store.snapshot(job_id), store.read(job_id, "body")
    if job is None or job.ending or body is None:
        return
    request_id.set(job.spec.request_id)
    # One thread gives the same bits on any worker, and leaves scaling to the number of workers.
    threadpool_limits(1)
    done = threading.Event()
    threading.Thread(target=_watch, args=(store, job_id, job.spec, done), daemon=True).start()
    try:
        store.write(job_id, "started", b"1")
        os.nice(5)
        _compute(store, job_id, job.spec, body, part)
    except StoreFull:
        message = "Redis is too full for the job's result. Raise its maxmemory, or ask for less."
        fail(store, job_id, Refusal("redis_full", "", message))
    except JobsUnavailable:
        raise  # Not the job's fault: the part is tried again.
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log.exception("A job failed")
        fail(store, job_id, error)
    finally:
        done.set()


def fail(store: Store, job_id: str, error: Exception) -> None:
    store.end(job_id, "failed", to_json(problem_of(error)))


def give_up(store: Store, job_id: str) -> None:
    message = f"The job's process died {ATTEMPTS} times, perhaps for memory. Try a smaller job."
    fail(store, job_id, Refusal("worker_lost", "", message))


def _compute(store: Store, job_id: str, spec: Spec, body: bytes, part: int) -> None:
    if spec.version > FORMAT_VERSION:
        message = "A newer server accepted this job. Upgrade the workers, and send it again."
        raise Refusal("worker_outdated", "", message)
    name = spec.path.removeprefix("/v1/")
    work = work_of(name, _from_version_1(name, body) if spec.version == 1 else body)
    if store.read(job_id, f"part:{part}") is None:
        store.write(job_id, f"part:{part}", work.compute(part, spec.parts))
    job = store.snapshot(job_id)
    if job and job.parts_done == spec.parts:
        stored = (store.read(job_id, f"part:{index}") for index in range(spec.parts))
        parts = [part for part in stored if part is not None]
        if len(parts) == spec.parts:  # Otherwise another process has just ended the job.
            store.end(job_id, "succeeded", work.combine(parts))


def _from_version_1(name: str, body: bytes) -> bytes:
    """There an objective always spoke of the minority, and a bound was aimed at."""
    request = orjson.loads(body)
    for study in request["requests"] if name == BATCH else [request]:
        # A batch may hold anything at all: its requests are validated one by one.
        if isinstance(study, dict) and isinstance(study.get("objective"), dict):
            study["objective"] |= {"positive": "minority", "confidence": 0.5}
    return orjson.dumps(request)


def _watch(store: Store, job_id: str, spec: Spec, done: threading.Event) -> None:
    """End this process once its work is unwanted, since nothing else interrupts a running fit."""
    deadline = time.monotonic() + spec.max_seconds
    while not done.wait(WATCH_SECONDS):
        with suppress(JobsUnavailable):
            if time.monotonic() > deadline:
                message = f"The job ran for over {spec.max_seconds} s. Try a smaller one."
                fail(store, job_id, Refusal("job_timed_out", "", message))
            job = store.snapshot(job_id)
            if (job is None or job.ending) and not done.is_set():
                os._exit(1)
