"""What the theory proves, and what must hold whatever the numbers."""

import random
from dataclasses import replace

import numpy as np
import pytest

from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import (
    Component,
    Isotropic,
    Learner,
    Objective,
    PerClass,
    Proportions,
    Spectrum,
    Study,
)
from tests.support.domain import ending, random_studies

WIDE = Isotropic(1000, 100, 500, 2)


def max_margin(pi, signal, delta, tau=1.0):
    dataset = Proportions(delta, pi, signal)
    return recommend(Study(dataset, Learner("max_margin", tau=tau), Objective()))


def ask(dataset, **learner):
    return recommend(Study(dataset, Learner(**learner), Objective()))


def codes(answer):
    return {warning.code for warning in answer.warnings}


def separable_settings(count):
    rng = random.Random(0)
    for _ in range(count):
        pi, signal, delta = rng.uniform(0.05, 0.4), rng.uniform(0.5, 3), rng.uniform(0.5, 1.8)
        yield {"pi": pi, "signal": signal, "delta": delta}


@pytest.mark.parametrize("name", ["pi", "signal", "delta"])
def test_errors_fall_as_balance_signal_or_rows_grow(name):
    """Propositions 5.1 and 5.4."""
    for setting in separable_settings(200):
        before, after = max_margin(**setting), max_margin(**setting | {name: setting[name] * 1.1})
        assert after.errors.minority < before.errors.minority
        repaired = [answer.recommended.threshold.errors.balanced for answer in (after, before)]
        assert repaired[0] < repaired[1]


def test_tau_trades_one_class_error_for_the_other():
    """Proposition 5.2."""
    for setting in separable_settings(200):
        low, high = (max_margin(**setting, tau=tau).errors for tau in (0.8, 2.5))
        assert high.minority < low.minority
        assert high.majority > low.majority


def test_tau_moves_only_the_intercept():
    """Proposition 3.1."""
    for setting, tau in zip(separable_settings(200), np.geomspace(1e-3, 1e3, 200), strict=True):
        plain, tilted = max_margin(**setting).parameters, max_margin(**setting, tau=tau).parameters
        assert tilted.rho == pytest.approx(plain.rho, rel=1e-9)
        assert tilted.kappa == pytest.approx(2 / (tau + 1) * plain.kappa, rel=1e-9)
        moved = plain.beta0 + (tau - 1) / (tau + 1) * plain.kappa
        assert tilted.beta0 == pytest.approx(moved, abs=1e-9)


def test_the_formula_is_the_best_tau_when_positive_and_no_tau_is_enough_when_negative():
    reachable, unreachable = max_margin(0.15, 1.75, 2.5), max_margin(0.01, 1.5, 2)
    tau = reachable.recommended.tau
    assert (tau.value, tau.capped, tau.attained) == (pytest.approx(tau.formula), False, True)
    tau = unreachable.recommended.tau
    assert tau.formula < 0
    assert (tau.value, tau.capped, tau.attained) == (1000, True, False)
    assert codes(unreachable) == set()


def test_random_requests_end_in_a_checked_answer_or_a_named_refusal():
    assert set(map(ending, random_studies(4000, seed=1))) == {
        "solved",
        "separable",
        "not_separable",
        "underdetermined",
        "degenerate_fit",
        "intercept_undetermined",
    }


@pytest.mark.parametrize(
    ("dataset", "missed", "repaired"),
    [
        (Isotropic(1500, 30, 500, 2), 0.7464, 0.1042),
        (Isotropic(1675, 134, 768, 1.5), 0.5236, 0.1702),
    ],
    ids=["perfect recall in training", "a probe that predicts the majority"],
)
def test_overfitting_as_users_meet_it(dataset, missed, repaired):
    answer = ask(dataset)
    assert answer.errors.minority == pytest.approx(missed, abs=5e-5)
    assert answer.recommended.threshold.errors.balanced == pytest.approx(repaired, abs=5e-5)


