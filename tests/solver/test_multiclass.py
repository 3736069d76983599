from itertools import islice

import numpy as np
import pytest

import tauwise
from tauwise_solver.multiclass import fixed_point
from tauwise_solver.multiclass.expectations import Quadrature
from tauwise_solver.multiclass.prox import Leverage, train
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Isotropic, Learner, Objective, Study
from tests.support.classes import ask, class_errors, fit, long_tailed_digits, random_requests


def sample(random, means, counts, scales=1):
    y = np.repeat(np.arange(len(means)), counts)
    return means[y] + scales * random.normal(size=(len(y), means.shape[1])), y


def random_means(random, classes, d, length):
    return random.normal(size=(classes, d)) * length / np.sqrt(d)


@pytest.mark.parametrize(
    ("counts", "d", "C", "class_weight"),
    [
        ([300, 120, 50], 200, 10.0, None),
        ([600, 300, 200, 100, 60], 30, 1.0, None),
        ([400, 200, 100, 50], 100, 0.01, "balanced"),
    ],
)
def test_errors_are_within_two_points_of_real_fits(counts, d, C, class_weight):
    random = np.random.default_rng(0)
    means = random_means(random, len(counts), d, 2.2)
    gram = (means @ means.T).tolist()
    answer = ask(counts=counts, d=d, gram=gram, C=C, class_weight=class_weight)
    X_test, _ = sample(random, means, 8000)
    models = [fit(*sample(random, means, counts), C, class_weight) for _ in range(40)]
    logits = np.array([model.decision_function(X_test) for model in models])

    for shifts, forecast in [(0, answer), (answer.recommended.shifts, answer.recommended)]:
        predicted = np.eye(len(counts))[(logits + shifts).argmax(axis=2)].mean(axis=0)
        confusion = predicted.reshape(len(counts), -1, len(counts)).mean(axis=1)
        assert np.array(forecast.confusion) == pytest.approx(confusion, abs=0.02)
        assert forecast.errors.per_class == pytest.approx(1 - np.diag(confusion), abs=0.02)


@pytest.mark.parametrize(
    ("counts", "d", "signal", "C"),
    [
        ([900, 100], 500, 1.5, 1.0),
        ([5000, 300], 20, 0.7, 1e4),
        ([200, 20], 2000, 2.0, 1e-4),
        ([2_000_000, 30], 400, 3.0, 1e3),
    ],
)
def test_two_classes_agree_with_the_binary_solver(counts, d, signal, C):
    dataset = Isotropic(sum(counts), counts[1], d, signal)
    binary = recommend(Study(dataset, Learner("logistic", C), Objective()))
    answer = ask(counts=counts, d=d, gram=[[0, 0], [0, 4 * signal**2]], C=C)
    expected = [binary.errors.majority, binary.errors.minority]
    assert answer.errors.per_class == pytest.approx(expected, abs=0.003)
    threshold = answer.recommended.shifts[0] - answer.recommended.shifts[1]
    assert threshold == pytest.approx(binary.recommended.threshold.value, rel=0.01)


def test_training_logits_are_cut_as_in_a_real_fit():
    random = np.random.default_rng(1)
    counts, means = [750, 450, 300], random_means(random, 3, 600, 2.0)
    answer = ask(counts=counts, d=600, gram=(means @ means.T).tolist(), C=10.0, pair=[0, 2])
    X, y = sample(random, means, counts)
    model = fit(X, y, 10.0)
    X_test, y_test = sample(random, means, 2000)
    for rows in answer.logits.classes:
        for points, logits in [
            (rows.training, model.decision_function(X[y == rows.label])),
            (rows.test, model.decision_function(X_test[y_test == rows.label])),
        ]:
            forecast = np.quantile(np.diff(points), [0.05, 0.5, 0.9])
            fitted = np.quantile(logits[:, 2] - logits[:, 0], [0.05, 0.5, 0.9])
            assert forecast == pytest.approx(fitted, abs=0.25 * np.diff(rows.test).std())
    first = answer.logits.classes[0]
    assert np.diff(first.training).max() < 0 < np.diff(first.test).max()


def test_no_nearby_shifts_do_better():
    random = np.random.default_rng(2)
    means = random_means(random, 5, 3, 2.0)
    counts = [3000, 1000, 300, 100, 100]
    shifts = ask(counts=counts, d=3, gram=(means @ means.T).tolist(), C=0.002).recommended.shifts
    X_test, y_test = sample(random, means, 10000)
    logits = fit(*sample(random, means, counts), 0.002).decision_function(X_test) + shifts
    nudges = 0.3 * logits.std(axis=0).mean() * np.vstack([np.eye(5), -np.eye(5)])
    nearby = min(class_errors(logits + nudge, y_test).mean() for nudge in nudges)
    assert class_errors(logits, y_test).mean() < nearby + 0.002


