"""What 0.2's `advise --save` wrote still predicts. The files in stored/ are never rewritten."""

import json
from pathlib import Path

import joblib
import pandas as pd
import pytest

STORED = Path(__file__).with_name("stored")
PREDICTIONS = json.loads((STORED / "predictions.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("name", PREDICTIONS)
def test_it_predicts_the_same(name):
    model = joblib.load(STORED / f"{name}.joblib")
    assert model.predict(pd.read_csv(STORED / "table.csv")).tolist() == PREDICTIONS[name]
