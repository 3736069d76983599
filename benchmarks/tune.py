"""Test balanced error, in points, and CPU of tune beside a cross-validated search.

The rival is GridSearchCV on AUC over seven values of C, then TunedThresholdClassifierCV, each with
five folds. tauwise's time includes summarising and the one fit that both methods need.
"""

import argparse

import numpy as np
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV

from benchmarks.corpus import Features, Labels, draw
from benchmarks.paired import Figures, balanced_error, estimator_of, profile_of, run, timed
from tauwise_solver.questions.tune import tune
from tauwise_solver.study import Learner, Objective, Study


def trial(X: Features, y: Labels, options: argparse.Namespace, rng: np.random.Generator) -> Figures:
    X, y, X_test, y_test = draw(X, y, options.minority, options.majority, rng)
    times: Figures = {}
    with timed(times, "tauwise ms"):
        advice = tune(Study(profile_of(X, y), Learner(options.learner), Objective()))
        assert advice.learner is not None
        model = estimator_of(advice.learner).fit(X, y)
    threshold = advice.recommended.threshold

    with timed(times, "search ms"):
        candidates = [Learner(options.learner, C / X.var(0).sum()) for C in np.logspace(-2, 4, 7)]
        estimators = [estimator_of(learner) for learner in candidates]
        name = "alpha" if options.learner == "square" else "C"
        grid = {name: [getattr(estimator, name) for estimator in estimators]}
        search = GridSearchCV(estimators[0], grid, scoring="roc_auc", refit=False).fit(X, y)
        rival = TunedThresholdClassifierCV(estimators[search.best_index_]).fit(X, y)
    return {
        "tauwise": balanced_error(model.decision_function(X_test) > threshold.value, y_test),
        "its forecast": 100 * threshold.errors.balanced,
        "search": balanced_error(rival.predict(X_test), y_test),
    } | times


if __name__ == "__main__":
    run(trial, __doc__, "tauwise", ["search"])
