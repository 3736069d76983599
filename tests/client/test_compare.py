"""Paired held-out scores say which model is better, and what the winner will really give."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.sklearn import RebalancedClassifier

SERVICE = tauwise.InProcess()
Y = np.repeat([1, 0], [40, 800])


def draws(count, distances):
    """Each model's classes are unit Gaussians so far apart, and half of the noise is shared."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        shared = rng.normal(size=len(Y))
        yield {
            f"m{k}": (shared + rng.normal(size=len(Y))) / 2**0.5 + distance * Y
            for k, distance in enumerate(distances)
        }


def compared(scores, labels=Y, **fields):
    return SERVICE.compare(scores, labels, cross_validated=False, **fields)


def told_apart(answer):
    return any(each["worse"] for each in answer["candidates"].values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "objective"), [(2, None), (2, {"kind": "flag_rate", "at_most": 0.05}), (6, None)]
)
def test_equal_candidates_are_seldom_told_apart(count, objective):
    found = [told_apart(compared(each, objective=objective)) for each in draws(600, [1.5] * count)]
    assert 0.06 <= np.mean(found) <= 0.13


@pytest.mark.parametrize(
    ("objective", "measure", "truth"),
    [
        (None, "balanced error", ndtr(-0.6) - ndtr(-1)),
        ({"kind": "recall", "at_least": 0.5}, "false-positive rate", ndtr(-1.2) - ndtr(-2)),
        ({"kind": "false_positive_rate", "at_most": ndtr(-1)}, "recall", ndtr(0.2) - ndtr(1)),
    ],
)
def test_a_real_difference_is_found_and_measured(objective, measure, truth):
    answers = [compared(each, objective=objective) for each in draws(40, [2, 1.2])]
    differences = [each.candidates.m1.difference for each in answers]
    assert answers[0].measure == measure
    assert np.mean([each.candidates.m1.worse for each in answers]) >= 0.9
    assert np.mean([each.value for each in differences]) == pytest.approx(truth, rel=0.1)
    assert np.mean([each.low <= truth <= each.high for each in differences]) >= 0.8


def test_the_best_of_twelve_is_forecast_as_any_of_them_would_be():
    picked, naive, unpicked = [], [], []
    for scores in draws(30, [1.5] * 12):
        answer = compared(scores)
        picked.append(answer.expected.balanced_error.value)
        alone = {
            k: SERVICE.threshold(s, Y).expected.balanced_error.value for k, s in scores.items()
        }
        naive.append(alone[answer.best])
        unpicked += alone.values()
    assert np.mean(naive) < np.mean(unpicked) - 0.02
    assert np.mean(picked) == pytest.approx(np.mean(unpicked), abs=0.01)


def test_groups_and_cross_validation_widen_the_intervals(client):
    def reach(answer):
        return answer.candidates.m1.difference.high - answer.candidates.m1.difference.value

    scores = next(draws(1, [2, 1]))
    plain, copied = compared(scores), {name: each.repeat(9) for name, each in scores.items()}
    grouped = compared(copied, Y.repeat(9), groups=np.arange(len(Y)).repeat(9))
    assert reach(grouped) == pytest.approx(reach(plain), rel=0.1)
    assert reach(compared(copied, Y.repeat(9))) < reach(plain) / 2
    body = {"scores": {name: each.tolist() for name, each in scores.items()}, "labels": Y.tolist()}
    served = tauwise.Answer(client.post("/v1/compare", json=body).json())
    assert served == SERVICE.compare(scores, Y)
    assert reach(served) == pytest.approx(2**0.5 * reach(plain), rel=1e-3)


@pytest.mark.parametrize("objective", [None, {"kind": "precision", "at_least": 0.9}])
def test_identical_and_useless_candidates(objective):
    scores = next(draws(1, [3]))["m0"]
    twins = compared({"a": scores, "b": 3 * scores + 1}, objective=objective)
    assert not told_apart(twins)
    assert twins.optimism == pytest.approx(0, abs=1e-6)
    answer = compared({"flat": 0 * Y, "reversed": -scores, "good": scores}, objective=objective)
    assert [each["worse"] for each in answer["candidates"].values()] == [True, True, False]


@pytest.mark.parametrize("counts", [[500, 60], [300, 150, 40]])
def test_fitted_models_are_compared_on_their_own_rows(counts):
    y = np.repeat([*"abc"][: len(counts)], counts)
    X = np.random.default_rng(0).normal(size=(len(y), 6)) + 2 * (y[:, None] == [*"abcdef"])

    def fitted(columns, objective=None, **rows):
        model = RebalancedClassifier(LogisticRegression(), objective=objective)
        return model.fit(X[:, columns], y, **rows)

    models = {"few": fitted([0, 4, 5]), "all": fitted(slice(None))}
    answer = tauwise.compare(models)
    few, every = (each.forecast_.expected.balanced_error.value for each in models.values())
    assert (answer.best, answer.candidates.few.worse) == ("all", True)
    assert answer.candidates.few.difference.value == pytest.approx(few - every, abs=0.02)
    assert answer.expected.balanced_error.value == pytest.approx(every, abs=0.01)
    assert "'all'" in str(answer).splitlines()[1]

    with pytest.raises(tauwise.DataError, match="different groups"):
        tauwise.compare(models | {"other": fitted([0], groups=np.arange(len(y)) // 2)})
    with pytest.raises(tauwise.UnsupportedEstimator, match="'plain' is not"):
        tauwise.compare(models | {"plain": LogisticRegression().fit(X, y)})


@pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")
def test_equal_models_of_rows_in_time_are_seldom_told_apart():
    rng, time, found = np.random.default_rng(0), np.arange(1000), []
    for _ in range(15):
        cause, *noises = lfilter([0.3], [1, -0.95], rng.normal(size=(3, len(time))))
        y = 1 * (cause > 0.8)
        models = {
            name: RebalancedClassifier("linear").fit((noise + 1.2 * y)[:, None], y, time=time)
            for name, noise in zip("ab", noises, strict=True)
        }
        found.append(told_apart(tauwise.compare(models)))
    assert np.mean(found) <= 0.2
    with pytest.raises(tauwise.DataError, match="different time"):
        tauwise.compare(models | {"c": RebalancedClassifier("linear").fit(cause[:, None], y)})


def test_copied_rows_do_not_narrow_a_comparison():
    X = np.random.default_rng(0).normal(size=(len(Y), 2)) + 1.5 * Y[:, None]

    def width(copies):
        rows, y = X.repeat(copies, axis=0), Y.repeat(copies)
        models = {str(k): RebalancedClassifier("linear").fit(rows[:, [k]], y) for k in (0, 1)}
        differences = [
            each["difference"] for each in tauwise.compare(models)["candidates"].values()
        ]
        return max(each["high"] - each["low"] for each in differences)

    assert width(4) == pytest.approx(width(1), rel=0.15)


@pytest.mark.parametrize("other", [[1, 2], [[1, 2, 3]] * len(Y)])
def test_the_candidate_at_fault_is_named(other):
    with pytest.raises(tauwise.RequestRefused) as refused:
        compared({"good": Y, "bad": other})
    assert refused.value.field == "scores.bad"
