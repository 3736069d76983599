"""A job as callers see it."""

from dataclasses import dataclass
from typing import Any, Literal

from orjson import Fragment

from tauwise_service.jobs.records import Snapshot
from tauwise_solver.refusal import ProblemDocument


@dataclass
class Job:
    """Work that goes on after its request has been answered."""

    id: str
    """Ask for `/v1/jobs/{id}` to follow it."""
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    """The share of the work that is done, from 0 to 1; 0 again if it fails or is cancelled."""
    result: dict[str, Any] | None
    """Once it has succeeded, the JSON answer of the route that made it; otherwise null."""
    problem: ProblemDocument | None
    """Once it has failed, why; otherwise null."""


def state_of(job_id: str, job: Snapshot, outcome: bytes | None) -> Job:
    """`outcome` is the JSON of the result or of the problem, which is passed on unparsed."""
    written: Any = Fragment(outcome or b"null")
    return Job(
        id=job_id,
        status=job.ending or ("running" if job.started else "queued"),
        progress=1.0 if job.ending == "succeeded" else job.parts_done / job.spec.parts,
        result=written if job.ending == "succeeded" else None,
        problem=written if job.ending == "failed" else None,
    )
