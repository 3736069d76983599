"""The transport of `tauwise.InProcess`: the routes' answers, from the caller's own process."""

import os
import secrets
from pathlib import Path

import orjson

from tauwise._errors import error_of, require_extra
from tauwise._transport import Call
from tauwise.routes.answering import JSON, answer_body, media_types, not_acceptable
from tauwise.routes.jobs import Job, JobLimits
from tauwise.routes.probes import PROBES
from tauwise.routes.problems import EXPECTED, problem_of
from tauwise.routes.table import ROUTES, InParts
from tauwise_solver.ask import work_of
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.validation import parse_value

KEPT_JOBS = 100
_METRICS = b"# HELP tauwise_jobs_unfinished Jobs queued or running.\ntauwise_jobs_unfinished 0.0\n"
"""The others count what a server does."""


class InProcessTransport:
    def __init__(self) -> None:
        self._jobs: dict[str, bytes] = {}

    def close(self) -> None:
        self._jobs.clear()

    def send(self, call: Call) -> tuple[bytes, list[str]]:
        name = call.path.removeprefix("/v1/")
        try:
            if call.body is None:
                return self._look_up(call.path), []
            if isinstance(call.body, bytes):
                return self._answer(name, call.body, call.media_type or JSON, call.as_job), []
            return _upload(name, call.body, call.query)
        except EXPECTED as error:
            raise error_of(vars(problem_of(error))) from None

    def _answer(self, name: str, body: bytes, media_type: str, prefers_job: bool) -> bytes:
        if (route := ROUTES.get(name)) is None:
            raise Refusal("not_found", "", f"The routes are {', '.join(ROUTES)}.")
        if route.is_job(prefers_job):
            return self._run_job(name, body)
        if media_type not in media_types(name):
            raise not_acceptable(name)
        if isinstance(route.question, InParts):
            return work_of(name, body).run()
        return answer_body(name, body, media_type)

    def _run_job(self, name: str, body: bytes) -> bytes:
        """With no worker to hand it to, a job has ended by the time that its id is returned."""
        work, job = work_of(name, body), Job(secrets.token_hex(16), "succeeded", 1.0, None, None)
        settings = {key: os.getenv(f"TAUWISE_{key.upper()}") for key in JobLimits.model_fields}
        limits = parse_value(JobLimits, {key: value for key, value in settings.items() if value})
        limits.check_job(work.cost, work.cost.result_bytes)
        try:
            job.result = orjson.loads(work.run())
        except EXPECTED as error:
            job.status, job.progress, job.problem = "failed", 0.0, problem_of(error)
        state = self._jobs[job.id] = to_json(job)
        for oldest in list(self._jobs)[:-KEPT_JOBS]:
            self._jobs.pop(oldest, None)
        return state

    def _look_up(self, path: str) -> bytes:
        if path in PROBES:
            return to_json(PROBES[path])
        if path == "/metrics":
            return _METRICS
        if state := self._jobs.get(path.removeprefix("/v1/jobs/")):
            return state
        raise Refusal("job_not_found", "id", f"No such job. The last {KEPT_JOBS} are kept.")


def _upload(name: str, file: Path, options: object) -> tuple[bytes, list[str]]:
    readers = "clevercsv", "pyarrow", "pyreadstat", "python_calamine"
    require_extra("files", "pandas", "sklearn", *readers)
    from tauwise.advice.uploads import UPLOADS, answer_upload

    return answer_upload(name, file, parse_value(UPLOADS[name].options, options))
