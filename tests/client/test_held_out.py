"""A row's score from one fit is the one that a model trained without it would give."""

import copy
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, ndtr
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import tauwise
from tauwise.data.groups import folds_of
from tauwise.held_out.binary import design, influence
from tauwise.sklearn import linear_estimator
from tauwise.summary import summarize as summarize_module
from tests.support.samples import balanced_error, patients, two_classes

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore:.*liblinear.*:FutureWarning"
)

X, Y = two_classes(500, 40, seed=8)
X_TEST, Y_TEST = two_classes(6000, 3000, seed=1)


@pytest.fixture
def held_out(monkeypatch):
    """`summarize`, giving every row's score and the method in place of the packed summary."""
    monkeypatch.setattr(summarize_module, "summary_of", lambda _, held: (held.scores, held.method))
    return tauwise.summarize


def by_refitting(model, X, y, groups=None, weights=None):
    """Each unit's scores without it, less the change in the rest of its class."""
    groups = np.arange(len(y)) if groups is None else groups
    weights = np.ones(len(y)) if weights is None else weights
    fitted, scores = model.decision_function(X), np.empty(len(y))
    for group in np.unique(groups):
        out = groups == group
        without = clone(model).fit(X[~out], y[~out], weights[~out]).decision_function(X)
        rest = weights * ~out * (y == y[out][0])
        scores[out] = without[out] - np.average(without - fitted, weights=rest)
    return scores


def answer_and_test_error(X, y, model, X_test, y_test, **options):
    summary = tauwise.summarize(X, y, model=model, **options)
    threshold = tauwise.InProcess().recommend(summary)["recommended"]["threshold"]
    weights, bias = model if isinstance(model, tuple) else (model.coef_, model.intercept_)
    scores = X_test @ np.ravel(weights) + bias
    return threshold["errors"], balanced_error(scores > threshold["value"], y_test)


@pytest.mark.usefixtures("no_hidden_shift")
@pytest.mark.parametrize("d", [8, 90], ids=["tall", "wide"])
@pytest.mark.parametrize("group_size", [1, 3, 12])
@pytest.mark.parametrize("intercept", [True, False])
def test_least_squares_is_left_out_exactly(held_out, d, group_size, intercept):
    X, y = two_classes(60, 24, seed=2, d=d)
    groups, weights = np.arange(60) // group_size, np.random.default_rng(0).uniform(0.2, 3, 60)
    model = RidgeClassifier(3.0, fit_intercept=intercept).fit(X + 2, y, weights)
    scores, method = held_out(X + 2, y, model=model, groups=groups, sample_weight=weights)
    assert method == "one_fit"
    np.testing.assert_allclose(scores, by_refitting(model, X + 2, y, groups, weights), atol=1e-6)


@pytest.mark.parametrize("d", [15, 150], ids=["tall", "wide"])
@pytest.mark.parametrize(
    "estimator",
    [
        linear_estimator("logistic", 0.3),
        linear_estimator("logistic", 0.02, {0: 0.5, 1: 4}),
        LogisticRegression(solver="liblinear"),
        LinearSVC(C=0.01),
        SVC(kernel="linear", C=0.02),
    ],
    ids=["logistic", "weighted", "liblinear", "squared hinge", "hinge"],
)
def test_other_losses_come_close_to_real_refits(held_out, estimator, d):
    X, y = two_classes(70, 20, seed=3, d=d)
    model = clone(estimator).fit(X, y)
    scores, expected = held_out(X, y, model=model)[0], by_refitting(model, X, y)
    optimism = np.abs(model.decision_function(X) - expected).mean()
    # The hinge is stood in for by one with a rounded corner.
    assert np.abs(scores - expected).mean() < (0.5 if isinstance(model, SVC) else 0.25) * optimism


@pytest.mark.usefixtures("no_hidden_shift")
def test_a_class_of_few_groups_matches_real_refits(held_out):
    X, y, groups = patients(20, 5, seed=0, visits=6)
    model = linear_estimator("logistic", 1.0).fit(X, y)
    scores, expected = (
        held_out(X, y, model=model, groups=groups)[0],
        by_refitting(model, X, y, groups),
    )
    np.testing.assert_allclose(scores, expected, atol=0.03 * expected.std())