def test_class_weights_change_nothing_in_a_hard_margin_and_a_warning_says_so():
    dataset = Isotropic(1000, 100, 500, 2)
    plain, weighted = ask(dataset), ask(dataset, class_weight="balanced")
    assert (weighted.errors, weighted.recommended) == (plain.errors, plain.recommended)
    assert codes(weighted) - codes(plain) == {"class_weight_ignored"}


def test_two_minority_rows_get_an_answer_and_a_warning():
    assert "few_minority_rows" in codes(ask(Isotropic(500, 2, 300, 2)))


@pytest.mark.parametrize("kind", ["logistic", "hinge", "squared_hinge", "square"])
def test_weights_and_units_trade_against_C(kind):
    def threshold(unit=1, **learner):
        dataset = Spectrum(600, 60, (Component(unit**2, 200, 1.5 * unit),))
        answer = ask(dataset, kind=kind, **learner).recommended.threshold
        return answer.value, answer.errors.balanced

    expected = pytest.approx(threshold(C=0.01), rel=1e-9)
    assert threshold(C=10, class_weight=PerClass(1e-3, 1e-3)) == expected
    assert threshold(unit=1000, C=1e-8) == expected


def test_without_signal_the_threshold_is_the_common_mean_score():
    answer = ask(Isotropic(1000, 100, 500, 0))
    assert (answer.parameters.rho, answer.auc) == (0, 0.5)
    assert answer.recommended.threshold.value == answer.scores.minority.mean
    assert answer.recommended.tau.value == 1
    assert "no_signal" in codes(answer)


def test_a_threshold_that_overflows_is_null():
    assert ask(Isotropic(1000, 100, 500, 36)).separability_threshold > 1e280
    assert ask(Isotropic(1000, 100, 500, 39)).separability_threshold is None


def test_auto_changes_learner_at_the_threshold_and_warns_on_both_sides():
    dataset = Isotropic(1000, 200, 500, 1)
    edge = 1000 / ask(dataset).separability_threshold
    below, above = (ask(replace(dataset, d=edge * factor)) for factor in (1 + 1e-7, 1 - 1e-7))
    assert (below.learner.kind, above.learner.kind) == ("max_margin", "logistic")
    assert above.errors.minority == pytest.approx(below.errors.minority, abs=1e-4)
    assert "near_separability_threshold" in codes(below) & codes(above)


@pytest.mark.parametrize(
    ("dataset", "learner", "code"),
    [
        (Isotropic(10_000, 2000, 100, 1), Learner("max_margin"), "not_separable"),
        (Isotropic(100, 20, 100, 1), Learner("logistic"), "separable"),
        (Isotropic(100, 20, 100, 1), Learner("squared_hinge"), "separable"),
        (Isotropic(100, 100 / 3, 100, 1), Learner("square"), "underdetermined"),
        (Isotropic(10_000, 100, 20, 1), Learner("hinge", 1.0), "degenerate_fit"),
        (Isotropic(100, 20, 100, 1), Learner(offsets=PerClass(-1, -1)), "degenerate_fit"),
    ],
)
def test_a_fit_that_does_not_exist_is_refused_with_a_remedy(dataset, learner, code):
    with pytest.raises(Refusal, match="Send") as refusal:
        recommend(Study(dataset, learner, Objective()))
    assert refusal.value.code == code


@pytest.mark.parametrize("kind", ["hinge", "squared_hinge"])
def test_weights_on_a_soft_margin_that_is_in_effect_hard_get_the_same_warning(kind):
    def warns(C, weights, dataset=WIDE):
        return "class_weight_ignored" in codes(ask(dataset, kind=kind, C=C, class_weight=weights))

    assert warns(1.0, "balanced")
    assert not warns(1.0, PerClass(1, 1))
    assert not warns(1e-3, "balanced")
    assert not warns(1e-3, PerClass(1e4, 1e3)), "it is these weights that make the margin hard"
    assert not warns(1.0, "balanced", Isotropic(5000, 1000, 50, 1))
