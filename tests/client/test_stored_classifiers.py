"""A `RebalancedClassifier` pickled by 0.1 or 0.2 opens whole, and predicts as it did.

The files in stored/ were written by those releases, with scikit-learn 1.9, and are never rewritten.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone

from tests.support.samples import two_classes

STORED = Path(__file__).with_name("stored")
ANSWERS = json.loads((STORED / "answers.json").read_text())
ANSWERS_OF_0_2 = json.loads((STORED / "0.2/answers.json").read_text())
IS_THEIR_SCIKIT_LEARN = sklearn.__version__.startswith("1.9.")

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def stored(name):
    if "forest" in name and not IS_THEIR_SCIKIT_LEARN:
        pytest.skip("scikit-learn's own trees open only in the version that wrote them")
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


@pytest.mark.parametrize("name", ANSWERS_OF_0_2)
@pytest.mark.parametrize("stored_again", [False, True])
def test_one_of_0_2_predicts_the_same(name, stored_again):
    model, expected = stored(f"0.2/{name}"), ANSWERS_OF_0_2[name]
    if stored_again:
        model = pickle.loads(pickle.dumps(model))
    X = pd.DataFrame(expected["X"], columns=[*"abcdef"])
    X = X if name == "frame" else X.to_numpy()
    assert model.predict(X).tolist() == expected["predict"]
    for method in ("predict_proba", "decision_function"):
        np.testing.assert_allclose(getattr(model, method)(X), expected[method], rtol=1e-9)
    if expected["linear"]:
        line = np.asarray(X) @ model.coef_.T + model.intercept_
        np.testing.assert_allclose(np.squeeze(line), expected["decision_function"], atol=1e-9)
    assert json.loads(json.dumps(model.forecast_))
    if IS_THEIR_SCIKIT_LEARN:  # a later one cannot print its own earlier LogisticRegression
        assert repr(model).startswith("RebalancedClassifier(")


@pytest.mark.parametrize("name", ["default", "in_process", "choice", "not_fitted"])
def test_one_of_0_2_can_be_fitted_again(name):
    X, y = two_classes(200, 40, seed=0, d=6)
    assert clone(stored(f"0.2/{name}")).fit(X, y).score(X, y) > 0.85
