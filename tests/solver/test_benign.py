import numpy as np
import pytest
from scipy.optimize import minimize, nnls

from tauwise_solver.benign.classification import judge_classification
from tauwise_solver.benign.regression import judge_regression
from tauwise_solver.requests.benign import (
    BenignClassificationRequest,
    BenignRegressionRequest,
)

MALIGNANT = np.array([[0.05, -0.05], [0.05, -0.05], [1, 0], [0.05, 0.25]])


def plain(fields):
    return {name: np.asarray(value).tolist() for name, value in fields.items()}


def classify(**fields):
    return judge_classification(BenignClassificationRequest(**plain(fields)).question())


def regress(**fields):
    return judge_regression(BenignRegressionRequest(**plain(fields)).question())


def tail_products(random, norms, d=1_000_000):
    """The Gram matrix of Gaussian tails in d dimensions, drawn by Bartlett's decomposition."""
    m = len(norms)
    root = np.tril(random.normal(size=(m, m)), -1) + np.diag(
        random.chisquare(d - np.arange(m)) ** 0.5
    )
    return np.outer(norms, norms) * (root @ root.T) / d


def fit_max_margin(random, x, y, norms):
    """The leading weights of the hard-margin SVM with no intercept, from its dual."""
    root = np.linalg.cholesky(np.outer(y, y) * (x @ x.T + tail_products(random, norms)))
    return nnls(root.T, np.linalg.solve(root, np.ones(len(y))))[0] * y @ x


def fit_minimum_norm(random, x, y, norms):
    return np.linalg.solve(x @ x.T + tail_products(random, norms), y) @ x


def noisy_sample(x, y, norms, noise, copies):
    """Each point `copies` times, with exactly the share `noise` of its labels flipped."""
    flips = np.where(np.arange(copies) < round(noise * copies), -1, 1)
    return np.repeat(x, copies, axis=0), np.outer(y, flips).ravel(), np.repeat(norms, copies)


def test_the_four_points_are_malignant():
    verdict = classify(x=MALIGNANT, y=[1] * 4, label_noise=0.05)
    assert verdict.limit_weights == pytest.approx([1.235294, 1.862745], abs=1e-6)
    assert (verdict.clean_error, verdict.error, verdict.benign) == (0.5, pytest.approx(0.5), False)
    assert verdict.excess_error == pytest.approx(0.45)


def test_a_real_fit_gets_half_of_the_four_points_wrong():
    norms = np.full(4, 0.1)
    sample = noisy_sample(MALIGNANT, np.ones(4), norms, 0.05, 100)
    fitted = fit_max_margin(np.random.default_rng(0), *sample)
    verdict = classify(x=MALIGNANT, y=[1] * 4, tail_norm=norms, label_noise=0.05, m=400)
    assert verdict.limit_weights == pytest.approx(fitted, rel=0.01)
    assert np.mean(MALIGNANT @ fitted < 0) == verdict.clean_error == 0.5


def test_finite_m_and_unequal_tails_follow_a_real_fit():
    random = np.random.default_rng(1)
    x, norms = random.normal(size=(10, 3)), random.uniform(2, 12, 10)
    y = np.sign(x @ [1, -2, 0.5])
    fitted = fit_max_margin(random, *noisy_sample(x, y, norms, 0.1, 20))
    fields = {"x": x, "y": y, "tail_norm": norms, "label_noise": 0.1}
    assert classify(**fields, m=200).limit_weights == pytest.approx(fitted, abs=0.005)
    assert classify(**fields).limit_weights != pytest.approx(fitted, abs=0.02)


def test_the_verdict_turns_at_the_noise_tolerance():
    tolerance = classify(x=MALIGNANT, y=[1] * 4, label_noise=0.0).noise_tolerance
    assert 0 < tolerance < 0.05
    assert classify(x=MALIGNANT, y=[1] * 4, label_noise=0.9999 * tolerance).benign
    assert not classify(x=MALIGNANT, y=[1] * 4, label_noise=1.0001 * tolerance).benign


def test_a_symmetric_mixture_is_benign_at_any_noise():
    x = np.array([[along, across] for along in (0.5, 3, -1, -2) for across in (-4.0, 4.0)])
    y = np.sign(x[:, 0])
    verdict = classify(x=x, y=y, label_noise=0.4)
    assert (verdict.benign, verdict.noise_tolerance, verdict.error) == (True, 0.5, 0.4)
    fitted = fit_max_margin(np.random.default_rng(2), *noisy_sample(x, y, np.ones(8), 0.4, 40))
    assert verdict.limit_weights == pytest.approx(fitted, abs=0.003)


def test_without_noise_the_limit_is_the_hard_margin_of_the_leading_coordinates():
    verdict = classify(x=MALIGNANT, y=[1] * 4, label_noise=0.0)
    assert verdict.limit_weights == pytest.approx([20, 0], abs=1e-7)