def test_a_profile_forecasts_a_fit_on_correlated_features():
    random = np.random.default_rng(3)
    counts, scales = [400, 200, 100, 60], np.geomspace(0.1, 3, 80)
    means = random_means(random, 4, 80, 2.2) * scales
    X_test, y_test = sample(random, means, 3000, scales)
    forecasts, fitted = [], []
    for _ in range(8):
        X, y = sample(random, means, counts, scales)
        answer = ask(profile=tauwise.summarize(X, y), C=0.3)
        logits = fit(X, y, 0.3).decision_function(X_test)
        forecasts.append([answer.errors.balanced, answer.recommended.errors.balanced])
        fitted.append(
            [class_errors(logits + s, y_test).mean() for s in (0, answer.recommended.shifts)]
        )
    assert np.mean(forecasts, axis=0) == pytest.approx(np.mean(fitted, axis=0), abs=0.02)


def test_a_profile_allows_for_classes_of_very_different_spread():
    random = np.random.default_rng(5)
    means, widths = random_means(random, 3, 30, 3.0), np.array([[0.4], [1], [2]])
    X, y = sample(random, means, 500, np.repeat(widths, 500, axis=0))
    X_test, y_test = sample(random, means, 5000, np.repeat(widths, 5000, axis=0))
    advice = ask(profile=tauwise.summarize(X, y), C=1e-4).recommended
    logits = fit(X, y, 1e-4).decision_function(X_test)
    errors = class_errors(logits + advice.shifts, y_test)
    assert errors.mean() < class_errors(logits, y_test).mean() - 0.01
    assert advice.errors.per_class == pytest.approx(errors, abs=0.03)


def test_units_of_the_features_change_nothing():
    random = np.random.default_rng(4)
    X, y = sample(random, random_means(random, 3, 20, 2.0), [80, 40, 15])
    answer = ask(profile=tauwise.summarize(X, y), C=1.0)
    rescaled = ask(profile=tauwise.summarize(1000 * X + 7, y), C=1e-6)
    assert rescaled.recommended.shifts == pytest.approx(answer.recommended.shifts, abs=0.01)


def test_shifts_beat_logit_adjustment_on_long_tailed_digits():
    errors = []
    for seed in range(3):
        X, y, X_test, y_test = long_tailed_digits(seed, rarest=2)
        shifts = ask(profile=tauwise.summarize(X, y), C=0.1).recommended.shifts
        logits = fit(X, y, 0.1).decision_function(X_test)
        repairs = [shifts, 0, -np.log(np.bincount(y))]
        errors.append([class_errors(logits + repair, y_test).mean() for repair in repairs])
    shifted, plain, adjusted = np.mean(errors, axis=0)
    assert shifted < adjusted < plain


@pytest.mark.parametrize("d", [5, 300])
def test_random_labels_are_flagged(d):
    random = np.random.default_rng(6)
    for length, codes in [(0, ["no_signal"]), (3, [])]:
        X, y = sample(random, random_means(random, 3, d, length), [100, 40, 15])
        warnings = ask(profile=tauwise.summarize(X, y), C=0.01).warnings
        assert [caveat.code for caveat in warnings] == codes


def test_classes_with_one_mean_are_guessed():
    answer = ask(counts=[100, 50, 5], d=20, gram=np.ones((3, 3)).tolist(), C=1.0)
    assert answer.recommended.errors.balanced == pytest.approx(2 / 3, abs=0.01)
    assert {caveat.code for caveat in answer.warnings} == {"no_signal", "few_minority_rows"}


def test_random_inputs_converge_and_shifting_never_hurts():
    small = (body for body in random_requests(seed=1) if len(body["counts"]) <= 5)
    for body in islice(small, 20):
        answer = ask(**body)
        assert answer.recommended.errors.balanced <= answer.errors.balanced + 0.002


def test_an_unconverged_solve_is_refused(monkeypatch):
    monkeypatch.setattr(
        fixed_point, "_iterate", lambda _, __, state, *rest: (state, False, (1, state))
    )
    with pytest.raises(Refusal) as refusal:
        ask(counts=[50, 20, 10], d=10, gram=np.eye(3).tolist(), C=1.0)
    assert refusal.value.code == "not_converged"


