"""What a job's process needs from the API, whose requests are the jobs' payloads."""

from functools import cache
from importlib import import_module

from api.catalogue import all_routes
from api.problems import problem_of
from api.route import BodyRoute
from service.jobs.records import Work
from service.memo import to_json


def preload() -> None:
    _job_routes()
    import_module("solver.simulation.trial")  # The server itself never needs this.


def work_of(path: str, body: bytes) -> Work:
    return _job_routes()[path].work(body)


def problem_json(error: Exception) -> bytes:
    return to_json(problem_of(error).document)


@cache
def _job_routes() -> dict[str, BodyRoute]:
    return {r.path: r for r in all_routes() if isinstance(r, BodyRoute) and r.as_job}