def test_inseparable_points_get_no_verdict():
    verdict = classify(x=[[1, 0], [1, 0], [0, 2]], y=[1, -1, 1], label_noise=0.0)
    assert verdict.limit_weights == pytest.approx([0, 0.5], abs=1e-9)
    assert (verdict.benign, verdict.noise_tolerance) == (None, None)
    assert [caveat.code for caveat in verdict.warnings] == ["not_separable"]


@pytest.mark.parametrize("seed", range(30))
def test_the_limit_is_stationary_on_random_points(seed):
    random = np.random.default_rng(seed)
    count, k = random.integers(1, 30), random.integers(1, 6)
    x = random.normal(size=(count, k)) * 10.0 ** random.uniform(-2, 2, k)
    y = np.sign(x @ random.normal(size=k) + seed % 2 * random.normal(size=count))
    noise, norms = random.choice([0, 1e-4, 0.2]), random.uniform(0.3, 3, count)
    weights = classify(x=x, y=y, tail_norm=norms, label_noise=noise).limit_weights
    margins = y * (x @ weights)
    pushes = noise * (1 + margins).clip(0) - (1 - noise) * (1 - margins).clip(0)
    assert (pushes * y / norms**2) @ (x / np.abs(x).max(axis=0)) == pytest.approx(0, abs=1e-6)


X = np.repeat([[1.0, 0.5], [2, -1], [-1, 1], [0.5, 2]], 3, axis=0)
SKEWED_NOISE = np.tile([-0.2, -0.2, 0.4], 4)
NORMS = np.repeat([1.0, 3, 0.5, 2], 3)
LINEAR = X @ [0.5, -0.3]


@pytest.mark.parametrize(
    ("y", "benign"), [(LINEAR + SKEWED_NOISE, True), (LINEAR**2, False), (LINEAR, True)]
)
def test_regression_is_benign_when_well_specified(y, benign):
    verdict = regress(x=X, y=y, tail_norm=NORMS, m=240)
    sample = (np.repeat(part, 20, axis=0) for part in (X, y, NORMS))
    fitted = fit_minimum_norm(np.random.default_rng(3), *sample)
    assert verdict.limit_weights == pytest.approx(fitted, abs=0.003)
    assert verdict.best_weights == pytest.approx(np.linalg.lstsq(X, y)[0])
    assert verdict.risk == pytest.approx(np.mean((X @ fitted - y) ** 2), rel=0.02, abs=1e-4)
    assert verdict.benign is benign


def test_a_link_spoils_a_well_specified_model():
    y = np.exp(LINEAR) + SKEWED_NOISE
    verdict = regress(x=X, y=y, link="exp", m=240)
    sample = (np.repeat(part, 20, axis=0) for part in (X, np.log(y), np.ones(12)))
    fitted = fit_minimum_norm(np.random.default_rng(4), *sample)
    assert verdict.limit_weights == pytest.approx(fitted, abs=0.003)
    assert verdict.best_weights == pytest.approx([0.5, -0.3], abs=1e-6)
    assert not verdict.benign


@pytest.mark.parametrize("loss", [{"loss": "absolute"}, {"loss": "huber", "huber_delta": 0.1}])
def test_robust_losses_are_benign_only_for_symmetric_noise(loss):
    assert not regress(x=X, y=LINEAR + SKEWED_NOISE, **loss).benign
    assert regress(x=X, y=LINEAR + np.tile([-0.3, 0, 0.3], 4), tail_norm=NORMS, **loss).benign


LINKS = {
    "identity": lambda t: t,
    "leaky_relu": lambda t: np.maximum(t, 0.1 * t),
    "sigmoid": lambda t: 1 / (1 + np.exp(-t)),
    "tanh": np.tanh,
    "exp": np.exp,
}
LOSSES = {
    "square": np.square,
    "absolute": np.abs,
    "huber": lambda e: np.where(np.abs(e) < 1, e**2 / 2, np.abs(e) - 0.5),
}


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("loss", LOSSES)
def test_a_general_optimiser_finds_no_lower_risk(link, loss):
    random = np.random.default_rng(5)
    x, weight = random.normal(size=(25, 2)), random.uniform(size=25)
    y = LINKS[link](x @ [1, -0.5] + random.normal(size=25))
    verdict = regress(x=x, y=y, weight=weight, link=link, loss=loss)

    def risk(w):
        return np.average(LOSSES[loss](LINKS[link](x @ w) - y), weights=weight)

    assert verdict.best_risk == pytest.approx(risk(verdict.best_weights))
    assert verdict.best_risk <= minimize(risk, [1, -0.5], method="Nelder-Mead", tol=1e-9).fun + 1e-7


def test_repeated_and_tiny_columns_are_told_apart():
    verdict = regress(x=[[1, 1, 0], [0, 0, 1e-17]], y=[2, 1e-17])
    assert verdict.limit_weights == pytest.approx([1, 1, 1])
