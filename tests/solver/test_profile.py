"""Forecasts from profiles, against fitted models on real data and on data that break the rules."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.sklearn import linear_estimator
from tauwise_solver.estimation import predicted
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, Objective, Study
from tauwise_solver.summaries.profile import Profile
from tests.support.domain import ending, random_studies
from tests.support.held_out import ClassScores, draw
from tests.support.profiles import dataset, threshold_gap

VARIANCES = 1 / np.arange(1, 151)
VARIANCES /= VARIANCES.sum()


def gaussians(rng, n_minority, n_majority, spread=1.0, distance=2.0):
    """A power-law spectrum of total variance 1, the minority's noise scaled by `spread`."""
    y = np.repeat([1, 0], [n_minority, n_majority])
    noise = rng.standard_normal((len(y), 150)) * np.where(y == 1, spread, 1)[:, None]
    return (noise + distance * y[:, None] * np.sqrt(VARIANCES)) * np.sqrt(VARIANCES), y


def profile_of(X, y):
    return Profile.model_validate(tauwise.summarize(X, y)).dataset()


def ask(X, y, C=30.0, objective=None):
    return recommend(Study(profile_of(X, y), Learner("logistic", C), objective or Objective()))


def scores_of_fit(X, y, X_test, y_test, C=30.0):
    model = LogisticRegression(C=C, tol=1e-8, max_iter=1000).fit(X, y)
    return ClassScores.of(model.decision_function(X_test), y_test)


def codes(answer):
    return {warning.code for warning in answer.warnings}


def test_on_real_images_the_threshold_is_near_the_best_and_the_intervals_cover():
    images, digits = load_digits(return_X_y=True)
    rng, regrets, covered = np.random.default_rng(0), [], []
    for _ in range(60):
        X, y, *held_out = draw(images / 32, (digits % 2).astype(int), 20, 300, rng)
        threshold, test = ask(X, y).recommended.threshold, scores_of_fit(X, y, *held_out)
        errors, interval = test.errors(threshold.value), threshold.errors.interval
        regrets.append((sum(errors) - sum(test.errors(test.best_threshold()))) / 2)
        covered += [
            low <= value <= high
            for value, (low, high) in (
                (errors[0], interval.minority),
                (errors[1], interval.majority),
                (sum(errors) / 2, interval.balanced),
                (test.best_threshold(), threshold.interval),
            )
        ]
    assert np.mean(regrets) < 0.005
    assert 0.8 < np.mean(covered) < 0.98


@pytest.mark.parametrize("spread", [0.6, 1.0, 1.6])
def test_the_forecast_follows_each_class_s_own_spread(spread):
    rng, misses = np.random.default_rng(0), []
    for _ in range(36):
        X, y = gaussians(rng, 60, 300, spread)
        answer, test = ask(X, y), scores_of_fit(X, y, *gaussians(rng, 2000, 2000, spread))
        threshold, scores = answer.recommended.threshold, answer.scores
        forecast = threshold.errors.minority, threshold.errors.majority
        ratio = scores.minority.std / scores.majority.std / (test[0].std() / test[1].std())
        misses.append([*np.subtract(forecast, test.errors(threshold.value)), np.log(ratio)])
    np.testing.assert_array_less(np.abs(np.mean(misses, axis=0)), [0.03, 0.03, 0.08])


def test_a_recall_target_at_even_confidence_is_met_on_average():
    rng, recalls = np.random.default_rng(0), []
    for _ in range(30):
        X, y = gaussians(rng, 15, 300)
        goal = Objective("recall", {"at_least": 0.9}, confidence=0.5)
        threshold = ask(X, y, objective=goal).recommended.threshold
        assert threshold.errors.minority == pytest.approx(0.1)
        recalls.append(1 - scores_of_fit(X, y, *gaussians(rng, 1000, 2)).errors(threshold.value)[0])
    assert np.mean(recalls) == pytest.approx(0.9, abs=0.03)