@pytest.mark.parametrize("group_size", [1, 2])
@pytest.mark.parametrize(
    "estimator",
    [RidgeClassifier(), linear_estimator("logistic", 0.01), SVC(kernel="linear")],
    ids=["square", "logistic", "hinge"],
)
def test_noise_in_very_many_columns_scores_both_classes_alike(held_out, estimator, group_size):
    """New rows of both score alike. Plain leave-one-out puts the minority half a spread lower."""
    y, groups, gaps = np.arange(48) < 12, np.arange(48) // group_size, []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(48, 2500))[groups] + rng.normal(size=(48, 2500))
        model = clone(estimator).fit(X, y)
        scores = held_out(X, y, model=model, groups=groups)[0]
        gaps.append((scores[y].mean() - scores[~y].mean()) / np.linalg.norm(model.coef_) / 2**0.5)
    assert np.mean(gaps) == pytest.approx(0, abs=0.2)  # two standard errors


@pytest.mark.parametrize("d", [4, 300])
def test_a_group_of_nearly_all_the_majority_does_not_make_noise_look_like_signal(held_out, d):
    y, groups, areas = np.arange(300) < 20, np.arange(300).clip(max=40), []
    for seed in range(8):
        X = np.random.default_rng(seed).normal(size=(300, d))
        model = linear_estimator("logistic", 10 / d).fit(X, y)
        areas.append(roc_auc_score(y, held_out(X, y, model=model, groups=groups)[0]))
    assert np.mean(areas) < 0.55


def test_a_tiny_c_does_not_charge_the_intercepts_move_to_the_row(held_out):
    model = linear_estimator("logistic", 1e-6).fit(X, Y)
    scores, new = held_out(X, Y, model=model)[0], model.decision_function(X_TEST)[Y_TEST == 1]
    assert scores[Y == 1].mean() == pytest.approx(new.mean(), abs=0.4 * new.std())


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(max_iter=3),
        LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0),
        LogisticRegression(l1_ratio=0.5, solver="saga", max_iter=20, random_state=0),
        SGDClassifier(random_state=0),
        SGDClassifier("modified_huber", penalty="l1", random_state=0),
        SGDClassifier("huber", random_state=0),
    ],
    ids=repr,
)
def test_a_model_at_no_known_minimum_is_forecast_well(estimator):
    """With so few rows, the training scores themselves would be over 5 points too optimistic."""
    gaps = []
    for seed in range(10):
        X, y = two_classes(200, 30, seed)
        errors, real = answer_and_test_error(X, y, clone(estimator).fit(X, y), X_TEST, Y_TEST)
        gaps.append(errors["balanced"] - real)
    assert abs(np.mean(gaps)) < 0.035


@pytest.mark.parametrize("bare", [False, True])
def test_a_lasso_that_finds_a_sparse_signal_gets_the_credit(bare):
    (X_test, y_test), gaps = two_classes(1000, 500, seed=0, d=1000), []
    for seed in range(1, 5):
        X, y = two_classes(200, 40, seed, d=1000)
        model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0).fit(X / 6, y)
        model = (model.coef_, model.intercept_) if bare else model
        errors, real = answer_and_test_error(X / 6, y, model, X_test / 6, y_test)
        gaps.append(errors["balanced"] - real)
    assert abs(np.mean(gaps)) < 0.03


def test_the_forecast_with_groups_is_for_new_groups():
    X, y, groups = patients(60, 10, seed=0)
    model, test = LogisticRegression().fit(X, y), patients(3000, 1500, seed=1, visits=1)[:2]
    by_row, _ = answer_and_test_error(X, y, model, *test)
    by_group, real = answer_and_test_error(X, y, model, *test, groups=[f"P{g}" for g in groups])
    assert by_row["interval"]["balanced"][1] < real - 0.1
    assert by_group["interval"]["balanced"][0] < real < by_group["interval"]["balanced"][1]


def test_copies_of_a_row_are_left_out_as_one_row_of_their_weight(held_out):
    X, y = two_classes(80, 15, seed=6, d=40)
    times = np.where(y, 4, 1)
    copied, weighted = (X.repeat(times, axis=0), y.repeat(times)), (X, y, times)
    models = [RidgeClassifier(5.0).fit(*rows) for rows in (copied, weighted)]
    expected = held_out(X, y, model=models[1], sample_weight=times)[0].repeat(times)
    np.testing.assert_allclose(held_out(*copied, model=models[0])[0], expected, atol=1e-6)


@pytest.mark.parametrize("loss", ["square", "squared_hinge"])
def test_the_loss_of_bare_weights_is_recognised(held_out, loss):
    X, y = two_classes(80, 20, seed=7, d=100)
    model = linear_estimator(loss, 0.1, {1: 2}).fit(X, y)
    bare, method = held_out(X, y, model=(model.coef_, model.intercept_))
    assert method == "one_fit"
    np.testing.assert_allclose(bare, held_out(X, y, model=model)[0], atol=0.02)


