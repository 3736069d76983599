import pytest

from tauwise_api.routers.questions import choose
from tauwise_solver.refusal import Refusal


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", "application/json"),
        ("*/*", "application/json"),
        ("text/csv; charset=utf-8", "text/csv"),
        ("image/*", "image/svg+xml"),
        ("image/png, */*", "image/png"),
        ("image/png;q=0.5, text/csv;q=0.9", "text/csv"),
        ("application/json;q=0, */*", "text/csv"),
        ("image/png;q=high, text/csv", "text/csv"),
        ("text/html, image/gif, *; q=.2, */*; q=.2", "application/json"),
    ],
)
def test_the_callers_preference_decides(accept, chosen):
    assert choose(accept, "sweep") == chosen


def test_case_does_not_matter(client):
    body = {"dataset": {"delta": 1, "signal": 1}, "vary": {"input": "pi", "values": [0.1]}}
    response = client.post("/v1/sweep", json=body, headers={"Accept": "Text/CSV"})
    assert response.headers["content-type"].startswith("text/csv")


@pytest.mark.parametrize("accept", ["application/pdf", "csv"])
def test_when_nothing_is_acceptable_the_problem_lists_the_offer(accept):
    with pytest.raises(Refusal, match="text/csv"):
        choose(accept, "sweep")