def test_other_units_or_an_offset_change_no_figure():
    X, y = gaussians(np.random.default_rng(0), 30, 200)

    def figures(answer):
        threshold = answer.recommended.threshold
        return threshold.value, threshold.errors.minority, *threshold.interval

    expected = pytest.approx(figures(ask(X, y)), rel=1e-6)
    assert figures(ask(X * 1000, y, C=30e-6)) == expected
    assert figures(ask(X + 50, y)) == expected


def test_random_labels_are_flagged_and_a_clear_signal_is_not():
    rng = np.random.default_rng(0)
    answers = [ask(*gaussians(rng, 30, 200, distance=0)) for _ in range(20)]
    errors = [answer.recommended.threshold.errors.balanced for answer in answers]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.04)
    assert sum("no_signal" in codes(answer) for answer in answers) >= 19
    assert codes(ask(*gaussians(rng, 30, 200))) == set()


@pytest.mark.parametrize("mixed", [False, True], ids=["copies", "mixtures"])
def test_oversampled_rows_are_flagged_and_the_interval_still_covers(mixed):
    rng = np.random.default_rng(0)
    X, y = gaussians(rng, 15, 300, distance=1)
    share = rng.random((100, 1)) if mixed else 1
    invented = share * X[rng.integers(15, size=100)] + (1 - share) * X[rng.integers(15, size=100)]
    X, y = np.vstack([X, invented]), np.append(y, [1] * 100)
    answer, test = ask(X, y), scores_of_fit(X, y, *gaussians(rng, 2000, 2000, distance=1))
    threshold = answer.recommended.threshold
    assert "repeated_rows" in codes(answer)
    assert threshold.errors.minority < test.errors(threshold.value)[0]
    assert test.errors(threshold.value)[0] < threshold.errors.interval.minority[1]


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits, load_iris, load_wine])
def test_natural_data_are_not_taken_for_oversampled(load):
    X, y = load(return_X_y=True)
    assert "repeated_rows" not in codes(ask(X, (y == 1).astype(int), C=1.0))


def test_a_few_binary_features_repeat_without_widening_anything():
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [500, 5000])
    answer = ask(1.0 * (rng.random((5500, 3)) < 0.3 + 0.4 * y[:, None]), y, C=1.0)
    low, high = answer.recommended.threshold.errors.interval.balanced
    assert "repeated_rows" not in codes(answer)
    assert high - low < 0.06


def test_skewed_features_get_a_threshold_near_the_best():
    """Two Gaussians with the same moments lose about three points here."""
    rng, regrets = np.random.default_rng(0), []
    y = np.repeat([1, 0], [200, 4000])
    for _ in range(8):
        X, X_test = np.exp(rng.standard_normal((2, len(y), 8)) + 0.8 * y[:, None])
        threshold, test = ask(X, y, 1.0).recommended.threshold, scores_of_fit(X, y, X_test, y, 1.0)
        regrets.append(sum(test.errors(threshold.value)) - sum(test.errors(test.best_threshold())))
    assert np.mean(regrets) / 2 < 0.01


def test_one_wild_value_is_flagged_and_gives_no_false_confidence():
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [50, 500])
    X, X_test = rng.standard_normal((2, 550, 5)) + 1.3 * y[:, None]
    X[-1, 0] = -999
    answer, test = ask(X, y, 1.0), scores_of_fit(X, y, X_test, y, 1.0)
    threshold = answer.recommended.threshold
    assert "not_gaussian" in codes(answer)
    assert sum(test.errors(threshold.value)) / 2 < threshold.errors.interval.balanced[1]
    assert test.errors(0)[0] < answer.errors.interval.minority[1]


