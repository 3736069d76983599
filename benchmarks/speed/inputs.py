"""Request bodies, drawn afresh on every run so that nothing can be tuned to them."""

import random
from functools import cache
from typing import Any

import numpy as np

import tauwise
from benchmarks.corpus import Features, Labels

Body = dict[str, Any]
OBJECTIVES: list[Body] = [
    {"kind": "recall", "at_least": 0.9},
    {"kind": "precision", "at_least": 0.5},
    {"kind": "fbeta", "beta": 2},
    {"kind": "mcc"},
]

_rng = random.Random()


def isotropic() -> Body:
    """Always separable, so that every learner has a fit."""
    n = _rng.randint(500, 20_000)
    d = round(n / _rng.uniform(0.1, 3))
    return {"n": n, "d": d, "pi": _rng.uniform(0.02, 0.4), "signal": _rng.uniform(1, 3)}


def spectrum(components: int = 5) -> Body:
    flat = isotropic()
    variances = np.geomspace(20, 0.3, components)
    shares = 1 / variances / np.sum(1 / variances)
    parts = [
        {
            "variance": variance,
            "dimensions": max(flat["d"] * share, 1),
            "signal": flat["signal"] * (variance / components) ** 0.5,
        }
        for variance, share in zip(variances.tolist(), shares.tolist(), strict=True)
    ]
    return {"kind": "spectrum", "n": flat["n"], "pi": flat["pi"], "components": parts}


def features(n: int, d: int, minority: int, classes: int = 2) -> tuple[Features, Labels]:
    """Rows like embeddings: a power-law spectrum, with the signal in its leading directions."""
    rng = np.random.default_rng()
    y = np.append(
        np.arange(1, classes).repeat(minority), np.zeros(n - (classes - 1) * minority, int)
    )
    scales = np.arange(1, d + 1) ** -0.5
    X = rng.standard_normal((n, d))
    X += (rng.standard_normal((classes, d)) * 0.7 * scales)[y]
    X *= scales
    return X, y


def profile() -> Body:
    """One of a few real profiles, nudged so that no cache has seen it."""
    chosen = _rng.choice(_profiles())
    return chosen | {"trace": chosen["trace"] * (1 + 1e-6 * _rng.random())}


@cache
def _profiles() -> list[Body]:
    return [tauwise.summarize(*features(550, 600, _rng.randint(15, 50))) for _ in range(10)]


def study(dataset: Body, kind: str = "max_margin") -> Body:
    if kind == "max_margin":
        return {"dataset": dataset, "learner": {"kind": kind}}
    # From a heavy penalty to a light one, relative to the features' summed variance.
    C = 10 ** _rng.uniform(0.5, 3) / (7 if "trace" in dataset else dataset.get("d", 3000))
    return {"dataset": dataset, "learner": {"kind": kind, "C": C}}


def sweep(side: int, kind: str = "max_margin") -> Body:
    vary = [
        {"input": "pi", "start": 0.02, "stop": 0.5, "points": side},
        {"input": "signal", "start": 1, "stop": 3, "points": side},
    ]
    return study(isotropic(), kind) | {"vary": vary}


def observed(rows: int) -> Body:
    scores = np.random.default_rng().standard_normal((2, rows)).tolist()
    return study(isotropic()) | {"observed": {"minority": scores[0], "majority": scores[1]}}


def classes(count: int) -> Body:
    counts = np.geomspace(500, 20, count).round().tolist()
    gram = (_rng.uniform(4, 12) * np.eye(count)).tolist()
    return {"counts": counts, "d": _rng.randint(100, 800), "gram": gram, "C": 0.1}


def points(count: int, labelled: bool) -> Body:
    x = np.random.default_rng().standard_normal((count, 5))
    if labelled:
        return {"x": x.tolist(), "y": np.where(x[:, 0] > 0, 1, -1).tolist(), "label_noise": 0.1}
    return {"x": x.tolist(), "y": (x[:, 0] + x[:, 1] ** 2).tolist()}


# A route, and a usual body for it.
QUESTIONS = {
    "tune, a profile": ("/v1/tune", lambda: {"dataset": profile()}),
    "calibration, a profile": ("/v1/calibration", lambda: study(profile(), "logistic")),
    "logits, a profile": ("/v1/logits", lambda: study(profile(), "logistic")),
    "plan, a profile": (
        "/v1/plan",
        lambda: study(profile(), "logistic") | {"target": {"balanced_error": 0.15}},
    ),
    "sweep, 900 logistic points": ("/v1/sweep", lambda: sweep(30, "logistic")),
    "high-imbalance": ("/v1/high-imbalance", lambda: {"dataset": isotropic()}),
    "multiclass, 3 classes": ("/v1/multiclass", lambda: classes(3)),
    "multiclass, 10 classes": ("/v1/multiclass", lambda: classes(10)),
    "benign classification, 200 points": (
        "/v1/benign-overfitting/classification",
        lambda: points(200, labelled=True),
    ),
    "benign regression, 200 points": (
        "/v1/benign-overfitting/regression",
        lambda: points(200, labelled=False),
    ),
}
