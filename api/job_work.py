"""What a job's process needs from the API, whose requests are the jobs' payloads."""

from importlib import import_module

from api.catalogue import all_routes
from api.problems import problem_of
from api.route import BodyRoute, route_at
from service.jobs.records import Work
from service.memo import to_json


def preload() -> None:
    all_routes()
    import_module("solver.simulation.trial")  # The server itself never needs this.


def work_of(path: str, body: bytes) -> Work:
    route = route_at("POST", path)
    assert isinstance(route, BodyRoute)
    return route.work(body)


def problem_json(error: Exception) -> bytes:
    return to_json(problem_of(error).document)
