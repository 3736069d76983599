import pytest

from tauwise_api.negotiation import choose
from tauwise_solver.refusal import Refusal


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", "application/json"),
        ("*/*", "application/json"),
        ("Text/CSV; charset=utf-8", "text/csv"),
        ("image/*", "image/svg+xml"),
        ("image/png, */*", "image/png"),
        ("image/png;q=0.5, text/csv;q=0.9", "text/csv"),
        ("application/json;q=0, */*", "text/csv"),
        ("image/png;q=high, text/csv", "text/csv"),
    ],
)
def test_the_callers_preference_decides(accept, chosen):
    assert choose(accept, "sweep") == chosen


def test_when_nothing_is_acceptable_the_problem_lists_the_offer():
    with pytest.raises(Refusal, match="text/csv"):
        choose("application/pdf", "sweep")
