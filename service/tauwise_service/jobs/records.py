"""What a job is, and what a store of jobs must do.

A job is stored as the HTTP request that made it. The public API outlives any internal name, so a
later release can run what an earlier one accepted.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from tauwise_service.executors import Overloaded
from tauwise_service.settings import MIB, Settings
from tauwise_solver.cost import Cost
from tauwise_solver.refusal import Refusal

FORMAT_VERSION = 2
UNFINISHED_SECONDS = 86_400
"""A job that no worker finishes is forgotten after this long."""
LEAST_BYTES = 32 * 1024
"""What even the smallest job counts for, so that their number is bounded too."""

Ending = Literal["succeeded", "failed", "cancelled"]


class JobsUnavailable(Exception):
    """Redis, which holds the jobs, cannot be used. The message says why."""


class StoreFull(JobsUnavailable):
    """Redis has no room for what was written."""


@dataclass
class Spec:
    version: int
    path: str
    owner: str
    """A digest of the key that made the job."""
    request_id: str
    parts: int
    max_seconds: int
    keep_seconds: int

    @property
    def question(self) -> str:
        return self.path.removeprefix("/v1/")


@dataclass
class Snapshot:
    spec: Spec
    started: bool
    parts_done: int
    ending: Ending | None


@dataclass
class Entry:
    """A job's line in a store's index."""

    expires: float
    size: int
    unfinished: bool

    @classmethod
    def accepted(cls, size: int) -> "Entry":
        return cls(time.time() + UNFINISHED_SECONDS, max(size, LEAST_BYTES), unfinished=True)

    @classmethod
    def ended(cls, spec: Spec, outcome: bytes) -> "Entry":
        size = max(len(outcome), LEAST_BYTES)
        return cls(time.time() + spec.keep_seconds, size, unfinished=False)

    @property
    def expired(self) -> bool:
        return self.expires < time.time()


def check_size(cost: Cost, stored_bytes: int, settings: Settings) -> None:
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


def check_room(new: Entry, entries: Iterable[Entry], settings: Settings) -> None:
    live = [new, *(entry for entry in entries if not entry.expired)]
    if sum(entry.unfinished for entry in live) > settings.max_jobs:
        raise Overloaded("The job queue is full.")
    if sum(entry.size for entry in live) > settings.job_store_mib * MIB:
        raise Overloaded("The store of job results is full until some expire.")


class Store(Protocol):
    """Every method is atomic, and may block or raise `JobsUnavailable`.

    Writing to a job that has ended does nothing.
    """

    def snapshot(self, job_id: str) -> Snapshot | None: ...

    def read(self, job_id: str, name: str) -> bytes | None:
        """The `body`, a `part:N`, or the `outcome`."""

    def write(self, job_id: str, name: str, value: bytes) -> None: ...

    def end(self, job_id: str, ending: Ending, outcome: bytes) -> None:
        """Keep the outcome, a result or a problem, and drop the body and the parts.

        It works on a full store too, so that a job can always be cancelled or say why it failed.
        """

    def count_unfinished(self) -> int: ...


class Backend(Protocol):
    """A store, and the means of running what is put in it."""

    @property
    def store(self) -> Store: ...

    def submit(self, job_id: str, spec: Spec, body: bytes, entry: Entry) -> None: ...

    def close(self) -> None: ...
