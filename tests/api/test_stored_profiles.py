"""Saved profiles are stored data: every later release must answer for them.

The files were written by `summarize` at the version in their names. Never write them again.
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


def test_a_version_2_profile_is_answered(client):
    """Of log-normal features. On new rows, the real fit's best cut is −2.64, and errs 19.9%."""
    body = {"dataset": stored("profile_v2"), "learner": {"kind": "logistic", "C": 1}}
    threshold = client.post("/v1/recommend", json=body).json()["recommended"]["threshold"]
    assert threshold["errors"]["balanced"] == pytest.approx(0.199, abs=0.02)
    assert threshold["value"] == pytest.approx(-2.64, abs=0.2)


def test_a_version_1_summary_of_scores_is_answered(client):
    """Of unit Gaussians, the minority's at −2 and the majority's at 0."""
    answer = client.post("/v1/recommend", json={"dataset": stored("scores_v1")}).json()
    threshold = answer["recommended"]["threshold"]
    assert threshold["errors"]["balanced"] == pytest.approx(0.159, abs=0.03)
    assert (threshold["value"], threshold["above"]) == (pytest.approx(-1, abs=0.2), "majority")


def test_a_version_2_multiclass_profile_is_answered(client):
    body = {"profile": stored("multiclass_profile_v2"), "C": 0.1}
    answer = client.post("/v1/multiclass", json=body).json()
    assert answer["recommended"]["errors"]["balanced"] == pytest.approx(0.204, abs=0.02)


def test_a_version_1_summary_of_many_classes_is_answered(client):
    """Of 22 classes, with groups and weights."""
    answer = client.post("/v1/multiclass", json={"profile": stored("multiclass_scores_v1")}).json()
    assert len(answer["recommended"]["shifts"]) == 22
    assert answer["recommended"]["errors"]["balanced"] == pytest.approx(0.362, abs=0.04)
