"""Parquet that is too large to hold is read in batches, and gives what the whole table would."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression  # noqa: F401

import tauwise
from tests.support.tables import advice_on, command

RNG = np.random.default_rng(0)
Y = np.repeat(["usual", "rare"], [2850, 150])
X = RNG.normal(size=(3000, 12)) + 0.4 * (Y == "rare")[:, None] + 20
FRAME = pd.DataFrame({"id": range(3000), "first": X[:, 0], "rest": list(X[:, 1:]), "y": Y})


@pytest.fixture(autouse=True)
def little_room(monkeypatch):
    monkeypatch.setattr("tauwise.tables.streaming.MOST_VALUES_HELD", 20_000)
    monkeypatch.setattr("tauwise.tables.streaming._VALUES_SAMPLED", 3000)
    monkeypatch.setattr("tauwise.tables.streaming.BATCH_VALUES", 7000)


@pytest.fixture
def folder(tmp_path):
    """As Spark writes it, with the label in the names of the folders."""
    FRAME.to_parquet(tmp_path / "table", partition_cols=["y"], index=False)
    (tmp_path / "table" / "_SUCCESS").touch()
    return tmp_path / "table"


@pytest.mark.parametrize("standardize", [False, True])
def test_a_file_and_a_folder_give_the_profile_of_all_their_rows(tmp_path, folder, standardize):
    unlabelled = FRAME[:7].assign(y=None, id=range(3000, 3007))
    pd.concat([FRAME, unlabelled]).to_parquet(tmp_path / "file", index=False)
    expected = tauwise.summarize(X / X.std(axis=0) if standardize else X, Y)
    for path in (folder, tmp_path / "file"):
        result = command("summarize", path, *["--standardize"] * standardize)
        profile = json.loads(result.stdout)
        for name in ("n_minority", "n_majority", "d", "separation", "trace"):
            assert profile[name] == pytest.approx(expected[name])
    assert "no label: 7 rows" in result.stderr


def test_advice_from_the_stream_holds_for_a_fit_to_all_the_rows(folder):
    advice = advice_on(folder, "--linear")
    assert (advice["dataset"]["n_minority"], advice["dataset"]["n_majority"]) == (150, 2850)
    assert "no model was fitted" in advice["notes"][-1]
    scores = -eval(advice["model"]["estimator"]).fit(X, Y).decision_function(X)
    flagged = scores > advice["recommended"]["threshold"]["value"]
    error = pd.Series(flagged != (Y == "rare")).groupby(Y).mean().mean()
    low, high = advice["recommended"]["threshold"]["errors"]["interval"]["balanced"]
    assert low - 0.02 < error < high


def test_a_model_to_save_is_fitted_to_a_sample_and_the_advice_says_so(folder, tmp_path):
    advice = advice_on(folder, "--save", str(tmp_path / "model"))
    rows = advice["dataset"]["n_minority"] + advice["dataset"]["n_majority"]
    assert f"trained on {rows:,} of its rows" in advice["notes"][-1]
    predicted = joblib.load(tmp_path / "model").predict(FRAME)
    assert pd.Series(predicted != Y).groupby(Y).mean().mean() < 0.3


def test_a_fault_that_the_sample_missed_is_named(tmp_path):
    FRAME.assign(first=np.where(FRAME.id == 1234, np.inf, X[:, 0])).to_parquet(tmp_path / "file")
    assert "infinite" in command("summarize", tmp_path / "file").stderr


def test_a_gap_among_whole_labels_loses_no_class_from_the_sample(tmp_path):
    """pandas gives 1.0 for 1 in a batch that has a gap, and that batch has no rare row."""
    labels = pd.array([None, *(Y[1:] == "rare").astype(int)], "Int64")
    FRAME.assign(y=labels).to_parquet(tmp_path / "file")
    assert advice_on(tmp_path / "file")["dataset"]["n_minority"] > 40