def test_a_hinge_that_may_collapse_is_flagged_and_its_forecast_allows_for_it():
    rng, y, gaps, covered = np.random.default_rng(0), np.repeat([1, 0], [40, 400]), [], []
    learner, new = Learner("hinge", 0.05), np.repeat([1, 0], 2000)
    for distance in np.linspace(0.7, 1.8, 40):
        X, X_test = (rng.exponential(size=(len(of), 4)) + distance * of[:, None] for of in (y, new))
        try:
            answer = recommend(Study(profile_of(X, y), learner, Objective()))
        except Refusal:
            continue
        threshold, model = answer.recommended.threshold, linear_estimator("hinge", 0.05).fit(X, y)
        test = ClassScores.of(model.decision_function(X_test), new)
        error = np.mean(test.errors(threshold.value))
        gaps.append(abs(threshold.errors.balanced - error))
        covered.append(error <= threshold.errors.interval.balanced[1])
        assert "near_degenerate_fit" in codes(answer)
    assert np.mean(covered) >= 0.95
    assert np.mean(gaps) < 0.05


def test_heavy_tails_and_clusters_are_flagged_and_widen_the_intervals():
    rng = np.random.default_rng(0)
    X, y = gaussians(rng, 100, 600)
    heavy = X + (X - y[:, None] * 2 * VARIANCES) * (np.abs(rng.standard_t(2.5, (700, 1))) - 1)
    clustered = X[:, :1] + rng.choice([-3, 3], (700, 1))

    def width(answer):
        return np.diff(answer.recommended.threshold.errors.interval.majority)

    assert "not_gaussian" in codes(ask(heavy, y)) & codes(ask(clustered, y))
    assert width(ask(heavy, y)) > width(ask(X, y))


def log_normal(rng, rows, side):
    y = np.repeat([1, 0], rows)
    return np.exp(rng.standard_normal((len(y), 8)) + side * 0.8 * y[:, None]), y


@pytest.mark.parametrize("side", [1, -1])
def test_on_skewed_features_the_forecast_and_the_bounds_hold(side):
    rng, gaps, held = np.random.default_rng(0), [], []
    new = log_normal(rng, [5000, 5000], side)
    for _ in range(40):
        X, y = log_normal(rng, [40, 500], side)
        test, threshold = scores_of_fit(X, y, *new, C=1.0), ask(X, y, 1.0).recommended.threshold
        forecast = threshold.errors.minority, threshold.errors.majority
        gaps.append(np.subtract(forecast, test.errors(threshold.value)))
        goals = (
            Objective("recall", {"at_least": 0.9}),
            Objective("false_positive_rate", {"at_most": 0.02}),
        )
        cuts = [ask(X, y, 1.0, goal).recommended.threshold.value for goal in goals]
        held.append([test.errors(cuts[0])[0] <= 0.1, test.errors(cuts[1])[1] <= 0.02])
    assert np.abs(gaps).mean() < 0.04
    assert np.mean(held, axis=0).min() >= 0.8


def marked_failures(rng, failures, others, unmarked=1 / 30):
    y = np.repeat([1, 0], [failures, others])
    marked = y * (np.arange(len(y)) >= failures * unmarked)
    flags = np.eye(3)[rng.integers(3, size=len(y))] * marked[:, None]
    return np.hstack([rng.normal(size=(len(y), 3)) + 0.7 * y[:, None], flags]), y


@pytest.mark.parametrize("unmarked", [1 / 30, 0.36])
@pytest.mark.parametrize("C", [1.0, 10.0, 300.0])
def test_a_cap_on_false_positives_holds_where_yes_or_no_columns_mark_the_failures(C, unmarked):
    """The discriminant leans on those columns alone, so its majority is several times too tight."""
    rng, goal = np.random.default_rng(0), Objective("false_positive_rate", {"at_most": 0.02})
    new, errors = marked_failures(rng, 1500, 5000, unmarked), []
    for _ in range(30):
        X, y = marked_failures(rng, 50, 500, unmarked)
        cut = ask(X, y, C, goal).recommended.threshold.value
        errors.append(scores_of_fit(X, y, *new, C=C).errors(cut))
    missed, flagged = np.transpose(errors)
    assert np.mean(flagged <= 0.02) >= 0.85
    assert missed.mean() <= unmarked  # Its caution does not cost the marked rows.


