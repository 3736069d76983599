"""What follows from the tables of objectives and of warnings."""

import ast
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import tauwise
import tauwise_solver
from tauwise.tables.options import AdviceOptions
from tauwise_solver.caveats import TEXTS
from tauwise_solver.objectives import OBJECTIVES
from tauwise_solver.study import ObjectiveKind

SERVICE = tauwise.InProcess()
WITH_OPTIONS = [kind for kind, definition in OBJECTIVES.items() if definition.option]


def objective_of(kind):
    definition = OBJECTIVES[kind]
    return AdviceOptions(**{definition.option[0]: 0.6 if definition.terms else True}).objective()


def test_every_kind_of_objective_is_defined():
    assert tuple(OBJECTIVES) == get_args(ObjectiveKind)


@pytest.mark.parametrize("kind", WITH_OPTIONS)
def test_an_objectives_option_asks_for_it_and_its_wording_takes_its_terms(kind):
    objective = objective_of(kind)
    answer = SERVICE.recommend({"n": 1000, "d": 500, "pi": 0.1, "signal": 1.5}, None, objective)
    assert answer["objective"]["kind"] == kind
    wording = OBJECTIVES[kind].wording.format(positive="yes", **objective)
    assert ("0.6" in wording) == bool(OBJECTIVES[kind].terms)


@pytest.mark.parametrize("kind", WITH_OPTIONS)
def test_a_prevalence_in_doubt_is_asked_for_only_where_it_moves_the_threshold(kind):
    y = np.repeat([1, 0], [50, 500])
    summary = tauwise.summarize_scores(np.random.default_rng(0).normal(size=550) + 2 * y, y)
    low, high = (
        SERVICE.recommend(summary, None, objective_of(kind) | {"prevalence": prevalence})
        for prevalence in (0.1, 0.3)
    )
    in_doubt = summary | {"prevalence_in_doubt": True}
    if low["recommended"]["threshold"]["value"] == high["recommended"]["threshold"]["value"]:
        answer = SERVICE.recommend(in_doubt, None, objective_of(kind))
        assert (
            answer["recommended"]["threshold"]["value"] == low["recommended"]["threshold"]["value"]
        )
    else:
        with pytest.raises(tauwise.ServiceError, match="prevalence"):
            SERVICE.recommend(in_doubt, None, objective_of(kind))


def test_the_warnings_that_the_solver_gives_are_those_of_its_table():
    given = set()
    for path in Path(tauwise_solver.__path__[0]).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = isinstance(node, ast.Call) and getattr(node.func, "id", None)
            if name == "caveat":
                given.add(node.args[0].value)
            elif name == "caveats":
                given.update(keyword.arg for keyword in node.keywords)
    assert given == set(TEXTS)
