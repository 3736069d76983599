"""Gaussian classes to describe to the service and to really train on."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

import tauwise


@dataclass
class World:
    """Components are (variance, dimensions, signal). The minority's label is 1."""

    components: list[tuple[float, int, float]]
    minority_spread: float = 1.0

    def __post_init__(self):
        variances, dimensions, signals = np.array(self.components).T
        self.std = np.repeat(np.sqrt(variances), dimensions.astype(int))
        self.mean = np.repeat(signals / np.sqrt(dimensions), dimensions.astype(int))
        self.rng = np.random.default_rng(0)

    def dataset(self, n_minority, n_majority):
        fields = ("variance", "dimensions", "signal")
        return {
            "kind": "spectrum",
            "n": n_minority + n_majority,
            "n_minority": n_minority,
            "components": [dict(zip(fields, part, strict=True)) for part in self.components],
        }

    def draw(self, n_minority, n_majority):
        y = np.repeat([1, 0], [round(n_minority), round(n_majority)])
        noise = self.rng.standard_normal((len(y), len(self.std))) * self.std
        noise[y == 1] *= self.minority_spread
        return noise + np.outer(2 * y - 1, self.mean), y

    def train(self, learner, X, y):
        """scikit-learn's estimator for a learner in an answer."""
        kind, C, weights = learner["kind"], learner["C"], learner["class_weight"]
        weights = {1: weights["minority"], 0: weights["majority"]}
        if kind == "logistic":
            model = LogisticRegression(C=C or np.inf, class_weight=weights, max_iter=1000)
        elif kind == "square":
            model = RidgeClassifier(alpha=0.5 / C, class_weight=weights)
        elif kind == "squared_hinge":
            model = LinearSVC(
                C=C, class_weight=weights, intercept_scaling=100, dual=False, tol=1e-7
            )
        else:
            model = SVC(kernel="linear", C=C or 1e4, class_weight=weights)
        return model.fit(X, y)

    def errors(self, model, threshold):
        """The model's exact minority and majority errors."""
        weights, cut = model.coef_.ravel(), threshold - model.intercept_[0]
        shift, std = weights @ self.mean, np.linalg.norm(weights * self.std)
        return ndtr((cut - shift) / std / self.minority_spread), ndtr((-cut - shift) / std)

    def mean_errors(self, learner, n_minority, n_majority, threshold, repeats):
        models = (self.train(learner, *self.draw(n_minority, n_majority)) for _ in range(repeats))
        return np.mean([self.errors(model, threshold) for model in models], axis=0)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def make_world():
    return World


@pytest.fixture
def spiked():
    return World([(9.0, 20, 2.0), (1.0, 180, 1.2)])


@pytest.fixture(params=["isotropic", "spectrum", "profile"])
def any_dataset(request, spiked):
    """Each kind of dataset, with 60 minority rows of 300 in 200 dimensions."""
    if request.param == "isotropic":
        return {"n": 300, "d": 200, "n_minority": 60, "signal": 1.4}
    if request.param == "spectrum":
        return spiked.dataset(60, 240)
    return tauwise.summarize(*spiked.draw(60, 240))


@pytest.fixture(params=["auto", "max_margin", "logistic", "hinge", "squared_hinge", "square"])
def any_learner(request):
    if request.param in ("auto", "max_margin"):
        return {"kind": request.param}
    return {"kind": request.param, "C": 0.01}


@pytest.fixture
def ask(client):
    def ask(route, dataset, status=200, **fields):
        response = client.post(f"/v1/{route}", json={"dataset": dataset, **fields})
        assert response.status_code == status, response.text
        return response.json()

    return ask