@pytest.mark.parametrize("C", [0.1, 1.0, 30.0])
def test_yes_or_no_columns_that_mark_most_failures_do_not_get_everyone_flagged(C):
    rng = np.random.default_rng(0)
    X, y = marked_failures(rng, 60, 1940)
    threshold = ask(X, y, C).recommended.threshold
    test = scores_of_fit(X, y, *marked_failures(rng, 3000, 3000), C=C)
    missed, flagged = test.errors(threshold.value)
    assert (missed + flagged) / 2 < sum(test.errors(test.best_threshold())) / 2 + 0.02
    low, high = threshold.errors.interval.balanced
    assert low <= (missed + flagged) / 2 <= high


def test_features_tuned_on_the_labels_get_a_warning_and_no_certainty():
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [16, 100])
    raw = rng.normal(size=(116, 300))
    tuned = 20 * raw @ np.linalg.lstsq(raw, 2.0 * y - 1)[0]
    answer = ask(np.column_stack([raw, tuned]), y, C=1.0)
    interval = answer.recommended.threshold.errors.interval
    assert "almost_no_error" in codes(answer)
    # No error in n rows is seen one time in twenty at a rate of 1 − 0.05^(1/n).
    assert interval.minority[1] >= 1 - 0.05 ** (1 / 16) - 1e-9
    assert interval.majority[1] >= 1 - 0.05 ** (1 / 100) - 1e-9


def test_without_its_quantiles_a_profile_of_bell_curves_gets_nearly_the_same_answer(monkeypatch):
    monkeypatch.setattr(predicted, "_misfit", lambda *_: 1.0)  # or they would not be used
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [300, 3000])
    profile = tauwise.summarize(rng.normal(size=(3300, 10)) + 0.5 * y[:, None], y)
    learner = Learner("logistic", 1.0, tau=2.0, class_weight="balanced")
    new, old = (
        recommend(Study(Profile(**body).dataset(), learner, Objective()))
        for body in (profile, profile | {"version": 1})
    )
    spread = old.scores.majority.std
    assert new.recommended.threshold.value != old.recommended.threshold.value
    assert new.recommended.threshold.value == pytest.approx(
        old.recommended.threshold.value, abs=0.15 * spread
    )
    # Within the standard error of a count of 300 rows.
    assert new.errors.minority == pytest.approx(old.errors.minority, abs=0.028)


@pytest.mark.parametrize("kind", ["logistic", "hinge", "squared_hinge", "square"])
def test_with_one_skewed_feature_the_scores_are_those_of_the_real_fit(kind):
    """The discriminant is then the model's own direction, whatever the loss."""
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [300, 900])
    X = np.exp(0.7 * rng.standard_normal((1200, 1)) + y[:, None])
    answer = recommend(Study(profile_of(X, y), Learner(kind, 0.05), Objective()))
    scores = linear_estimator(kind, 0.05).fit(X, y).decision_function(X)
    counted = ClassScores.of(scores, y).errors(0)
    assert (answer.errors.minority, answer.errors.majority) == pytest.approx(counted, abs=0.03)


def awkward_datasets(rng):
    for n, d, minority in [(4, 1, 2), (5, 40, 2), (60, 58, 7), (300, 2, 30), (80, 500, 40)]:
        y = (np.arange(n) < minority).astype(int)
        X = rng.standard_normal((n, d))
        yield X + y[:, None], y
        yield X + 300 * y[:, None] / d, y
        yield np.where(y[:, None], X[0], X), y
        yield np.where(y[:, None], X - X[y == 1].mean(axis=0), X - X[y == 0].mean(axis=0)), y
        yield np.exp(3 * X), y


