"""With `time`, the threshold and the forecast are for the rows that come next."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier

import tauwise
from tauwise.data.dependence import variance_of_means
from tauwise.data.times import periods_of, times_of
from tauwise.sklearn import ForecastWarning, RebalancedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

FLOOR = {"kind": "recall", "at_least": 0.8}


def independent(rng, n, classes=2):
    y = rng.integers(1, classes, n) * (rng.random(n) < 0.15 * (classes - 1))
    return rng.normal(size=(n, 6)) + 2 * np.eye(6)[y] * (y > 0)[:, None], y


def episodes(rng, count, classes=2):
    """Runs of 25 rows with one label, in which the sensors hardly move."""
    X, y = independent(rng, count, classes)
    X = np.hstack([X, rng.normal(size=(count, 14))])
    return X.repeat(25, 0) + 0.2 * rng.normal(size=(25 * count, 20)), y.repeat(25)


def error_of(model, X, y):
    return 1 - balanced_accuracy_score(y, model.predict(X))


def holds(model, X, y):
    expected = model.forecast_.expected.balanced_error
    return expected.low <= error_of(model, X, y) <= expected.high


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [pytest.param(None, marks=pytest.mark.slow), "linear", KNeighborsClassifier(15)],
    ids=str,
)
def test_rows_close_in_time_do_not_vouch_for_each_other(estimator, classes):
    rng = np.random.default_rng(0)
    (X, y), later = episodes(rng, 48, classes), episodes(rng, 200, classes)
    time = rng.permutation(len(y))  # the rows need not come in order
    model = RebalancedClassifier(estimator)
    assert not holds(model.fit(X, y), *later)
    assert holds(model.fit(X[time], y[time], time=time), *later)


def test_the_intervals_count_episodes_and_not_rows():
    X, y = episodes(np.random.default_rng(0), 120)
    model = RebalancedClassifier("linear").fit(X, y, time=np.arange(len(y)))
    assert 0.3 < model.summary_["minority"]["independent_rows"] / (y.sum() / 25) < 3


@pytest.mark.parametrize("prefit", [False, True])
def test_a_recall_floor_holds_where_the_scores_sink(prefit):
    rng, time = np.random.default_rng(1), np.arange(4000)
    X, y = independent(rng, 4000)
    fitted = LogisticRegression().fit(*independent(rng, 1000))
    X[:, 1] -= time / 2500
    model = RebalancedClassifier(fitted, objective=FLOOR, cv="prefit" if prefit else None)

    def recall(**given):
        return model.fit(X[:3000], y[:3000], **given).predict(X[3000:])[y[3000:] == 1].mean()

    assert recall() < 0.7
    assert recall(time=time[:3000]) > 0.8
    assert model.forecast_.time.drift
    assert "The data drift" in repr(model.forecast_)


def test_a_signal_that_turns_is_judged_by_models_of_the_past():
    rng, angle = np.random.default_rng(0), np.linspace(0, 2.4, 4000)
    X, y = rng.normal(size=(4000, 2)), rng.random(4000) < 0.2
    X += 3 * y[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    model = RebalancedClassifier("linear")
    assert not holds(model.fit(X[:3200], y[:3200]), X[3200:], y[3200:])
    assert holds(model.fit(X[:3200], y[:3200], time=angle[:3200]), X[3200:], y[3200:])
    assert np.isnan(model.held_out_scores_[:1500]).all()


def test_independent_rows_lose_nothing_by_their_time():
    X, y = independent(np.random.default_rng(0), 1500)
    plain, timed = (
        RebalancedClassifier("linear").fit(X, y, time=time).forecast_
        for time in (None, np.arange(1500))
    )
    assert not timed.time.drift
    assert timed.expected.balanced_error == pytest.approx(plain.expected.balanced_error, abs=0.01)


@pytest.mark.parametrize(
    ("estimator", "form"),
    [(None, pd.DataFrame), ("linear", sparse.csr_array), ("linear", np.array)],
)
def test_a_year_is_not_extrapolated(estimator, form):
    rng, time = np.random.default_rng(0), np.arange(1500)
    y = rng.random(1500) < np.linspace(0.4, 0.05, 1500)
    X = np.c_[rng.normal(size=(1500, 2)) + y[:, None], 2010 + time // 300]
    model = RebalancedClassifier(estimator).fit(form(X), y, time=time)
    assert model.forecast_.time.trend_columns == [2]
    now, later = (model.decision_function(form(np.add(X, [0, 0, years]))) for years in (0, 9))
    assert later == pytest.approx(now)


def test_groups_that_last_throughout_stay_new():
    rng, time = np.random.default_rng(0), np.arange(2000)
    machine = time % 40

    def rows():
        y = (np.arange(40) % 4 == 0)[machine]
        X = rng.normal(size=(40, 30))[machine] + 0.3 * rng.normal(size=(2000, 30))
        return X + 0.3 * y[:, None], y

    model = RebalancedClassifier(LogisticRegression()).fit(*rows(), groups=machine, time=time)
    assert model.forecast_.expected.balanced_error.value > 0.15
    assert holds(model, *map(np.concatenate, zip(*(rows() for _ in range(5)), strict=True)))


def test_any_kind_of_time_gives_the_same_ranks():
    days = [3, 1, 1, 40]
    moments = [datetime.datetime(2024, 1, 1) + datetime.timedelta(day) for day in days]
    zoned = pd.Series(moments).dt.tz_localize("Asia/Tokyo")
    dates = pl.Series([moment.date() for moment in moments])
    texts = [f"{moment:%d %b %Y}" for moment in moments]
    for time in (days, texts, moments, pd.Series(moments), zoned, pl.Series(moments), dates):
        assert times_of(time, 4).tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize(
    ("time", "said"),
    [
        (["1/2/24", "2/1/24"], "not clearly a date"),
        ([1.0, np.nan], "row 1 .* is missing"),
        (pd.to_datetime(["2024-01-01", None]), "row 1 .* is missing"),
        ([1, 2, 3], "one per row"),
    ],
)
def test_times_that_have_no_order_are_refused(time, said):
    with pytest.raises(tauwise.DataError, match=said):
        times_of(time, 2)


def test_a_period_splits_no_moment_and_no_short_run():
    y, time = np.arange(1000) // 30 % 2, np.arange(1000) // 2
    periods = periods_of(time, y, y >= 0)
    assert periods.max() == 9
    assert (np.flatnonzero(np.diff(periods)) % 30 == 29).all()


def test_a_single_moment_is_said_to_be_of_no_use():
    X, y = independent(np.random.default_rng(0), 300)
    with pytest.warns(ForecastWarning, match="time_not_used"):
        RebalancedClassifier("linear").fit(X, y, time=np.zeros(300))


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_clusters_have_kishs_design_effect(correlation):
    rng, clusters = np.random.default_rng(0), np.arange(80_000) // 20
    values = correlation**0.5 * rng.normal(size=4000)[clusters]
    values += (1 - correlation) ** 0.5 * rng.normal(size=80_000)
    (variance,) = variance_of_means(values, 0 * clusters, np.ones(80_000), clusters)
    assert 80_000 * variance == pytest.approx(1 + 19 * correlation, rel=0.07)


def test_a_class_that_grows_rarer_has_its_later_share():
    rng, time = np.random.default_rng(0), np.arange(3000)
    y = rng.random(3000) < np.linspace(0.4, 0.05, 3000)
    model = RebalancedClassifier("linear").fit(
        rng.normal(size=(3000, 2)) + y[:, None], y, time=time
    )
    assert model.forecast_.objective.prevalence == pytest.approx(y[1500:].mean(), abs=0.005)


def test_a_steady_decline_is_expected_to_go_on():
    rng, time = np.random.default_rng(0), np.arange(16_000) / 12_000
    X, y = rng.normal(size=(16_000, 2)), rng.random(16_000) < 0.3
    X[:, 0] += y * (3 - 1.5 * time)
    model = RebalancedClassifier("linear").fit(X[:12_000], y[:12_000], time=time[:12_000])
    lately, to_come = (error_of(model, X[a:b], y[a:b]) for a, b in ((6000, 12_000), (12_000, None)))
    assert lately + 0.025 < model.forecast_.expected.balanced_error.value < to_come
