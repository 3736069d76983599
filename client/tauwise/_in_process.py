"""The transport of `tauwise.InProcess`: the routes' answers, from the caller's own process."""

import secrets
from pathlib import Path
from typing import Any

import orjson
from cachetools import LRUCache

from tauwise._errors import error_of
from tauwise._transport import Call, Reply
from tauwise_solver.ask import BATCH, REQUESTS, SIMULATIONS, ask, work_of
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal, problem_document
from tauwise_solver.requests.validation import parse_value

KEPT_JOBS = 100
_PROBES = {"/healthz": {"status": "ok"}, "/readyz": {"status": "ok", "redis": "not_configured"}}


class InProcessTransport:
    """What few callers need, such as charts and file readers, is imported when it is asked for."""

    def __init__(self) -> None:
        self._jobs: LRUCache[str, bytes] = LRUCache(KEPT_JOBS)

    def close(self) -> None:
        self._jobs.clear()

    def send(self, call: Call) -> Reply:
        name = call.path.removeprefix("/v1/")
        try:
            if isinstance(call.body, Path):
                return _upload(name, call.body, call.query)
            if call.body is None:
                return Reply(self._look_up(call.path))
            if name not in REQUESTS:
                raise _problem(404, "not_found", f"The routes are {', '.join(REQUESTS)}.")
            if name == SIMULATIONS or (call.as_job and name in (BATCH, "sweep")):
                return Reply(self._run_job(name, call.body))
            return Reply(_answer(name, call.body, call.media_type))
        except Refusal as refusal:
            raise error_of(vars(refusal.document)) from None

    def _run_job(self, name: str, body: bytes) -> bytes:
        """With no worker to hand it to, a job has ended by the time that its id is returned."""
        from tauwise_service.jobs.records import check_size
        from tauwise_service.jobs.state import Job
        from tauwise_service.settings import Settings

        work, job = work_of(name, body), Job(secrets.token_hex(16), "succeeded", 1.0, None, None)
        check_size(work.cost, work.cost.result_bytes, Settings())
        try:
            job.result = orjson.loads(work.run())
        except Refusal as refusal:
            job.status, job.progress, job.problem = "failed", 0.0, refusal.document
        state = self._jobs[job.id] = to_json(job)
        return state

    def _look_up(self, path: str) -> bytes:
        if path in _PROBES:
            return to_json(_PROBES[path])
        if path == "/metrics":
            from tauwise_service.metrics import Moment, exposition

            return exposition(Moment(redis_up=None, unfinished_jobs=0))
        if state := self._jobs.get(path.removeprefix("/v1/jobs/")):
            return state
        raise _problem(404, "job_not_found", f"No such job. The last {KEPT_JOBS} are kept.", "id")


def _answer(name: str, body: bytes, media_type: str | None) -> bytes:
    if media_type is None:
        return ask(name, body)
    from tauwise.charts.representations import media_types, represent_body

    if media_type not in (offered := media_types(name)):
        raise _problem(406, "not_acceptable", f"This route answers in {', '.join(offered)}.")
    return represent_body(name, body, media_type)


def _upload(name: str, file: Path, options: dict[str, Any]) -> Reply:
    from tauwise.advice.uploads import UPLOADS, answer_upload

    return Reply(*answer_upload(name, file, parse_value(UPLOADS[name].options, options)))


def _problem(status: int, code: str, detail: str, field: str | None = None) -> Exception:
    return error_of(vars(problem_document(status, code, detail, field)))
