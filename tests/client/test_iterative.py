"""Data that are large both ways get, by iteration, the curves that a decomposition would give."""

import numpy as np
import pytest
from scipy import sparse

import tauwise
from tauwise.data.features import features_of
from tauwise.data.labels import classes_of
from tauwise.profile.centred import untracked
from tauwise.profile.exact import exact_curves
from tauwise.profile.iterative import iterated_curves
from tauwise.profile.statistics import profile_of
from tests.support.profiles import dataset, documents, threshold_gap

TEXT, Y = documents(900, 4000, 80)
DENSE, DENSE_Y = dataset(700, 1200, 60)
AMOUNTS = np.random.default_rng(0).standard_normal((900, 12)) * np.geomspace(1, 1000, 12)
CASES = {
    "wide text": (TEXT, Y),
    "tall text": documents(5000, 800, 300),
    "dense, far from zero": (DENSE + 1e6, DENSE_Y),
    "tiny units": (DENSE * 1e-30, DENSE_Y),
    "two minority rows": (TEXT, np.arange(900) < 2),
    "text beside raw amounts": (sparse.hstack([TEXT, AMOUNTS]), Y),
    "copied rows": (TEXT[np.arange(900) % 700], Y[np.arange(900) % 700]),
    "five classes": documents(900, 4000, 90, classes=5),
}


def iterated(X, y):
    return iterated_curves(features_of(X), classes_of(y, len(y)), untracked)


@pytest.mark.parametrize("case", CASES)
def test_the_curves_are_the_exact_ones_at_the_same_ridges(case, monkeypatch):
    X, y = CASES[case]
    ours = iterated(X, y)
    monkeypatch.setattr("tauwise.profile.curves.ridge_grid", lambda *_: ours.ridge)
    exact = exact_curves(features_of(X), classes_of(y, len(y)), untracked)

    assert (ours.trace, ours.largest) == pytest.approx((exact.trace, exact.largest), 0.01, abs=0)
    assert ours.df[:, 0].sum() > 0.95 * exact.rank
    scale = np.abs(exact.gram).max(axis=(1, 2), keepdims=True)
    np.testing.assert_allclose(ours.gram / scale, exact.gram / scale, atol=0.005)
    # Probing is good to a share of what is spent, or to a fraction of one degree of freedom.
    np.testing.assert_allclose(ours.df, exact.df, rtol=0.03, atol=1)
    spare = ours.counts[:, None] - 1 - exact.df
    np.testing.assert_allclose(ours.counts[:, None] - 1 - ours.df, spare, rtol=0.05)
    for k, projection in enumerate(exact.projection):
        # Both have every row of a small class, and the same sample of a large one.
        assert ((ours.projection[k] - projection).std(axis=0) < 0.02 * projection.std(axis=0)).all()
        lack = 1 - 1 / exact.counts[k] - exact.leverage[k]
        assert np.median(np.abs(ours.leverage[k] - exact.leverage[k]) / lack) < 0.05


def test_the_threshold_is_the_exact_one():
    ours, exact = profile_of(iterated(TEXT, Y), [0, 1]), tauwise.summarize(TEXT, Y)
    assert max(threshold_gap(ours, exact, C) for C in (1, 30, 1000)) < 0.03


def test_copies_and_mixtures_are_still_found():
    rng = np.random.default_rng(0)
    mixtures = sparse.csr_array(rng.dirichlet(np.ones(15), 200)) @ TEXT[:15]
    X, y = sparse.vstack([mixtures, TEXT[100:], TEXT[-200:]]), np.arange(1200) < 200
    ours, exact = profile_of(iterated(X, y), [False, True]), tauwise.summarize(X, y)
    assert ours["copies_minority"] == pytest.approx(exact["copies_minority"]) == 1 - 15 / 200
    assert ours["copies_majority"] == pytest.approx(0.2)


@pytest.mark.slow
def test_summarize_takes_hashed_text_that_is_large_both_ways():
    X, y = documents(10_500, 12_000, 400)
    hashed = sparse.csr_array((X.data, X.indices * 80, X.indptr), shape=(10_500, 2**20))
    profile = tauwise.summarize(hashed, y, progress=False)
    assert (profile["d"], profile["n_minority"]) == (2**20, 400)
    assert tauwise.InProcess().recommend(profile, {"kind": "logistic", "C": 1})["auc"] > 0.6


def test_rows_with_nothing_in_common_each_spend_the_same():
    curves = iterated(sparse.eye_array(1500), np.arange(1500) % 3 == 0)
    np.testing.assert_allclose(curves.df, (curves.counts - 1)[:, None] / (1 + curves.ridge), 1e-3)