def test_awkward_data_get_an_answer_or_a_named_refusal_for_every_learner():
    studies = random_studies(1000, seed=2)
    for X, y in awkward_datasets(np.random.default_rng(0)):
        profile = profile_of(X, y)
        for _, study in zip(range(40), studies, strict=False):
            study.dataset = profile
            assert ending(study) not in ("not_converged", "bad_residual", "invalid_value"), study
        answer = ask(X, y)
        low, high = answer.errors.interval.balanced
        assert 0 <= low <= answer.errors.balanced <= high <= 1


def test_a_hard_margin_is_never_said_to_be_a_hinge_that_may_collapse():
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [20, 200])
    profile = profile_of(rng.normal(size=(220, 30)) + 1.5 * y[:, None], y)
    assert "near_degenerate_fit" not in codes(
        recommend(Study(profile, Learner("max_margin"), Objective()))
    )


def test_rows_that_lack_a_mark_are_not_smoothed_past_the_threshold():
    """They form a cluster of errors, and a floor near the marked share has to reach into it."""
    rng, floor, biases, held = np.random.default_rng(0), {"at_least": 0.9}, [], []

    def rows(*counts):
        y = np.repeat([1, 0], counts)
        marks = np.eye(4)[rng.integers(4, size=len(y))] * (rng.random(len(y)) < 0.85 * y)[:, None]
        return np.hstack([marks, rng.normal(size=(len(y), 5)) + 0.3 * y[:, None]]), y

    for _ in range(120):
        X, y = rows(60, 600)
        test, best = scores_of_fit(X, y, *rows(3000, 3000), C=0.8), ask(X, y, 0.8)
        threshold = best.recommended.threshold
        biases.append(threshold.errors.balanced - np.mean(test.errors(threshold.value)))
        cut = ask(X, y, 0.8, Objective("recall", floor)).recommended.threshold.value
        held.append(cut is None or test.errors(cut)[0] <= 0.1)
    assert np.mean(held) >= 0.85
    assert abs(np.mean(biases)) < 0.008


@pytest.mark.parametrize("seed", [1, 5])
def test_marks_beside_columns_of_unlike_units_get_an_answer_where_newton_cycles(seed):
    rng, y = np.random.default_rng(seed), np.repeat([1, 0], [25, 500])
    marks = np.eye(4)[rng.integers(4, size=len(y))] * (rng.random(len(y)) < 0.95 * y)[:, None]
    measured = (rng.normal(size=(len(y), 5)) + 0.7 * y[:, None]) * [2, 1.5, 180, 10, 60]
    assert ask(np.hstack([marks, measured]), y, 1e-4).recommended.threshold.errors.balanced < 0.5


def share_of_floors_kept(rows, C, draws):
    rng, floor, kept = np.random.default_rng(0), Objective("recall", {"at_least": 0.9}), []
    new = rows(rng, np.repeat([1, 0], [3000, 10]))
    for _ in range(draws):
        X, y = rows(rng, np.repeat([1, 0], [25, 300]))
        cut = ask(X, y, C, floor).recommended.threshold.value
        kept.append(cut is None or scores_of_fit(X, y, *new, C=C).errors(cut)[0] <= 0.1)
    return np.mean(kept)


def test_a_floor_holds_where_a_weak_penalty_nearly_separates_a_few_gaussian_columns():
    def rows(rng, y):
        return rng.normal(size=(len(y), 20)) + 0.7 * y[:, None], y

    assert share_of_floors_kept(rows, C=50, draws=100) >= 0.8


def test_a_floor_allows_for_the_real_model_following_heavy_tails_further():
    def rows(rng, y):
        return rng.standard_t(4, size=(len(y), 20)) + 0.7 * y[:, None], y

    assert share_of_floors_kept(rows, C=50, draws=200) >= 0.8


def test_the_noise_of_a_large_class_s_sample_is_not_taken_for_a_shape():
    X, y = dataset(400_000, 6, 3000)
    orders = (np.random.default_rng(seed).permutation(len(y)) for seed in range(5))
    first, *others = (tauwise.summarize(X[order], y[order]) for order in orders)
    assert max(threshold_gap(other, first, C=1) for other in others) < 0.03
