"""A job as callers see it, and how large one may be."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, PositiveInt

from tauwise_solver.cost import Cost
from tauwise_solver.refusal import ProblemDocument, Refusal

MIB = 2**20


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


class JobLimits(BaseModel):
    """The `TAUWISE_*` settings that hold for a server's jobs and for those run in process."""

    job_max_seconds: PositiveInt = 3_600
    job_max_mib: PositiveInt = 2_048
    job_store_mib: PositiveInt = 256

    def check_job(self, cost: Cost, stored_bytes: int) -> None:
        for need, unit, setting in [
            (cost.memory_bytes / MIB, "MiB of memory", "job_max_mib"),
            (cost.seconds, "s of CPU", "job_max_seconds"),
            (stored_bytes / MIB, "MiB of storage", "job_store_mib"),
        ]:
            if need > (limit := getattr(self, setting)):
                message = (
                    f"The job would need about {need:,.0f} {unit}, and TAUWISE_{setting.upper()} "
                    f"allows {limit:,}. Ask for less: in a simulation, fewer repeats, or a smaller "
                    "n and d in the same ratio."
                )
                raise Refusal("job_too_large", "", message)
