"""What a job is, and what a store of jobs must do.

A job is stored as the HTTP request that made it. The public API outlives any internal name, so a
later release can run what an earlier one accepted.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from tauwise_service.executors import Overloaded
from tauwise_service.settings import MIB, Settings

FORMAT_VERSION = 1
MAX_PARTS = 100
UNFINISHED_SECONDS = 86_400
"""A job that no worker finishes is forgotten after this long."""
LEAST_BYTES = 32 * 1024
"""What even the smallest job counts for, so that their number is bounded too."""

Ending = Literal["succeeded", "failed", "cancelled"]


class JobsUnavailable(Exception):
    """Redis, which holds the jobs, is away or full."""


@dataclass
class Cost:
    """Estimates, by which a job is refused before it starts."""

    parts: int
    result_bytes: int
    seconds: float = 0
    memory_bytes: float = 0


@dataclass
class Work:
    """A request, cut into parts that can run in any order, anywhere, and more than once."""

    cost: Cost
    compute: Callable[[int, int], bytes]
    """Gets a part's index and the number of parts."""
    combine: Callable[[list[bytes]], bytes]
    """Makes the JSON answer of all the parts."""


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
        """Keep the outcome, a result or a problem, and drop the body and the parts."""

    def count_unfinished(self) -> int: ...


class Backend(Protocol):
    """A store, and the means of running what is put in it."""

    @property
    def store(self) -> Store: ...

    def submit(self, job_id: str, spec: Spec, body: bytes, entry: Entry) -> None: ...

    def close(self) -> None: ...
