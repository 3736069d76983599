"""With no estimator, the model averages linear heads and trees, and its forecast is true."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

from tauwise.data.dataset import Dataset, Rows
from tauwise.ensemble import boosting, members
from tauwise.ensemble.adaptive import fit_adaptive
from tauwise.ensemble.averaging import average
from tauwise.ensemble.feature_maps import FourierFeatures, Ramps
from tauwise.ensemble.forest import fit_forest
from tauwise.ensemble.heads import fit_heads
from tauwise.ensemble.members import Candidate
from tauwise.held_out.binary.design import Design
from tauwise.sklearn import RebalancedClassifier
from tests.support.samples import balanced_error, patients, two_classes

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")


def band(n, seed):
    """The minority lies in a band of one column."""
    X = np.random.default_rng(seed).normal(size=(n, 4))
    return X, 1 * ((np.abs(X[:, 0] - 0.3) < 0.2) & (X[:, 1] > -0.5))


def rings(n, seed):
    """Three classes by the distance from 0, of which the outermost is rare."""
    X = np.random.default_rng(seed).normal(size=(n, 3))
    return X, np.digitize(np.linalg.norm(X[:, :2], axis=1), [1.3, 2.2])


def error_of(model, X, y):
    predicted = model.predict(X)
    return np.mean([np.mean(predicted[y == k] != k) for k in np.unique(y)])


@pytest.mark.parametrize("draw", [band, rings])
def test_it_finds_what_a_line_cannot_and_shows_what_the_line_would_cost(draw):
    test, biases = draw(5000, seed=1), []
    for seed in (0, 2, 3, 4):  # a single forecast is about 2 points off
        X, y = draw(500, seed)
        model = RebalancedClassifier().fit(X, y)
        forecast, error = model.forecast_, error_of(model, *test)
        biases.append(forecast.expected.balanced_error.value - error)
    assert np.mean(biases) == pytest.approx(0, abs=0.02)
    linear = RebalancedClassifier("linear").fit(X, y)
    assert error < error_of(linear, *test) / 2
    alone = linear.forecast_.expected.balanced_error.value
    assert forecast.linear.errors.balanced == pytest.approx(alone, abs=0.01)
    weights = {member.name: member.weight for member in forecast.members}
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["linear"] < 0.1
    assert "The linear model alone" in str(forecast)
    with pytest.raises(AttributeError, match='RebalancedClassifier\\("linear"\\)'):
        _ = model.coef_


@pytest.mark.slow
def test_it_loses_nothing_where_the_line_is_right():
    test = two_classes(4000, 2000, seed=99, d=30)
    gaps = [
        error_of(RebalancedClassifier().fit(*rows), *test)
        - error_of(RebalancedClassifier("linear").fit(*rows), *test)
        for rows in (two_classes(400, 40, seed, d=30) for seed in range(8))
    ]
    assert np.mean(gaps) < 0.005


def few_of_many(n, minority, d, seed):
    """Five of the columns matter."""
    X, y = np.random.default_rng(seed).normal(size=(n, d)), np.arange(n) < minority
    X[y, :5] += 1.7
    return X, y


@pytest.mark.parametrize("d", [1500, 5000])
def test_it_finds_the_few_columns_that_matter(d):
    rows, test = few_of_many(150, 30, d, seed=0), few_of_many(600, 300, d, seed=1)
    model = RebalancedClassifier().fit(*rows)
    error, told = error_of(model, *test), model.forecast_.expected.balanced_error
    assert error < error_of(RebalancedClassifier("linear").fit(*rows), *test) / 2
    assert told.low < error < told.high


def test_the_adaptive_ridge_does_not_score_a_row_whose_label_chose_its_penalties():
    y, areas = 1 * (np.arange(100) < 25), []
    for seed in range(15):
        X = np.random.default_rng(seed).normal(size=(100, 300)).astype(np.float32)
        _, held_out = fit_adaptive(Ramps.of(X, 300), X, y, np.ones(100), None, seed)
        areas.append(roc_auc_score(y, held_out))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.05)  # two standard errors


def test_a_saved_model_is_small_holds_no_row_and_is_the_same_for_a_seed():
    X, y = two_classes(150, 30, seed=0, d=768)
    model = RebalancedClassifier().fit(X, y)
    saved = pickle.dumps(model)
    assert len(saved) < 1e6
    for rows in (X, X - X.mean(axis=0)):
        for dtype in (np.float64, np.float32):
            assert not any(row[:4].astype(dtype).tobytes() in saved for row in rows)
    again, other = (RebalancedClassifier(random_state=seed).fit(X, y) for seed in (None, 1))
    scores = pickle.loads(saved).decision_function(X).tolist()
    assert scores == again.decision_function(X).tolist() != other.decision_function(X).tolist()


@pytest.mark.usefixtures("no_hidden_shift")
@pytest.mark.parametrize("classes", [2, 3])
def test_a_heads_held_out_scores_are_those_of_real_refits(classes):
    rng, n = np.random.default_rng(0), 48
    X, of_row = rng.normal(size=(n, 6)), rng.permutation(n) % classes
    weights, groups = rng.uniform(0.5, 2, n), np.arange(n) // 4
    head, scores = next(fit_heads(np.asarray, X, of_row, weights, groups))
    targets = np.eye(classes)[of_row, int(classes == 2) :]
    ridge = Ridge(X.var(axis=0).sum() * weights.mean() / (0.75 if classes == 2 else 7.5))
    fitted = ridge.fit(X, targets, weights).predict(X).reshape(n, -1)
    np.testing.assert_allclose(head(X), fitted, atol=1e-6)
    for row in range(n):
        kept = groups != groups[row]
        without = ridge.fit(X[kept], targets[kept], weights[kept]).predict(X).reshape(n, -1)
        of_class = np.average(without - fitted, 0, weights * kept * (of_row == of_row[row]))
        np.testing.assert_allclose(scores[row], without[row] - of_class, atol=1e-6)


def test_the_fourier_features_give_the_gaussian_kernel():
    X = np.random.default_rng(0).normal(size=(50, 30)).astype(np.float32)
    feature_map = FourierFeatures.of(X, 4096, seed=0)
    features, kernel = feature_map(X), rbf_kernel(X, gamma=feature_map.frequency**2 / 2)
    np.testing.assert_allclose(features @ features.T / 2048, kernel, atol=0.03)


def test_ramps_keep_a_rare_flag_and_do_not_extrapolate():
    X = np.c_[np.arange(1000), np.arange(1000) < 3, np.zeros(1000)].astype(np.float32)
    ramps = Ramps.of(X, 100)
    assert np.bincount(ramps.columns).tolist() == [12, 1]
    np.testing.assert_array_equal(ramps(X[-1:] * 1000), ramps(X[-1:]))


def test_the_boosted_trees_score_as_scikit_learns_do(monkeypatch):
    X, y = rings(900, seed=0)
    X, seen, fit = X.astype(np.float32), [], HistGradientBoostingClassifier.fit

    def noted(self, bins, *rest):
        seen.append((fit(self, bins, *rest), bins))
        return self

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", noted)
    trees, _ = boosting.fit_boosted(X, y, np.ones(900), None, 0, None)
    booster, bins = seen[-1]
    assert np.ptp(trees(X) - booster.decision_function(bins), axis=0).max() < 1e-4


def test_the_forest_holds_groups_out():
    X, y, groups = patients(40, 12, seed=0)
    X = (X - 0.2 * y[:, None]).astype(np.float32)  # only the patient shows
    by_row, by_group = (
        fit_forest(X, y, np.ones(len(y)), each, 0, None)[1][:, 0] for each in (None, groups)
    )
    assert balanced_error(by_row > np.median(by_row), y) < 0.25
    assert balanced_error(by_group > np.median(by_group), y) > 0.4


def test_the_average_of_noise_is_not_flattered_by_its_weights():
    rng, y, gaps = np.random.default_rng(0), np.arange(200) < 15, []
    rows = Dataset.of(Rows(None, 200), y).distinct
    for _ in range(60):
        candidates = [Candidate(str(k), None, rng.normal(size=(200, 1))) for k in range(6)]
        found = average(candidates, rows, np.zeros(200, bool))
        naive = np.hstack([each.held_out for each in candidates]) @ found.factors
        gaps.append([(s[y].mean() - s[~y].mean()) / s.std() for s in (naive, found.held_out)])
    naive, nested = np.mean(gaps, axis=0)
    assert abs(nested) < 0.06  # two standard errors
    assert naive - nested > 0.03


def test_rows_past_a_heads_limit_all_get_a_held_out_score(monkeypatch):
    monkeypatch.setattr(members, "_HEAD_ROWS", 200)
    (X, y), test = band(500, seed=0), band(5000, seed=1)
    for groups in (None, np.arange(500) // 3, np.arange(500) // 50):
        model = RebalancedClassifier().fit(X, y, groups=groups)
        assert np.isfinite(model.held_out_scores_).all()
        told = model.forecast_.expected.balanced_error.value
        assert told == pytest.approx(error_of(model, *test), abs=0.04)


def test_a_head_of_a_sample_does_not_score_a_group_that_it_saw(monkeypatch):
    """The label is a group's own, and the features say only which group a row is from."""
    monkeypatch.setattr(members, "_HEAD_ROWS", 200)
    rng, groups, areas = np.random.default_rng(0), np.arange(600) // 6, []
    y = groups % 4 == 0
    rows = Dataset.of(Rows(None, 600, groups=groups), y).distinct
    for _ in range(12):
        X = np.float32(rng.normal(size=(100, 30))[groups] + 0.1 * rng.normal(size=(600, 30)))
        for each in members._heads(X, rows, rows.weights, seed=0):
            areas.append([roc_auc_score(y, scores) for scores in (each.model(X), each.held_out)])
    fitted, held_out = np.mean(areas, axis=0)
    assert fitted > 0.8
    assert held_out == pytest.approx(0.5, abs=0.06)


