"""Saved profiles are stored data: every later release must answer for them.

The files were written by `summarize` at version 1 of the formats. Never write them again.
"""

import json
from pathlib import Path

import pytest


def stored(name):
    return json.loads((Path(__file__).parent / "stored" / f"{name}.json").read_text())


def test_a_version_1_profile_is_answered(client):
    body = {"dataset": stored("profile_v1"), "learner": {"kind": "logistic", "C": 0.1}}
    threshold = client.post("/v1/recommend", json=body).json()["recommended"]["threshold"]
    # The estimator may improve, but not by so much that the file must have been misread.
    assert threshold["errors"]["balanced"] == pytest.approx(0.122, abs=0.02)
    assert threshold["value"] == pytest.approx(-1.88, abs=0.2)


def test_a_version_1_multiclass_profile_is_answered(client):
    body = {"profile": stored("multiclass_profile_v1"), "C": 0.1}
    answer = client.post("/v1/multiclass", json=body).json()
    assert answer["recommended"]["errors"]["balanced"] == pytest.approx(0.094, abs=0.02)