def test_folds_keep_groups_whole_and_spread_each_class():
    _, y, groups = patients(23, 5, seed=0, visits=3)
    folds = folds_of(y, groups, 5)
    assert len(set(zip(groups, folds, strict=True))) == 23
    assert np.bincount(folds[y == 1]).tolist() == [3] * 5


@pytest.mark.parametrize("shape", [(200, 30), (80, 300)], ids=["tall", "wide"])
def test_every_form_of_the_rows_and_the_model_gives_the_same_scores(held_out, shape):
    X, y = two_classes(shape[0], 25, seed=7, d=shape[1])
    X[np.abs(X) < 0.7] = 0
    model = linear_estimator("logistic", 0.1, {1: 3}).fit(X, y)
    expected, words = held_out(X, y, model=model)[0], np.where(y, "yes", "no")
    halves = np.r_[-model.coef_, model.coef_] / 2, np.r_[-model.intercept_, model.intercept_] / 2
    for features, labels, given in [
        (sparse.csc_matrix(X), y, model),
        (pd.DataFrame(X), pd.Series(y), FrozenEstimator(model)),
        (X.astype(np.float32), words, (model.coef_[0].tolist(), model.intercept_[0])),
        (X, y, halves),
        (X + 1e6, y, (model.coef_.T, model.intercept_ - 1e6 * model.coef_.sum())),
    ]:
        scores, method = held_out(features, labels, model=given)
        assert method == "one_fit"
        np.testing.assert_allclose(scores, expected, atol=1e-3)


def test_single_precision_agrees_with_double_and_yields_where_it_would_not(held_out, monkeypatch):
    X, y = two_classes(400, 60, seed=8, d=30)
    nearly_repeated = np.c_[X, X[:, :5] + 1e-4 * X[::-1, :5]]
    for features in (X, nearly_repeated):
        model = RidgeClassifier(1e-9).fit(features, y)
        expected = held_out(features, y, model=model)[0]
        with monkeypatch.context() as patch:
            patch.setattr(influence, "_SINGLE_FROM_WORK", 0)
            np.testing.assert_allclose(held_out(features, y, model=model)[0], expected, atol=1e-3)


def test_many_rows_need_no_more_than_a_rough_minimum(held_out, monkeypatch):
    X, y = two_classes(3000, 200, seed=9, d=60)
    exact = linear_estimator("logistic", 1.0).fit(X, y)
    rough = copy.deepcopy(exact)
    rough.coef_ *= 1 + 0.07 * np.random.default_rng(0).choice([-1, 1], 60)
    borrowed, method = held_out(X, y, model=rough)
    monkeypatch.setattr(design, "_LONG_WORK", 0)
    direct, quicker = held_out(X, y, model=rough)
    assert (method, quicker) == ("borrowed", "one_fit")
    assert direct[y == 1].mean() == pytest.approx(borrowed[y == 1].mean(), abs=0.03 * direct.std())
    sketched = held_out(X, y, model=exact)[0]
    monkeypatch.setattr(design, "_LONG_WORK", np.inf)
    np.testing.assert_allclose(sketched, held_out(X, y, model=exact)[0], atol=0.03 * direct.std())


def test_data_too_large_to_factor_get_nearly_the_same_scores(held_out, monkeypatch):
    model = linear_estimator("logistic", 0.1).fit(X, Y)
    expected = held_out(X, Y, model=model)[0]
    monkeypatch.setattr(design.Design, "can_be_factored", False)
    scores = held_out(sparse.csr_array(X), Y, model=model)[0]
    assert np.corrcoef(scores, expected)[0, 1] > 0.97
    for rows in (Y == 0, Y == 1):
        assert scores[rows].mean() == pytest.approx(
            expected[rows].mean(), abs=0.15 * expected.std()
        )


def test_folds_of_data_too_large_to_factor_do_not_flatter_the_model(held_out, monkeypatch):
    def separation(scores, y):
        return (scores[y].mean() - scores[~y].mean()) / (scores[y].std() + scores[~y].std())

    y, ratios = np.arange(1000) < 200, []
    for seed in range(4):
        X = np.random.default_rng(seed).normal(size=(1000, 300)) + 0.25 * y[:, None]
        model = linear_estimator("logistic", 1e-4).fit(X, y)
        one_by_one = separation(held_out(X, y, model=model)[0], y)
        with monkeypatch.context() as patched:
            patched.setattr(design.Design, "can_be_factored", False)
            ratios.append(separation(held_out(X, y, model=model)[0], y) / one_by_one)
    assert np.mean(ratios) == pytest.approx(1, abs=0.03)


