"""Comparing two profiles of one dataset."""

from collections.abc import Collection
from typing import Any

import numpy as np

import tauwise

Profile = dict[str, Any]


def assert_same(
    profile: Profile, expected: Profile, rtol: float = 1e-8, but: Collection[str] = ()
) -> None:
    assert profile.keys() == expected.keys()
    for key in expected.keys() - set(but):
        if key in ("kind", "labels"):
            assert profile[key] == expected[key]
        else:
            # Some columns pass through 0, so each is judged against its own largest value.
            signed = np.min(expected[key]) < 0
            atol = rtol * np.abs(expected[key]).max() if signed else 0
            np.testing.assert_allclose(profile[key], expected[key], rtol, atol, err_msg=key)


def threshold_gap(profile: Profile, expected: Profile, C: float) -> float:
    """Between the two thresholds for a logistic model, in units of its scores' spread."""
    service, learner = tauwise.InProcess(), {"kind": "logistic", "C": C}
    ours, theirs = (service.recommend(p, learner) for p in (profile, expected))
    gap = ours["recommended"]["threshold"]["value"] - theirs["recommended"]["threshold"]["value"]
    return float(abs(gap) / theirs["scores"]["majority"]["std"])
