"""Subgroups, doubtful labels and selected rows, against what new rows show."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit

import tauwise
from tauwise.sklearn import ForecastWarning, RebalancedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

FLOOR = {"kind": "recall", "at_least": 0.8}


def sites(rng, n, weak=0.5):
    """The positives of the small site are harder to find."""
    site, y = np.where(rng.random(n) < 0.2, "small", "large"), rng.random(n) < 0.1
    return rng.normal(size=(n, 4)) + (y * np.where(site == "small", weak, 1.3))[:, None], y, site


def fitted(X, y, **options):
    return RebalancedClassifier(LogisticRegression(), **options).fit(X, y)


def codes(report):
    return [warning.code for warning in report.warnings]


@pytest.mark.parametrize("adopted", ["threshold_", "shifts_"])
def test_adopting_a_new_threshold_leaves_the_reports_probabilities_calibrated(adopted):
    X, y, site = sites(np.random.default_rng(0), 600)
    model = fitted(X, y if adopted == "threshold_" else 1 * y + (site == "small"))
    before = model.report().probabilities(model.held_out_scores_)
    setattr(model, adopted, 1.0 if adopted == "threshold_" else np.arange(3.0))
    np.testing.assert_allclose(model.report().probabilities(model.held_out_scores_), before)


def test_a_subgroups_intervals_hold_its_errors_on_new_rows():
    rng, held = np.random.default_rng(0), []
    X_new, y_new, site_new = sites(rng, 100_000)
    for _ in range(40):
        X, y, site = sites(rng, 1500)
        model = fitted(X, y)
        flagged = model.predict(X_new)
        for name, told in model.report(by=site).subgroups.items():
            flags, truth = flagged[site_new == name], y_new[site_new == name]
            got = {
                "recall": flags[truth].mean(),
                "false_positive_rate": flags[~truth].mean(),
                "precision": truth[flags].mean(),
                "flag_rate": flags.mean(),
                "balanced_error": (1 - flags[truth].mean() + flags[~truth].mean()) / 2,
            }
            held.append([told[key]["low"] <= got[key] <= told[key]["high"] for key in got])
    assert min(np.mean(held, axis=0)) >= 0.85
    assert np.mean(held) <= 0.96


@pytest.mark.parametrize(
    ("objective", "code"), [(FLOOR, "subgroup_breaks_bound"), (None, "subgroup_missed")]
)
def test_a_subgroup_that_clearly_fails_is_named(objective, code):
    rng = np.random.default_rng(0)
    X, y, site = sites(rng, 4000)
    report = fitted(X, y, objective=objective).report(by=site)
    assert codes(report)[-1] == code
    assert "'small'" in report.warnings[-1].message
    assert report.subgroups["small"].recall.high < 0.6
    assert "small" in repr(report)
    X, y, _ = sites(rng, 4000, weak=1.3)
    assert not fitted(X, y, objective=objective).report(by=np.arange(4000) % 40).warnings


def test_subgroups_follow_the_positive_class_and_its_prevalence():
    X, y, _ = sites(np.random.default_rng(0), 6000)
    labels, objective = np.where(y, "ill", "well"), {"kind": "f1", "prevalence": 0.6}
    for positive in ("ill", "well"):
        model = fitted(X, labels, objective=objective, pos_label=positive)
        whole = model.report(by=np.zeros(6000)).subgroups[0]
        assert whole.positives == np.sum(labels == positive)
        for name, told in model.forecast_.expected.items():
            assert whole[name]["value"] == pytest.approx(told["value"], abs=0.02)


def test_rows_of_one_group_do_not_narrow_a_subgroups_interval():
    rng = np.random.default_rng(0)
    X, y, site = sites(rng, 500)
    many = X.repeat(10, 0) + 0.01 * rng.normal(size=(5000, 4)), y.repeat(10)
    grouped = RebalancedClassifier(LogisticRegression()).fit(*many, groups=np.arange(5000) // 10)
    once = fitted(X, y).report(by=site).subgroups["large"].recall
    again = grouped.report(by=site.repeat(10)).subgroups["large"].recall
    assert again.high - again.low == pytest.approx(once.high - once.low, rel=0.2)


def test_gaps_measurements_and_subgroups_of_one_class():
    X, y, site = sites(np.random.default_rng(0), 400)
    model = fitted(X, y)
    gaps = model.report(by=pd.Series(site).mask(np.arange(400) < 30)).subgroups
    assert list(gaps) == ["large", "small", None]
    assert gaps[None].rows == 30
    ages = model.report(by=np.arange(400)).subgroups
    assert list(ages) == ["up to 99", "over 99, up to 199", "over 199, up to 299", "over 299"]
    assert model.report(by=y).subgroups[False].recall.value is None
    with pytest.raises(tauwise.DataError, match="one per row"):
        model.report(by=site[1:])


def flipped(rng, rate):
    y = rng.random(3000) < 0.07
    wrong = rng.random(3000) < rate
    return rng.normal(size=(3000, 10)) + y[:, None], y ^ wrong, wrong


@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), RandomForestClassifier(30, random_state=0)], ids=str
)
def test_flipped_labels_are_listed_and_said_to_decide_a_floor(estimator):
    X, y, wrong = flipped(np.random.default_rng(0), 0.03)
    model = RebalancedClassifier(estimator, objective=FLOOR | {"at_least": 0.9})
    with pytest.warns(ForecastWarning, match="doubtful_labels"):
        suspects = model.fit(X, y).report().suspect_rows
    assert wrong[suspects[:20]].mean() >= 0.9
    assert wrong[suspects].sum() >= 0.6 * max(wrong.sum(), len(suspects))


def test_right_labels_raise_no_doubt():
    X, y, _ = flipped(np.random.default_rng(0), 0)
    report = fitted(X, y, objective=FLOOR | {"at_least": 0.9}).report()
    assert not report.warnings
    assert np.sum(report.suspect_chances > 0.5) <= 3


def test_many_classes_and_many_labels_have_reports():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=900)
    X, blurred = rng.normal(size=(900, 3)) + 4 * np.eye(3)[y], np.arange(900) >= 600
    X[blurred] = rng.normal(size=(300, 3)) + np.eye(3)[y[blurred]] + 1
    y[:5] = (y[:5] + 1) % 3
    report = fitted(X, y).report(by=blurred)
    assert len(set(report.suspect_rows[:5]) & set(range(5))) >= 4
    errors = [report.subgroups[each].balanced_error for each in (False, True)]
    assert errors[0].high < 0.05
    assert errors[1].low > 0.25

    model = fitted(X, np.eye(3)[y])
    assert model.report(by=blurred, label=2).subgroups[True].positives == np.sum(y[blurred] == 2)
    with pytest.raises(tauwise.DataError, match="label=0"):
        model.report()


def test_a_saved_model_reports_unless_it_kept_no_rows():
    X, y, site = sites(np.random.default_rng(0), 400)
    model = fitted(X, y)
    assert pickle.loads(pickle.dumps(model)).report(site).subgroups == model.report(site).subgroups
    earlier = pickle.loads((Path(__file__).parent / "stored/minority_last.pickle").read_bytes())
    with pytest.raises(tauwise.DataError, match="Refit"):
        earlier.report()


def test_selected_rows_can_train_a_model_that_the_random_rows_judge():
    rng, gaps = np.random.default_rng(0), []

    def rows(n):
        y = rng.random(n) < 0.1
        return rng.normal(size=(n, 5)) + 0.6 * y[:, None], y

    (pool, pool_y), (X_new, y_new) = rows(5000), rows(50_000)
    for _ in range(8):
        X, y = rows(600)
        best = np.argsort(-fitted(X, y).decision_function(pool))[:100]
        X, y = np.vstack([X, pool[best]]), np.append(y, pool_y[best])
        only_random = PredefinedSplit(np.append(np.arange(600) % 5, [-1] * 100))
        for cv in (None, only_random):
            model = fitted(X, y, objective="f1", cv=cv)
            told, flagged = model.forecast_.expected, model.predict(X_new)
            recall, precision = flagged[y_new].mean(), y_new[flagged].mean()
            gaps.append([told.recall.value - recall, told.precision.value - precision])
    assert model.forecast_.objective.prevalence == pytest.approx(y[:600].mean())
    mixed, apart = np.reshape(gaps, (-1, 2, 2)).mean(axis=0)
    assert mixed.min() > 0.1
    assert np.abs(apart).max() < 0.04


def test_a_model_that_flags_nothing_has_a_report():
    y = np.arange(200) % 5 == 0
    report = fitted(np.ones((200, 1)), y, objective={"kind": "precision", "at_least": 0.9}).report(
        y
    )
    assert report.subgroups[True].precision.value is None
    assert "ROC curve" in report.html()
