"""Raw scores and labels get the answer that their summary would."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, softmax

import tauwise

SERVICE = tauwise.InProcess()
RNG = np.random.default_rng(0)
Y = np.repeat([1, 0], [60, 540])
SCORES = RNG.normal(size=600) + 2 * Y
CLASSES = np.repeat([0, 1, 2, 3], [300, 200, 80, 20])
LOGITS = RNG.normal(size=(600, 4)) + 2 * np.eye(4)[CLASSES]


@pytest.mark.parametrize(
    ("scores", "labels", "objective"),
    [
        (SCORES, Y, None),
        (SCORES, Y == 1, {"kind": "f1"}),
        (-SCORES, np.where(Y, "fraud", "ok"), {"kind": "recall", "at_least": 0.8}),
        (ndtr(SCORES), Y, {"kind": "flag_rate", "at_most": 0.05}),
        (np.outer(SCORES, [-0.5, 0.5]), Y, None),
        (LOGITS, CLASSES, None),
        (softmax(LOGITS, axis=1), CLASSES, {"costs": {"3": 5}}),
    ],
)
@pytest.mark.parametrize("rows", [{}, {"groups": np.arange(600) // 3, "weights": 1 + CLASSES % 2}])
def test_it_answers_as_the_summary_would(client, scores, labels, objective, rows):
    groups, weights = rows.get("groups"), rows.get("weights")
    summary = tauwise.summarize_scores(scores, labels, groups=groups, sample_weight=weights)
    ask = SERVICE.recommend if summary["kind"] == "scores" else SERVICE.multiclass
    expected = ask(summary, objective=objective) | {"summary": summary}
    body = {k: v.tolist() for k, v in (rows | {"scores": scores, "labels": labels}).items()}
    assert client.post("/v1/threshold", json=body | {"objective": objective}).json() == expected
    assert SERVICE.threshold(scores, labels, objective=objective, **rows) == expected


def test_frames_and_dates_are_sent_and_the_answer_prints_and_draws():
    days = pd.Series(pd.date_range("2020-01-01", periods=200).repeat(3))
    labels = pd.Series(np.where(Y, "spam", "ham"), dtype="category")
    answer = SERVICE.threshold(pd.DataFrame({"score": SCORES}), labels, groups=days)
    assert answer == SERVICE.threshold(SCORES, list(labels), groups=np.arange(600) // 3)
    assert "Predict 'spam' where" in str(answer)
    assert answer.plot().svg.startswith("<svg")


@pytest.mark.parametrize(
    ("change", "code", "field"),
    [
        ({"labels": [0, 1]}, "contradictory_fields", "scores"),
        ({"groups": [0]}, "contradictory_fields", "groups"),
        ({"scores": [1, None, 3, 4]}, "invalid_value", "scores.1"),
        ({"scores": [[1, 2], [3], [4, 5], [6, 7]]}, "invalid_value", "scores"),
        ({"scores": [[1, 2, 3]] * 4}, "bad_shape", "scores"),
        ({"labels": [1, 1, 1, 1]}, "one_class", "labels"),
        ({"labels": [0, None, 1, 1]}, "missing_label", "labels"),
        ({"weights": [1, 1, 0, 0]}, "one_class", "weights"),
        ({"objective": {"kind": "recall"}}, "missing_field", "objective.at_least"),
        ({"objective": {"kind": "f1", "positive": 2**70}}, "invalid_value", "objective.positive"),
    ],
)
def test_bad_input_is_named(client, change, code, field):
    body = {"scores": [1, 2, 3, 4], "labels": [0, 0, 1, 1]} | change
    problem = client.post("/v1/threshold", json=body).json()
    assert (problem["status"], problem["code"], problem["field"]) == (422, code, field)


@pytest.mark.parametrize("copies", [1, 100])
def test_small_and_large_bodies_are_cached(client, copies):
    body = json.dumps({"scores": (SCORES + 1).tolist() * copies, "labels": Y.tolist() * copies})
    first, second = (client.post("/v1/threshold", content=body) for _ in range(2))
    assert first.json()["summary"]["n_minority"] == 60 * copies
    assert (second.headers["cache-status"], second.content) == ("tauwise; hit", first.content)


@pytest.mark.parametrize(("positive", "budget"), [(1, 0.03), (1, 0.2), (0, 0.5)])
def test_a_review_budget_holds_nine_times_in_ten(positive, budget):
    rng, kept = np.random.default_rng(1), []
    objective = {"kind": "flag_rate", "at_most": budget, "positive": positive}
    for _ in range(150):
        answer = SERVICE.threshold(rng.normal(size=600) + 2 * Y, Y, objective=objective)
        cut = answer.recommended.threshold.value
        above = 0.1 * ndtr(2 - cut) + 0.9 * ndtr(-cut)
        kept.append((above if positive else 1 - above) <= budget)
    assert 0.85 <= np.mean(kept) <= 0.97
