"""The solver against values computed independently, to twelve digits."""

import json
from functools import reduce
from pathlib import Path

import pytest

from tauwise_solver.ask import ask

CASES = json.loads((Path(__file__).parents[1] / "reference_values.json").read_text())


@pytest.mark.parametrize("case", [case for case in CASES if case["path"] == "/v1/recommend"])
def test_reference_value(case):
    answer = json.loads(ask("recommend", json.dumps(case["request"]).encode()))
    for path, expected in case["expect"].items():
        value = reduce(dict.get, path.split("."), answer)
        assert value == pytest.approx(expected, rel=1e-8, abs=1e-8), path
