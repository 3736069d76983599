"""The server's side of jobs: accepts, reports and cancels them, off the event loop."""

import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from orjson import Fragment

from tauwise.routes.jobs import Job
from tauwise_service.executors import Executor
from tauwise_service.jobs import records
from tauwise_service.logs import request_id
from tauwise_service.settings import Settings
from tauwise_solver.cost import Cost
from tauwise_solver.refusal import Refusal

T = TypeVar("T")
Check = Callable[[], Awaitable[str | None]]
"""Says quickly what is wrong with a store, where a call to it would hang."""


class JobService:
    def __init__(self, settings: Settings, store: records.JobQueue, check: Check | None = None):
        self._settings, self._store, self._check = settings, store, check
        self._executor = Executor("job", settings.light_queue, threads=4)

    async def submit(self, name: str, body: bytes, cost: Cost, owner: str) -> Job:
        settings, size = self._settings, len(body) + cost.result_bytes
        settings.check_job(cost, size)
        spec = records.Spec(
            version=records.FORMAT_VERSION,
            path=f"/v1/{name}",
            owner=owner,
            request_id=request_id.get(),
            parts=cost.parts,
            max_seconds=settings.job_max_seconds,
            keep_seconds=settings.job_ttl_seconds,
        )
        job_id = secrets.token_hex(16)
        entry = records.Entry.lasting(records.UNFINISHED_SECONDS, size, unfinished=True)
        await self._call(self._store.submit, job_id, spec, body, entry, settings)
        return Job(job_id, "queued", 0.0, None, None)

    async def report(self, job_id: str, owner: str) -> Job:
        job = await self._call(self._store.snapshot, job_id)
        if job is None or not secrets.compare_digest(job.spec.owner, owner):
            detail = "No such job. It may have expired, or belong to another API key."
            raise Refusal("job_not_found", "id", detail)
        stored = await self._call(self._store.read, job_id, "outcome") if job.ending else None
        # The JSON of the result or of the problem is passed on unparsed.
        outcome: Any = Fragment(stored or b"null")
        return Job(
            id=job_id,
            status=job.ending or ("running" if job.started else "queued"),
            progress=1.0 if job.ending == "succeeded" else job.parts_done / job.spec.parts,
            result=outcome if job.ending == "succeeded" else None,
            problem=outcome if job.ending == "failed" else None,
        )

    async def cancel(self, job_id: str, owner: str) -> None:
        if (await self.report(job_id, owner)).status in ("queued", "running"):
            await self._call(self._store.end, job_id, "cancelled", b"")

    async def count_unfinished(self) -> int:
        entries = await self._call(self._store.entries)
        return sum(entry.unfinished and not entry.expired for entry in entries.values())

    def close(self) -> None:
        self._executor.close()
        self._store.close()

    async def _call(self, blocking: Callable[..., T], *arguments: object) -> T:
        if self._check and (fault := await self._check()):
            raise records.JobsUnavailable(fault)
        return await self._executor.run(partial(blocking, *arguments))
