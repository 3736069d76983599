"""A job as callers see it."""

from dataclasses import dataclass
from typing import Any, Literal

from orjson import Fragment
from starlette.responses import Response

from tauwise_api.negotiation import JSON
from tauwise_api.problems import ProblemDocument
from tauwise_service.cache.tiers import to_json
from tauwise_service.jobs.service import Report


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


def accepted(job_id: str) -> Response:
    body = to_json(Job(job_id, "queued", 0.0, None, None))
    return Response(body, 202, {"Location": f"/v1/jobs/{job_id}"}, JSON)


def reported(job_id: str, report: Report) -> Response:
    job = report.job
    outcome: Any = Fragment(report.outcome or b"null")
    state = Job(
        id=job_id,
        status=job.ending or ("running" if job.started else "queued"),
        progress=1.0 if job.ending == "succeeded" else job.parts_done / job.spec.parts,
        result=outcome if job.ending == "succeeded" else None,
        problem=outcome if job.ending == "failed" else None,
    )
    return Response(to_json(state), headers={"Cache-Control": "no-store"}, media_type=JSON)
