import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.svm import SVC

import tauwise


@pytest.fixture
def ask(client):
    return lambda **body: client.post("/v1/high-imbalance", json=body).json()


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


@pytest.mark.parametrize(
    ("a", "phase", "powers", "warnings"),
    [
        (0.3, "high_signal", [0, 0.15], []),
        (0.4, "boundary", None, ["on_boundary"]),
        (0.6, "moderate_signal", [0.2, 0.25], []),
        (0.7, "boundary", None, ["on_boundary"]),
        (0.9, "low_signal", None, []),
        (1.1, None, None, ["outside_assumptions"]),
        (0.0, None, None, ["outside_assumptions"]),
    ],
)
def test_the_phases_of_the_papers_figure_6(ask, a, phase, powers, warnings):
    answer = ask(a=a, b=0.3, c=0.1)
    assert (answer["phase"], codes(answer)) == (phase, warnings)
    assert answer["tau_exponent"] == pytest.approx(powers)
    assert answer["diagram"]["point"] == pytest.approx([a - 0.1, 0.3])


def fitted_errors(n, d, n_minority, signal, tau):
    """The exact class errors of a hard-margin SVM, fitted to a Gaussian sample through its Gram
    matrix. Bartlett's decomposition draws that in n dimensions rather than d."""
    random = np.random.default_rng(0)
    y = np.where(np.arange(n) < n_minority, 1, -1)
    across = np.tril(random.normal(size=(n, n)), -1)
    across += np.diag(np.sqrt(random.chisquare(d - 1 - np.arange(n))))
    X = np.column_stack([signal * y + random.normal(size=n), across])
    model = SVC(kernel="precomputed", C=1e3).fit(X @ X.T, y)
    weights = model.dual_coef_[0] @ X[model.support_]
    intercept = model.intercept_[0] + (tau - 1) / (tau + 1)
    return ndtr(
        -(signal * weights[0] + np.array([intercept, -intercept])) / np.linalg.norm(weights)
    )


@pytest.mark.parametrize(
    ("signal", "phase"), [(100, "high_signal"), (20, "moderate_signal"), (1.5, "low_signal")]
)
def test_real_fits_have_the_limiting_errors(ask, signal, phase):
    dataset = {"n": 600, "d": 20000, "n_minority": 5, "signal": signal}
    answer = ask(dataset=dataset)
    assert answer["phase"] == phase
    assert all("assumes c > 0" in warning["message"] for warning in answer["warnings"])
    taus = {"as_trained": 1, "rebalanced": np.sqrt(np.prod(answer["tau_range"] or 100))}
    for name, tau in taus.items():
        limit, fitted = answer["errors"][name], fitted_errors(**dataset, tau=tau)
        assert fitted.mean() == pytest.approx(limit["balanced"], abs=0.03)
        if phase != "low_signal":
            assert fitted == pytest.approx([limit["minority"], limit["majority"]], abs=0.03)


def test_a_dataset_maps_to_its_exponents(ask):
    answer = ask(dataset={"n": 10**5, "d": 10**4, "pi": 0.001, "signal": 10**0.75})
    assert answer["exponents"] == pytest.approx({"a": 0.75, "b": 0.375, "c": 0.25})
    assert answer["tau_range"] == pytest.approx([10**0.5, 10])
    assert "with τ = 1 the errors at its size are 58%" in answer["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        ({"n": 100000, "d": 100, "pi": 0.01, "signal": 1.2}, "not separable"),
        ({"n": 50000, "d": 768, "n_minority": 1000, "signal": 1.5}, "not separable"),
        ({"n": 2000, "d": 1000, "n_minority": 800, "signal": 1.2}, "far from the limit"),
    ],
)
def test_a_dataset_that_belies_the_limit_is_told_so(ask, dataset, words):
    answer = ask(dataset=dataset)
    assert answer["errors"]["as_trained"]["balanced"] == 0
    (message,) = (w["message"] for w in answer["warnings"] if w["code"] == "outside_assumptions")
    assert words in message
    assert "/v1/recommend" in message


@pytest.mark.parametrize("signal", [0, 0.5, 1])
def test_a_weak_signal_is_outside_the_theorem(ask, signal):
    answer = ask(dataset={"n": 5000, "d": 300, "pi": 0.1, "signal": signal})
    assert (answer["phase"], codes(answer)) == (None, ["outside_assumptions"])


def test_a_profile_of_isotropic_data_has_its_exponents(ask):
    y = np.arange(900) < 20
    X = 7 * (np.random.default_rng(0).normal(size=(900, 600)) + np.outer(y, np.eye(600)[0] * 8))
    answer = ask(dataset=tauwise.summarize(X, y))
    expected = ask(dataset={"n": 900, "d": 600, "n_minority": 20, "signal": 4})["exponents"]
    assert answer["exponents"] == pytest.approx(expected, abs=0.05)
    assert "not_isotropic" in codes(answer)


def test_one_huge_variance_leaves_the_phase_alone(ask):
    sizes = {"n": 20000, "n_minority": 100}
    bulk = {"variance": 49, "dimensions": 10000, "signal": 35}
    spike = {"variance": 1e7, "dimensions": 1, "signal": 0}
    spiked = ask(dataset=sizes | {"kind": "spectrum", "components": [bulk, spike]})
    plain = ask(dataset=sizes | {"d": 10000, "signal": 5})
    assert spiked["phase"] == plain["phase"] == "moderate_signal"
    assert spiked["tau_range"] == pytest.approx(plain["tau_range"], rel=0.15)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"a": 0.5, "b": 0.3}, "c"),
        ({"a": 0.5, "dataset": {"n": 100, "d": 10, "pi": 0.1, "signal": 2}}, "dataset"),
        ({"dataset": {"delta": 2, "pi": 0.1, "signal": 2}}, "dataset.d"),
        ({"dataset": {"n": 100, "d": 1, "pi": 0.1, "signal": 2}}, "dataset"),
    ],
)
def test_bad_input_names_its_field(ask, body, field):
    assert ask(**body)["field"] == field