def test_an_iteration_that_wanders_gives_its_best_state(monkeypatch):
    body = {"counts": [50, 20, 10], "d": 10, "gram": (4 * np.eye(3)).tolist(), "C": 1.0}
    settled = ask(**body)
    monkeypatch.setattr(fixed_point, "TOLERANCE", 0)
    assert ask(**body).errors.per_class == pytest.approx(settled.errors.per_class, abs=0.002)


def test_the_work_is_bounded_where_twenty_classes_do_not_settle(monkeypatch):
    body, points = next(islice(random_requests(seed=0), 46, None)), []
    sums = Quadrature.sums
    monkeypatch.setattr(
        Quadrature,
        "sums",
        lambda self, limit: points.append(len(self.points)) or sums(self, limit),
    )
    assert len(ask(**body).labels) == 20
    assert sum(points) < 25_000


def test_the_proximal_map_solves_its_equation():
    random = np.random.default_rng(7)
    matrices = np.array([0.5, 40])[:, None, None] + np.exp(random.normal(size=(2, 1, 6))) * np.eye(
        6
    )
    leads = 5 * random.normal(size=(6, 2, 50))
    trained = train(leads, Leverage.nearest(matrices), leads)
    p = np.exp(trained) / (1 + np.exp(trained).sum(axis=0))
    assert trained + np.einsum("kij,jkn->ikn", matrices, p) == pytest.approx(leads, abs=0.01)


def classes_that_spread_toward_their_rivals(random, rows):
    """Twelve classes in pairs. Each spreads along its own pair's gap, as intents do."""
    y = np.repeat(np.arange(12), rows)
    X = 0.5 * random.normal(size=(len(y), 40))
    X[np.arange(len(y)), y // 2] += 6
    X[np.arange(len(y)), 6 + y // 2] += np.where(y % 2, 2, -2) + 1.5 * random.normal(size=len(y))
    return X, y


def test_a_profile_is_honest_about_classes_that_spread_toward_their_rivals():
    random = np.random.default_rng(8)
    X, y = classes_that_spread_toward_their_rivals(random, 40)
    X_test, y_test = classes_that_spread_toward_their_rivals(random, 400)
    profile = tauwise.summarize(X, y)
    advice = ask(profile=profile, C=0.1).recommended
    error = class_errors(fit(X, y, 0.1).decision_function(X_test) + advice.shifts, y_test).mean()
    low, high = advice.errors.interval.balanced
    assert low < error < high < 2 * error
    assert advice.errors.balanced == pytest.approx(error, abs=0.03)

    first_version = ask(profile=profile | {"version": 1, "errors": None}, C=0.1)
    assert first_version.recommended.errors.balanced < error / 2
    assert "overlap_unmeasured" in [caveat.code for caveat in first_version.warnings]


def test_the_profiles_errors_are_those_of_really_leaving_each_row_out():
    random = np.random.default_rng(9)
    X, y = sample(random, random_means(random, 3, 6, 1.5), [25, 12, 6])
    profile = tauwise.summarize(X, y)
    ridge, df = profile["ridge"][12], np.sum(profile["df"], axis=0)[12]
    wrong = []
    for row in range(len(y)):
        rest, labels = np.delete(X, row, axis=0), np.delete(y, row)
        means = np.array([rest[labels == k].mean(axis=0) for k in range(3)])
        inverse = np.linalg.inv(
            (rest - means[labels]).T @ (rest - means[labels]) + ridge * np.eye(6)
        )
        distances = np.vecdot((X[row] - means) @ inverse, X[row] - means)
        noise = min(df / (len(y) - 3 - df), distances[y[row]]) / np.bincount(labels)
        wrong.append((distances - noise).argmin() != y[row])
    errors = np.bincount(y, wrong) / np.bincount(y)
    assert np.array(profile["errors"])[:, 12] == pytest.approx(errors, abs=1e-3)


def test_priors_and_costs_move_the_shifts_of_a_forecast():
    body = {"counts": [300, 100, 50], "d": 20, "gram": (3 * np.eye(3)).tolist(), "C": 1.0}
    plain = ask(**body).recommended.errors
    overall = ask(**body, objective={"kind": "cost"}).recommended.errors
    costly = ask(**body, objective={"priors": [1, 1, 1], "costs": {"2": 10}}).recommended.errors
    assert overall.objective == pytest.approx(overall.overall)
    assert overall.overall < plain.overall
    assert costly.objective < np.dot(plain.per_class, [1, 1, 10]) / 3
