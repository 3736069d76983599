"""What a job is, and what a store of jobs must do.

A job is stored as the HTTP request that made it. The public API outlives any internal name, so a
later release can run what an earlier one accepted.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import orjson

from tauwise.routes.jobs import MIB
from tauwise_service.executors import overloaded
from tauwise_service.settings import Settings
from tauwise_solver.refusal import Refusal

FORMAT_VERSION = 2
UNFINISHED_SECONDS = 86_400
"""A job that no worker finishes is forgotten after this long."""
LEAST_BYTES = 32 * 1024
"""What even the smallest job counts for, so that their number is bounded too."""

Ending = Literal["succeeded", "failed", "cancelled"]


class JobsUnavailable(Refusal):
    """Redis, which holds the jobs, cannot be used."""

    def __init__(self, cause: str) -> None:
        super().__init__("jobs_unavailable", "", f"Jobs need Redis. {cause}. Try again shortly.")
        self.cause = cause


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


@dataclass
class Entry:
    """A job's line in a store's index."""

    expires: float
    size: int
    unfinished: bool

    @classmethod
    def lasting(cls, seconds: float, size: int, *, unfinished: bool) -> "Entry":
        return cls(time.time() + seconds, max(size, LEAST_BYTES), unfinished)

    @property
    def expired(self) -> bool:
        return self.expires < time.time()


@dataclass
class Snapshot:
    spec: Spec
    started: bool
    parts_done: int
    ending: Ending | None


def snapshot_of(fields: Mapping[str, Any]) -> Snapshot | None:
    """From the names of a job's fields, with the values of its `entry`, `spec` and `ending`."""
    entry, spec, ending = map(fields.get, ("entry", "spec", "ending"))
    if entry is None or spec is None or Entry(**orjson.loads(entry)).expired:
        return None
    done = 0 if ending else sum(name.startswith("part:") for name in fields)
    return Snapshot(
        Spec(**orjson.loads(spec)), "started" in fields, done, ending and ending.decode()
    )


def entry_once_ended(spec: bytes, outcome: bytes) -> bytes:
    seconds = Spec(**orjson.loads(spec)).keep_seconds
    return orjson.dumps(Entry.lasting(seconds, len(outcome), unfinished=False))


def check_room(new: Entry, entries: Iterable[Entry], settings: Settings) -> None:
    live = [new, *(entry for entry in entries if not entry.expired)]
    if sum(entry.unfinished for entry in live) > settings.max_jobs:
        raise overloaded("The job queue is full.")
    if sum(entry.size for entry in live) > settings.job_store_mib * MIB:
        raise overloaded("The store of job results is full until some expire.")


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

    def entries(self) -> dict[str, Entry]:
        """By each job's id."""


class JobQueue(Store, Protocol):
    """A store that has what is put in it run."""

    def submit(self, job_id: str, spec: Spec, body: bytes, entry: Entry, limits: Settings) -> None:
        """Raises unless `check_room` finds room."""

    def close(self) -> None: ...
