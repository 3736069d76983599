"""The server's side of jobs: accepts, reports and cancels them, off the event loop."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from tauwise_service.executors import Executor
from tauwise_service.jobs.records import (
    FORMAT_VERSION,
    Backend,
    Cost,
    Entry,
    JobsUnavailable,
    Snapshot,
    Spec,
)
from tauwise_service.logs import request_id
from tauwise_service.settings import MIB, Settings
from tauwise_solver.refusal import Refusal

T = TypeVar("T")


@dataclass
class Report:
    job: Snapshot
    outcome: bytes | None
    """The JSON of the result or of the problem."""


class JobService:
    def __init__(self, settings: Settings, backend: Backend, is_up: Callable[[], bool]) -> None:
        self._settings = settings
        self._backend = backend
        self._is_up = is_up
        self._lane = Executor("job", threads=4, queue=settings.light_queue)

    async def submit(self, path: str, body: bytes, cost: Cost, owner: str) -> str:
        size = len(body) + cost.result_bytes
        self._check_size(cost, size)
        job_id = secrets.token_hex(16)
        spec = Spec(
            version=FORMAT_VERSION,
            path=path,
            owner=owner,
            request_id=request_id.get(),
            parts=cost.parts,
            max_seconds=self._settings.job_max_seconds,
            keep_seconds=self._settings.job_ttl_seconds,
        )
        await self._call(lambda: self._backend.submit(job_id, spec, body, Entry.accepted(size)))
        return job_id

    async def report(self, job_id: str, owner: str) -> Report | None:
        """None alike for a job that never was, has expired, or is another key's."""
        store = self._backend.store

        def look() -> Report | None:
            job = store.snapshot(job_id)
            if job is None or not secrets.compare_digest(job.spec.owner, owner):
                return None
            return Report(job, store.read(job_id, "outcome") if job.ending else None)

        return await self._call(look)

    async def cancel(self, job_id: str, owner: str) -> Report | None:
        report = await self.report(job_id, owner)
        if report is None or report.job.ending:
            return report
        await self._call(lambda: self._backend.store.end(job_id, "cancelled", b""))
        return await self.report(job_id, owner)

    async def count_unfinished(self) -> int:
        return await self._call(self._backend.store.count_unfinished)

    def close(self) -> None:
        self._lane.close()
        self._backend.close()

    def _check_size(self, cost: Cost, stored_bytes: int) -> None:
        settings = self._settings
        for need, limit, unit, setting in [
            (cost.memory_bytes / MIB, settings.job_max_mib, "MiB of memory", "JOB_MAX_MIB"),
            (cost.seconds, settings.job_max_seconds, "s of CPU", "JOB_MAX_SECONDS"),
            (stored_bytes / MIB, settings.job_store_mib, "MiB of storage", "JOB_STORE_MIB"),
        ]:
            if need > limit:
                raise Refusal(
                    "job_too_large",
                    "",
                    f"The job would need about {need:,.0f} {unit}, and TAUWISE_{setting} allows "
                    f"{limit:,}. Ask for less: in a simulation, fewer repeats, or a smaller n "
                    "and d in the same ratio.",
                )

    async def _call(self, blocking: Callable[[], T]) -> T:
        if not self._is_up():
            raise JobsUnavailable
        return await self._lane.run(blocking)
