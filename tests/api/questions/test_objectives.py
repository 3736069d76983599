"""What each objective's value is, and which class it refers to."""

import numpy as np
import pytest
from sklearn import metrics

import tauwise

DATASET = {"n": 1000, "pi": 0.05, "d": 50, "signal": 1.5}
LOGISTIC = {"kind": "logistic", "C": 0.1}
RECALL = {"kind": "recall", "at_least": 0.95}
TRUTH, PREDICTED = [1, 1, 0, 0], [1, 0, 1, 0]


def at_threshold(answer):
    return answer["recommended"]["threshold"]["errors"]


def profile_of(labels, counts):
    y = np.repeat(labels, counts)
    X = np.random.default_rng(0).normal(size=(len(y), 10)) + 0.6 * (y == labels[0])[:, None]
    return tauwise.summarize(X, y)


def scored(metric, **options):
    return lambda cells: metric(TRUTH, PREDICTED, sample_weight=cells, **options)


@pytest.mark.parametrize("positive", ["minority", "majority"])
@pytest.mark.parametrize(
    ("objective", "measure", "value"),
    [
        ({}, "balanced error", lambda cells: 1 - scored(metrics.balanced_accuracy_score)(cells)),
        (
            {"kind": "cost", "false_negative": 70, "false_positive": 20},
            "expected cost",
            lambda cells: 70 * cells[1] + 20 * cells[2],
        ),
        (RECALL, "recall", scored(metrics.recall_score)),
        (
            {"kind": "false_positive_rate", "at_most": 0.1},
            "false-positive rate",
            lambda cells: cells[2] / (cells[2] + cells[3]),
        ),
        ({"kind": "precision", "at_least": 0.8}, "precision", scored(metrics.precision_score)),
        ({"kind": "f1"}, "F1 score", scored(metrics.f1_score)),
        ({"kind": "fbeta", "beta": 0.5}, "F0.5 score", scored(metrics.fbeta_score, beta=0.5)),
        ({"kind": "mcc"}, "Matthews correlation", scored(metrics.matthews_corrcoef)),
    ],
)
def test_every_errors_has_the_value_that_scikit_learn_gives(
    ask, objective, measure, value, positive
):
    answer = ask(
        "recommend", DATASET, objective=objective | {"positive": positive, "prevalence": 0.2}
    )
    assert answer["objective"] == {
        "kind": objective.get("kind", "balanced_error"),
        "measure": measure,
        "positive": positive,
        "prevalence": pytest.approx(0.2),
    }
    for errors in (each["errors"] for each in (answer, *answer["recommended"].values())):
        missed, flagged = (
            errors[positive],
            errors["minority"] + errors["majority"] - errors[positive],
        )
        cells = [0.2 * (1 - missed), 0.2 * missed, 0.8 * flagged, 0.8 * (1 - flagged)]
        assert errors["objective"] == pytest.approx(value(cells))
        assert errors["precision"] == pytest.approx(cells[0] / (cells[0] + cells[2]))
    if bound := objective.get("at_least", objective.get("at_most")):
        assert at_threshold(answer)["objective"] == pytest.approx(bound)


@pytest.mark.parametrize("objective", [{"kind": "precision", "at_least": 0.8}, {"kind": "mcc"}])
def test_classes_far_apart_are_cut_between_them(ask, objective):
    errors = at_threshold(ask("recommend", DATASET | {"signal": 30}, objective=objective))
    assert errors["minority"] < 1e-9
    assert errors["objective"] >= 0.8 - 1e-9


def test_a_precision_that_is_out_of_reach_is_said_to_be(ask):
    objective = {"kind": "precision", "at_least": 0.99, "prevalence": 1e-4}
    answer = ask("recommend", DATASET | {"signal": 0.5}, objective=objective)
    assert "precision_out_of_reach" in [warning["code"] for warning in answer["warnings"]]


def test_a_precision_below_the_prevalence_flags_everything(ask):
    answer = ask("recommend", DATASET, objective={"kind": "precision", "at_least": 0.01})
    assert answer["recommended"]["threshold"]["always"] == "minority"


def test_confidence_has_no_effect_on_an_exact_population(ask):
    bold, careful = (
        ask("recommend", DATASET, objective=RECALL | {"confidence": c}) for c in (0.5, 0.99)
    )
    assert bold == careful


@pytest.mark.parametrize(
    ("labels", "counts"),
    [
        (["complaint", "other"], [50, 50]),
        ([1, 0], [48, 52]),
        ([0, 1], [30, 90]),
        ([False, True], [30, 90]),
    ],
)
def test_a_class_in_doubt_is_asked_for_by_every_question_that_needs_it(ask, labels, counts):
    profile = profile_of(labels, counts)
    for objective in (RECALL, {"kind": "f1"}, {"prevalence": 0.008}):
        for route in ("recommend", "tune", "calibration", "logits", "simulations"):
            problem = ask(route, profile, status=422, learner=LOGISTIC, objective=objective)
            assert (problem["code"], problem["field"]) == (
                "positive_class_needed",
                "objective.positive",
            )
            assert all(str(label).lower() in problem["detail"] for label in labels)
    for objective in (
        {},
        {"kind": "mcc"},
        {"kind": "cost", "false_negative": 2, "false_positive": 2},
    ):
        ask("recommend", profile, learner=LOGISTIC, objective=objective)


@pytest.mark.parametrize("positive", [1, 1.0, "1", True, "majority"])
def test_recall_goes_to_the_named_class_even_if_it_is_the_commoner(ask, positive):
    objective = RECALL | {"positive": positive}
    errors = at_threshold(
        ask("recommend", profile_of([0, 1], [30, 90]), learner=LOGISTIC, objective=objective)
    )
    assert errors["majority"] < 0.05 < errors["minority"]
    assert errors["objective"] == pytest.approx(1 - errors["majority"])


@pytest.mark.parametrize("rare", ["complaint", "other"])
def test_trained_at_even_odds_the_prevalence_goes_to_the_named_class(ask, rare):
    profile = profile_of(["complaint", "other"], [50, 50])
    objective = {"kind": "f1", "prevalence": 0.008, "positive": rare}
    answer = ask("recommend", profile, learner=LOGISTIC, objective=objective)
    assert profile["labels"][answer["objective"]["positive"]] == rare
    common = "majority" if profile["labels"]["minority"] == rare else "minority"
    assert at_threshold(answer)[common] < 0.05


def test_a_label_that_is_spelt_like_a_class_is_a_label(ask):
    profile = profile_of(["majority", "rest"], [20, 90])
    answer = ask(
        "recommend", profile, learner=LOGISTIC, objective=RECALL | {"positive": "majority"}
    )
    assert answer["objective"]["positive"] == "minority"


def test_an_unknown_label_is_refused_with_the_choices(ask):
    objective = RECALL | {"positive": "Fraud"}
    profile = profile_of(["fraud", "fine"], [20, 90])
    for dataset, choices in (profile, '"fraud" or "fine"'), (DATASET, '"minority" or "majority"'):
        problem = ask("recommend", dataset, status=422, learner=LOGISTIC, objective=objective)
        assert (problem["code"], problem["field"]) == ("invalid_value", "objective.positive")
        assert choices in problem["detail"]
