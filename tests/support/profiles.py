"""A made-up dataset, and ways to compare two profiles of it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from scipy import sparse

import tauwise

Profile = dict[str, Any]


def dataset(n: int, d: int, minority: int, classes: int = 2) -> tuple[NDArray[Any], NDArray[Any]]:
    rng = np.random.default_rng(0)
    y = np.zeros(n, int)
    y[: minority * (classes - 1)] = np.arange(1, classes).repeat(minority)
    rng.shuffle(y)
    centres = rng.standard_normal((classes, d)) * 1.5 / d**0.5
    return (rng.standard_normal((n, d)) + centres[y]) * np.linspace(0.5, 3, d), y


def documents(n: int, d: int, minority: int, classes: int = 2) -> tuple[Any, NDArray[Any]]:
    """Sparse rows of about unit length. The words follow Zipf's law, and lean toward a class."""
    rng, words = np.random.default_rng(0), 40
    y = dataset(n, 1, minority, classes)[1]
    used = (d ** rng.random((n, words))).astype(int) - 1
    used = np.where(rng.random((n, words)) < 0.3, used - used % classes + y[:, None], used) % d
    weights = np.log(2 + used) / np.linalg.norm(np.log(2 + used), axis=1, keepdims=True)
    starts = np.arange(n + 1) * words
    return sparse.csr_array((weights.ravel(), used.ravel(), starts), shape=(n, d)), y


def assert_same(
    profile: Profile, expected: Profile, rtol: float = 1e-8, but: Collection[str] = ()
) -> None:
    assert profile.keys() == expected.keys()
    for key in expected.keys() - set(but):
        if key in ("kind", "labels"):
            assert profile[key] == expected[key]
        else:
            # What may pass through 0 is judged against the scores' spread, or its largest value.
            shape, signed = key.startswith(("skewness", "kurtosis")), np.min(expected[key]) < 0
            atol = rtol * (1 if shape else np.abs(expected[key]).max() * signed)
            np.testing.assert_allclose(profile[key], expected[key], rtol, atol, err_msg=key)


def threshold_gap(profile: Profile, expected: Profile, C: float) -> float:
    """Between the two thresholds for a logistic model, in units of its scores' spread."""
    pytest.importorskip("tauwise_solver")
    service, learner = tauwise.InProcess(), {"kind": "logistic", "C": C}
    answers: list[Any] = [service.recommend(p, learner) for p in (profile, expected)]
    ours, theirs = answers
    gap = ours["recommended"]["threshold"]["value"] - theirs["recommended"]["threshold"]["value"]
    return float(abs(gap) / theirs["scores"]["majority"]["std"])
