"""The server's side of jobs: accepts, reports and cancels them, off the event loop."""

import secrets
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tauwise_service.executors import Executor
from tauwise_service.jobs.records import (
    FORMAT_VERSION,
    Backend,
    Entry,
    JobsUnavailable,
    Spec,
    check_size,
)
from tauwise_service.jobs.state import Job, state_of
from tauwise_service.logs import request_id
from tauwise_service.settings import Settings
from tauwise_solver.cost import Cost

T = TypeVar("T")


class JobService:
    def __init__(
        self,
        settings: Settings,
        backend: Backend,
        check: Callable[[], Awaitable[str | None]] | None = None,
    ) -> None:
        """`check` says quickly what is wrong with the store, where a call to it would hang."""
        self._settings = settings
        self._backend = backend
        self._check = check
        self._executor = Executor("job", threads=4, queue=settings.light_queue)

    async def submit(self, name: str, body: bytes, cost: Cost, owner: str) -> Job:
        size = len(body) + cost.result_bytes
        check_size(cost, size, self._settings)
        job_id = secrets.token_hex(16)
        spec = Spec(
            version=FORMAT_VERSION,
            path=f"/v1/{name}",
            owner=owner,
            request_id=request_id.get(),
            parts=cost.parts,
            max_seconds=self._settings.job_max_seconds,
            keep_seconds=self._settings.job_ttl_seconds,
        )
        await self._call(lambda: self._backend.submit(job_id, spec, body, Entry.accepted(size)))
        return Job(job_id, "queued", 0.0, None, None)

    async def report(self, job_id: str, owner: str) -> Job | None:
        """None alike for a job that never was, has expired, or is another key's."""
        store = self._backend.store

        def look() -> Job | None:
            job = store.snapshot(job_id)
            if job is None or not secrets.compare_digest(job.spec.owner, owner):
                return None
            return state_of(job_id, job, store.read(job_id, "outcome") if job.ending else None)

        return await self._call(look)

    async def cancel(self, job_id: str, owner: str) -> Job | None:
        report = await self.report(job_id, owner)
        if report is None or report.status not in ("queued", "running"):
            return report
        await self._call(lambda: self._backend.store.end(job_id, "cancelled", b""))
        return await self.report(job_id, owner)

    async def count_unfinished(self) -> int:
        return await self._call(self._backend.store.count_unfinished)

    def close(self) -> None:
        self._executor.close()
        self._backend.close()

    async def _call(self, blocking: Callable[[], T]) -> T:
        if self._check and (fault := await self._check()):
            raise JobsUnavailable(fault)
        return await self._executor.run(blocking)
