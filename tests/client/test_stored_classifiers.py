"""A `RebalancedClassifier` pickled by 0.1 opens whole, and predicts as it did.

The files in stored/ were written by that release, with scikit-learn 1.9, and are never rewritten.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.support.samples import two_classes

STORED = Path(__file__).with_name("stored")
ANSWERS = json.loads((STORED / "answers.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def stored(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ANSWERS["models"])
@pytest.mark.parametrize("stored_again", [False, True])
def test_it_predicts_the_same(name, stored_again):
    model, X, expected = stored(name), np.array(ANSWERS["X"]), ANSWERS["models"][name]
    if stored_again:
        model = pickle.loads(pickle.dumps(model))
    assert model.predict(X).tolist() == expected["predict"]
    np.testing.assert_allclose(model.predict_proba(X), expected["predict_proba"], rtol=1e-9)
    scores = model.decision_function(X)
    finite = np.isfinite(expected["decision_function"])
    np.testing.assert_allclose(scores[finite], np.array(expected["decision_function"])[finite])
    assert np.isfinite(scores).all()
    np.testing.assert_allclose(np.squeeze(X @ model.coef_.T + model.intercept_), scores)


@pytest.mark.parametrize("name", ANSWERS["models"])
def test_it_keeps_its_attributes(name):
    model = stored(name)
    assert model.profile_["version"] == 1
    assert model.forecast_["recommended"]
    assert model.minority_class_ in model.classes_
    assert model.get_params(deep=False)["pos_label"] is None


@pytest.mark.parametrize("name", ["minority_last", "minority_first"])
def test_it_can_be_fitted_again(name):
    X, y = two_classes(200, 40, seed=0, d=6)
    for model in (stored(name), clone(stored(name))):
        assert model.set_params(url=None).fit(X, y).score(X, y) > 0.85


@pytest.mark.filterwarnings("error::UserWarning:sklearn.utils.validation")
def test_one_fitted_to_a_frame_still_knows_its_columns():
    model, frame = stored("from_a_frame"), pd.DataFrame(ANSWERS["X"], columns=[*"abcdef"])
    assert model.predict(frame).tolist() == ANSWERS["models"]["minority_last"]["predict"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[[*"fedcba"]])


def test_one_that_was_never_fitted_opens():
    model = stored("not_fitted")
    assert (model.estimator.C, model.pos_label, hasattr(model, "estimator_")) == (0.3, None, False)
