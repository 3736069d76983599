"""With no machine code on disk, the first answers are interpreted, and they are the same."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tauwise_solver.ask import ask
from tauwise_solver.warmup import warm_up

pytestmark = pytest.mark.slow

STORED = Path(__file__).parents[1] / "api/stored"
ANSWER_EACH = """
import json, sys
from tauwise_solver.ask import ask

for name, body in json.load(sys.stdin):
    print(ask(name, json.dumps(body).encode()).decode())
"""
FIT_EACH = """
import numpy as np
from tauwise.sklearn import RebalancedClassifier

X, noise = np.random.default_rng(0).normal(size=(2, 300, 120))
Z = X + 0.3 * noise
for y in (Z[:, 0] > 1, np.digitize(Z[:, 0], [0, 1]), 1 * (Z[:, :4] > 1)):
    print(RebalancedClassifier().fit(X, y).score(X, y))
"""
COUNT_UP = """
import math
from tauwise_solver.kernel.compilation import compiled

@compiled(allowance=2)
def log(x):
    return math.log(x)

for x in {}:
    print(log(x), flush=True)
"""


def newly_installed(folder, script, given=""):
    """The lines that a script prints, with those of its log."""
    (folder / "script.py").write_text(script)
    empty = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"], str(folder))
    command = [sys.executable, folder / "script.py"]
    output = subprocess.check_output(
        command, input=given, env=os.environ | empty, stderr=subprocess.STDOUT, text=True
    )
    return output.splitlines()


def numbers_in(answer):
    numbers = []
    json.loads(answer, parse_float=lambda text: numbers.append(float(text)))
    return numbers


def test_interpreted_answers_are_those_of_the_machine_code(tmp_path):
    scores, profile = (
        json.loads((STORED / name).read_text()) for name in ("scores_v1.json", "profile_v2.json")
    )
    dataset = {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.5}
    precise = {"kind": "precision", "at_least": 0.5, "positive": "minority"}
    questions = [
        ("recommend", {"dataset": scores}),
        ("recommend", {"dataset": scores, "objective": precise}),
        ("calibration", {"dataset": scores}),
        ("recommend", {"dataset": dataset}),
        ("recommend", {"dataset": dataset, "learner": {"kind": "hinge", "C": 1}}),
        ("recommend", {"dataset": profile, "learner": {"kind": "logistic", "C": 1}}),
    ]
    answers = newly_installed(tmp_path, ANSWER_EACH, json.dumps(questions))
    warm_up()
    for answer, (name, body) in zip(answers, questions, strict=True):
        expected = numbers_in(ask(name, json.dumps(body).encode()))
        assert numbers_in(answer) == pytest.approx(expected, rel=1e-9, abs=1e-12)


def test_the_first_fits_compile_nothing(tmp_path):
    assert min(map(float, newly_installed(tmp_path, FIT_EACH))) > 0.5
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [([1.0, 1.0, 1.0], ["0.0", "0.0", "Com", "0.0"]), ([1.0, 0.0], ["0.0", "Com", "-in"])],
    ids=["past the allowance", "where Python would raise"],
)
def test_it_compiles(tmp_path, arguments, printed):
    assert [line[:3] for line in newly_installed(tmp_path, COUNT_UP.format(arguments))] == printed


def test_with_numba_switched_off_everything_is_interpreted(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert newly_installed(tmp_path, COUNT_UP.format([1, 1, 1])) == ["0.0"] * 3
