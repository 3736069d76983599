"""A summary that was edited is refused by name, or answered with numbers that make sense."""

import json
import random

import numpy as np
import pytest

import tauwise
from tauwise_solver.ask import ask
from tauwise_solver.refusal import Refusal

OBJECTIVES = [
    None,
    {"kind": "recall", "at_least": 0.9},
    {"kind": "false_positive_rate", "at_most": 1e-6},
    {"kind": "precision", "at_least": 0.5},
    {"kind": "mcc", "prevalence": 1e-9},
    {"kind": "f1", "prevalence": 1 - 1e-9},
]
FACTORS = [0, -1, 1e-300, 1e-99, 1e-9, 0.5, 2, 1e9, 1e99, 1e200]

y = (np.arange(120) < 20).astype(int)
X = np.random.default_rng(0).normal(size=(120, 6)) + 0.6 * y[:, None]
SUMMARIES = {
    "profile": tauwise.summarize(X, y),
    "scores": tauwise.summarize_scores(X.sum(axis=1), y),
    "probabilities": tauwise.summarize_scores((X > 0).mean(axis=1), y),
    "model": tauwise.summarize(X, y, model=(np.ones(6), -2.0)),
}


def answer_to(question, summary, objective=None, kind="logistic"):
    body = {"dataset": summary, "learner": {"kind": kind, "C": 1}, "objective": objective}
    return json.loads(ask(question, json.dumps(body).encode()))


def edited(summary, rng):
    """With one number, or one list of them in whole or in part, scaled."""
    numeric = [key for key, value in summary.items() if type(value) in (int, float, list, dict)]
    key, factor = rng.choice([key for key in numeric if key != "labels"]), rng.choice(FACTORS)
    value = summary[key]
    if isinstance(value, dict):
        return summary | {key: edited(value, rng)}
    if not isinstance(value, list):
        return summary | {key: value * factor}
    start, stop = rng.choice([(0, len(value)), (0, 1), (len(value) - 1, len(value))])
    return summary | {key: [x * factor if start <= i < stop else x for i, x in enumerate(value)]}


def assert_makes_sense(answer):
    threshold = answer["recommended"]["threshold"]
    assert (threshold["value"] is None) != (threshold["always"] is None)
    for errors in (answer["errors"], threshold["errors"]):
        assert (errors["precision"] is None) == (errors["interval"]["precision"] is None)
        for name, bounds in errors["interval"].items():
            if bounds:
                assert -1e-12 <= bounds[0] <= errors[name] + 1e-12 <= bounds[1] + 2e-12 <= 1 + 3e-12


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", SUMMARIES)
def test_every_edit_ends_in_a_refusal_or_in_sensible_numbers(name):
    rng, answered = random.Random(0), 0
    for _ in range(300):
        summary, objective = edited(SUMMARIES[name], rng), rng.choice(OBJECTIVES)
        kind = rng.choice(["logistic", "hinge", "square"])
        try:
            answer = answer_to("recommend", summary, objective, kind)
        except Refusal:
            continue
        assert_makes_sense(answer)
        calibration = answer_to("calibration", summary, objective, kind)
        assert np.isfinite(list(calibration["recalibration"].values())).all()
        assert 0 <= calibration["recalibrated"]["mse"] <= 1
        answered += 1
    assert answered > 30


@pytest.mark.parametrize(
    ("field", "factor"),
    [
        *((field, factor) for field in ("ridge", "trace") for factor in (1e-99, 1e-3, 1e12, 1e140)),
        ("df_minority", 10),
        ("df_majority", 1e-9),
        ("skewness_majority", 1e200),
        ("variance_minority", -1),
        ("positions_majority", 2),
        ("fitted_minority", -1),
        ("quantile_ridges", 100),
        ("rank", 2),
    ],
)
def test_a_profile_that_no_dataset_gives_is_refused(field, factor):
    profile = SUMMARIES["profile"]
    with pytest.raises(Refusal) as refused:
        answer_to("recommend", profile | {field: np.multiply(profile[field], factor).tolist()})
    assert refused.value.field.startswith("dataset")


@pytest.mark.parametrize("field", [k for k, v in SUMMARIES["profile"].items() if type(v) is list])
def test_a_profile_with_a_list_cut_short_is_refused(field):
    profile = SUMMARIES["profile"]
    with pytest.raises(Refusal, match="unchanged"):
        answer_to("recommend", profile | {field: profile[field][:-1]})


@pytest.mark.parametrize(
    ("field", "edit"),
    [
        ("scores", lambda v: v[::-1]),
        ("positions", lambda v: v[1:]),
        ("independent_rows", lambda v: v + 1),
    ],
)
def test_scores_that_contradict_themselves_are_refused_by_field(field, edit):
    summary = SUMMARIES["scores"]
    minority = summary["minority"] | {field: edit(summary["minority"][field])}
    with pytest.raises(Refusal) as refused:
        answer_to("recommend", summary | {"minority": minority})
    assert refused.value.field == f"dataset.minority.{field}"


@pytest.mark.parametrize("name", ["profile", "scores"])
@pytest.mark.parametrize("label", [2**64, "x" * 1001], ids=["2**64", "long"])
def test_any_label_will_do(name, label):
    summary = SUMMARIES[name] | {"labels": {"minority": label, "majority": 0}}
    answer = answer_to("recommend", summary, {"kind": "f1", "positive": label})
    assert answer == answer_to("recommend", SUMMARIES[name], {"kind": "f1"})