def adam_head(X, y, outputs=1):
    """Trained for 100 steps, with the weights and the bias of its one score."""
    torch = pytest.importorskip("torch")
    rows, signs = torch.tensor(X).float(), torch.tensor(2 * y - 1)
    head = torch.nn.Linear(X.shape[1], outputs)
    combined = torch.tensor([1.0] if outputs == 1 else [-1.0, 1.0])
    optimiser = torch.optim.AdamW(head.parameters(), lr=0.01)
    for batch in torch.randint(len(y), (100, 64)):
        optimiser.zero_grad()
        margins = signs[batch] * (head(rows[batch]) @ combined)
        torch.nn.functional.softplus(-margins).mean().backward()
        optimiser.step()
    return head, *((combined @ each).detach().numpy() for each in (head.weight, head.bias))


@pytest.mark.slow
@pytest.mark.parametrize("outputs", [1, 2])
@pytest.mark.parametrize("signal", [np.eye(150)[0] * 3, np.full(150, 0.25)], ids=["one", "spread"])
def test_a_torch_head_trained_with_adamw_is_forecast_well(outputs, signal):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    rng, gaps = np.random.default_rng(0), []
    for _ in range(40):
        rows = rng.normal(size=(500, 150)) + signal * Y[:, None]
        head, weights, bias = adam_head(rows, Y, outputs)
        labels = torch.tensor(Y).bfloat16().requires_grad_()
        summary = tauwise.summarize(torch.tensor(rows).float(), labels, model=head)
        threshold = tauwise.InProcess().recommend(summary)["recommended"]["threshold"]
        margin = threshold["value"] - bias
        errors = ndtr(np.array([margin - weights @ signal, -margin]) / np.linalg.norm(weights))
        gaps.append(threshold["errors"]["balanced"] - errors.mean())
    assert abs(np.mean(gaps)) < 0.025  # one draw varies by 3 points


def test_a_constants_rounding_does_not_stretch_the_range_of_C():
    narrow = X[:, :20].copy()
    usual = design.Design(narrow[:, 5:], np.inf).range_of_C()
    narrow[:, :5] = 0.1
    assert design.Design(narrow, np.inf).range_of_C() == pytest.approx(usual)


def test_a_few_large_groups_of_both_labels_are_forecast_truly():
    gaps = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        groups, y, y_test = np.arange(2000) // 500, np.arange(2000) % 4 == 0, np.arange(2000) < 1000
        sites = 0.35 * random.normal(size=(8 + 2000, 100))
        X = random.normal(size=(2000, 100)) + 0.28 * y[:, None] + sites[groups + 4 * y]
        X_test = random.normal(size=(2000, 100)) + 0.28 * y_test[:, None] + sites[8:]
        model = LinearSVC(C=0.1).fit(X, y)
        told, got = answer_and_test_error(X, y, model, X_test, y_test, groups=groups)
        gaps.append(told["balanced"] - got)
    assert np.mean(gaps) == pytest.approx(0, abs=0.05)


def near_a_random_start(X, y):
    weights = np.random.default_rng(0).normal(size=X.shape[1]) / np.sqrt(X.shape[1])
    for _ in range(100):
        weights += 1e-3 * (y - expit(X @ weights)) @ X
    return weights, 0.0


@pytest.mark.parametrize(
    "train",
    [Perceptron().fit, SGDClassifier(random_state=0).fit, near_a_random_start],
    ids=["perceptron", "SGD", "random start"],
)
def test_what_no_surrogate_explains_of_a_wide_model_is_held_out_too(train):
    (y, y_test), gaps = (np.repeat([1, 0], rows) for rows in ([60, 140], 500)), []
    for seed in range(30):
        random = np.random.default_rng(seed)
        X, X_test = (random.normal(size=(len(c), 1500)) + 0.115 * c[:, None] for c in (y, y_test))
        told, got = answer_and_test_error(X, y, train(X, y), X_test, y_test)
        gaps.append(told["balanced"] - got)
    assert np.mean(gaps) == pytest.approx(0, abs=0.025)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_steps_that_favour_rare_columns_are_known_to_overfit_them(held_out, form):
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [20, 130])
    X = 1.0 * (rng.random((150, 400)) < np.repeat([0.5, 0.015], [60, 340]))
    sizes = np.sqrt(np.mean(X**2, axis=0)).clip(0.01)

    def trained(rows):
        """By 30 steps, each divided by its column's size, as Adam's are."""
        weights = np.zeros(400)
        for _ in range(30):
            weights += 0.001 / sizes * ((y - expit(X @ weights))[rows] @ X[rows])
        return weights

    truth = np.mean([X[row] @ trained(np.arange(150) != row) for row in range(20)])
    scores = held_out(form(X), y, model=(trained(slice(None)), 0.0))[0]
    assert scores[:20].mean() == pytest.approx(truth, abs=0.1 * scores.std())


