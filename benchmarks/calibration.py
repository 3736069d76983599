"""Test Brier score, times 100, of the recalibrated model beside CalibratedClassifierCV's.

C is 30 or 1000 over the features' summed variance, at random. The test rows are weighted to the
prevalence in training, which is the one that the rivals calibrate to. `ensemble` is the rival's
default, which averages five models; `single` calibrates one model on cross-validated scores.
`tauwise` calibrates from the profile, and `from the model` from a summary of the fitted model.
"""

import argparse

import numpy as np
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV

import tauwise
from benchmarks.corpus import Features, Labels, draw
from benchmarks.paired import Figures, estimator_of, profile_of, run, timed
from tauwise_solver.questions.calibration import calibration
from tauwise_solver.study import Learner, Objective, Study


def trial(X: Features, y: Labels, options: argparse.Namespace, rng: np.random.Generator) -> Figures:
    X, y, X_test, y_test = draw(X, y, options.minority, options.majority, rng)
    learner = Learner(options.learner, rng.choice([30, 1000]) / X.var(0).sum())
    weights = (np.bincount(y) / np.bincount(y_test))[y_test]

    def brier(probabilities: Features) -> float:
        return float(100 * np.average((probabilities - y_test) ** 2, weights=weights))

    times: Figures = {}
    with timed(times, "tauwise ms"):
        model = estimator_of(learner).fit(X, y)
        answer = calibration(Study(profile_of(X, y), learner, Objective()))
    own = tauwise.InProcess().calibration(tauwise.summarize(X, y, model=model))["recalibration"]
    with timed(times, "ensemble ms"):
        ensemble = CalibratedClassifierCV(estimator_of(learner)).fit(X, y)
    single = CalibratedClassifierCV(estimator_of(learner), ensemble=False).fit(X, y)
    scores, line = model.decision_function(X_test), answer.recalibration
    return {
        "as trained": brier(expit(scores)),
        "tauwise": brier(expit(line.slope * scores + line.offset)),
        "its forecast": 100 * answer.recalibrated.mse,
        "from the model": brier(expit(own["slope"] * scores + own["offset"])),
        "ensemble": brier(ensemble.predict_proba(X_test)[:, 1]),
        "single": brier(single.predict_proba(X_test)[:, 1]),
    } | times


if __name__ == "__main__":
    run(trial, __doc__, "tauwise", ["ensemble", "single"])
