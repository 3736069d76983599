"""One entry in the table serves a question whose function is the library's, in every way."""

import subprocess
import sys
from dataclasses import dataclass

import pytest

import tauwise
from tauwise.routes.table import ROUTES, Route
from tauwise_solver.ask import Question
from tauwise_solver.requests.base import Request
from tests.conftest import in_process


class CountRequest(Request):
    max_bytes = 1000
    scores: list[float]
    labels: list[int]

    def question(self):
        return self.scores, self.labels


@dataclass
class Count:
    minority: float
    """Rows of the rarer class."""


def count(question) -> Count:
    return Count(tauwise.summarize_scores(*question)["n_minority"])


def check_every_way():
    body = {"scores": [1, 2, 3, 4, 5], "labels": [0, 0, 0, 1, 1]}
    ROUTES["count"] = Route(Question(CountRequest, count), "Count\n\nThe rows.", {"Five": body})
    with in_process() as client:
        first, second = (client.post("/v1/count", json=body) for _ in range(2))
        assert first.json() == tauwise.InProcess()._ask("count", body) == {"minority": 2}
        assert second.headers["cache-status"] == "tauwise; hit"
        assert client.post("/v1/count", content=b" " * 1001).status_code == 413
        schemas = client.get("/openapi.json").json()["components"]["schemas"]
        assert "rarer class" in schemas["Count"]["properties"]["minority"]["description"]

        one_class = body | {"labels": [0] * 5}
        problem = client.post("/v1/count", json=one_class).json()
        with pytest.raises(tauwise.RequestRefused) as refused:
            tauwise.InProcess()._ask("count", one_class)
        assert (problem["status"], problem["code"]) == (422, "one_class")
        assert (refused.value.code, str(refused.value)) == (problem["code"], problem["detail"])


@pytest.mark.slow
def test_it_gets_http_the_cache_limits_the_reference_and_in_process(pytestconfig):
    """In a process of its own, since the routes are made when the application is imported."""
    script = "from tests.api.test_library_question import check_every_way; check_every_way()"
    subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, check=True)