def test_a_summary_needs_neither_scikit_learn_nor_torch_and_holds_no_features():
    script = """
import json, sys
sys.modules.update(sklearn=None, torch=None, pandas=None)
import numpy as np, tauwise
X = np.random.default_rng(0).normal(size=(20000, 20))
print(json.dumps(tauwise.summarize(X, X[:, 0] + X[:, 1] > 2, model=(np.eye(20)[0], -1.0))))
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert json.loads(printed)["kind"] == "scores"
    assert len(printed) < 20_000


@pytest.mark.parametrize(
    "labels",
    [
        (0, 2**64),
        ("a" * 1001, "a" * 1000 + "b"),
        ("\ud800", "x"),
        (b"\xff", b"a"),
        (-(2**63) - 1, 1),
    ],
)
@pytest.mark.parametrize("model", [None, (np.eye(150)[0], 0)], ids=["profile", "model"])
def test_the_service_takes_a_summary_whatever_its_labels(labels, model):
    summary = tauwise.summarize(X, [labels[k] for k in Y], model=model)
    assert len(set(summary["labels"].values())) == 2
    learner = None if model else {"kind": "logistic", "C": 1}
    assert tauwise.InProcess().recommend(summary, learner)["auc"] > 0


def test_scores_are_taken_as_one_column_or_two():
    logits = X[:, 0]
    chances = 1 / (1 + np.exp(-logits))
    of = lambda scores: tauwise.summarize_scores(scores, Y)  # noqa: E731
    assert of(logits) == of(logits[:, None].tolist()) == of(np.c_[-logits / 2, logits / 2])
    assert of(chances) == of(pd.DataFrame(np.c_[1 - chances, chances]))
    assert (of(logits)["probabilities"], of(chances)["probabilities"]) == (False, True)


def test_groups_and_weights_that_say_nothing_need_no_model():
    plain = tauwise.summarize(X, Y, groups=np.arange(500), sample_weight=np.ones(500))
    assert plain == tauwise.summarize(X, Y)


BARE = np.ones(150), 0.0
WITH_A_GAP = np.where(np.arange(X.size).reshape(X.shape) == 453, np.nan, X)


@pytest.mark.parametrize(
    ("features", "options", "code", "words"),
    [
        (X, {"groups": np.arange(500) // 2}, "model_needed", "`groups` needs `model`"),
        (X, {"sample_weight": Y + 1}, "model_needed", "class_weight"),
        (X, {"model": DecisionTreeClassifier()}, "unsupported_estimator", "summarize_scores"),
        (X, {"model": LogisticRegression()}, "unsupported_estimator", "not a fitted"),
        (X, {"model": (np.ones(149), 0)}, "bad_shape", "150 columns"),
        (X, {"model": (np.ones((3, 150)), np.zeros(3))}, "bad_shape", "3 classes"),
        (X, {"model": (np.full(150, np.nan), 0)}, "not_finite", "diverged"),
        (WITH_A_GAP, {"model": BARE}, "not_finite", "Row 3 .* column 3"),
        (X, {"model": BARE, "groups": Y}, "too_few_rows", "two groups"),
        (X, {"model": BARE, "groups": [1, 2]}, "bad_shape", "groups has shape"),
        (X, {"model": BARE, "sample_weight": Y - 0.5}, "not_finite", "Row 40"),
        (X, {"model": BARE, "sample_weight": Y}, "one_class", "above zero"),
    ],
)
def test_bad_input_is_named(features, options, code, words):
    with pytest.raises(tauwise.TauwiseError, match=words) as refusal:
        tauwise.summarize(features, Y, **options)
    assert refusal.value.code == code


def test_a_missing_score_is_named():
    with pytest.raises(tauwise.DataError, match="score of row 3 "):
        tauwise.summarize_scores(WITH_A_GAP[:, 3], Y)
