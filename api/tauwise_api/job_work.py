"""What a job's process needs from the API, whose requests are the jobs' payloads."""

from importlib import import_module

from tauwise_api.catalogue import all_routes
from tauwise_api.problems import problem_of
from tauwise_api.route import BodyRoute, route_at
from tauwise_service.cache.tiers import to_json
from tauwise_service.jobs.records import Work


def preload() -> None:
    all_routes()
    import_module("tauwise_solver.simulation.trial")  # The server itself never needs this.


def work_of(path: str, body: bytes) -> Work:
    route = route_at("POST", path)
    assert isinstance(route, BodyRoute)
    return route.work(body)


def problem_json(error: Exception) -> bytes:
    return to_json(problem_of(error).document)