def test_a_candidate_of_no_weight_leaves_a_row_its_score():
    scores, y = np.random.default_rng(0).normal(size=(2, 200, 1)), np.arange(200) < 40
    scores[1, -50:] = np.nan
    candidates = [Candidate(str(k), None, each) for k, each in enumerate(scores)]
    found = average(candidates, Dataset.of(Rows(None, 200), y).distinct, np.zeros(200, bool))
    assert np.isfinite(found.held_out).all()


def test_a_rows_score_does_not_depend_on_its_batch():
    X, y = rings(200, seed=0)
    model = RebalancedClassifier().fit(X, y)
    alone = np.vstack([model.decision_function(row[None]) for row in X[:20]])
    assert alone == pytest.approx(model.decision_function(X[:20]), abs=1e-10)


def test_very_wide_sparse_rows_get_the_linear_member_alone():
    X = sparse.random_array((200, 50_000), density=0.001, rng=0, format="csr")
    model = RebalancedClassifier().fit(X, np.arange(200) < 40)
    assert model.forecast_["members"] == [{"name": "linear", "weight": 1.0}]


def test_a_head_too_large_for_the_usual_factor_does_not_solve_for_each_row(monkeypatch):
    """As from 3,000 rows of as many columns, where that takes an hour."""
    X, y = rings(60, seed=0)
    given = np.asarray, X, y, np.ones(60), None
    expected = next(fit_heads(*given))[1]
    monkeypatch.setattr(Design, "can_be_factored", False)
    np.testing.assert_array_equal(next(fit_heads(*given))[1], expected)
