"""The gap, in points, between the forecast and the test balanced error at four times the data.

The larger training set contains the smaller; its model is cut at the threshold that its own profile
gives. C is 30 or 1000 over the features' summed variance, at random. The rival fits a·n^(−b) to a
five-fold learning curve at five sizes, whose errors are those of Platt scaling cut at the prior.
A dataset with few majority rows trains on fewer, so that 150 are left to test on.
"""

import argparse
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from benchmarks.corpus import Features, Labels, draw
from benchmarks.paired import Figures, balanced_error, estimator_of, profile_of, run, timed
from tauwise_solver.questions.plan import PlanQuestion, Target, plan
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.study import Learner, Objective, Study

GROWTH = 4
SHARES = np.linspace(0.25, 1, 5)


def trial(X: Features, y: Labels, options: argparse.Namespace, rng: np.random.Generator) -> Figures:
    counts = options.minority, min(options.majority, (np.sum(y == 0) - 150) // GROWTH)
    X_large, y_large, X_test, y_test = draw(X, y, GROWTH * counts[0], GROWTH * counts[1], rng)
    X, y, _, _ = draw(X_large, y_large, *counts, rng)
    learner = Learner(options.learner, rng.choice([30, 1000]) / X.var(0).sum())

    times: Figures = {}
    with timed(times, "tauwise ms"):
        study = Study(profile_of(X, y), learner, Objective())
        curve = plan(PlanQuestion(study, Target("balanced_error", 1e-9))).curve
    with timed(times, "power law ms"):
        rival = power_law(X, y, learner)
    forecast, low, high = (
        100 * np.interp(np.log(len(y_large)), np.log(curve.n), np.array(column, dtype=float))
        for column in (curve.error, curve.low or curve.error, curve.high or curve.error)
    )

    cut = recommend(replace(study, dataset=profile_of(X_large, y_large))).recommended.threshold
    scores = estimator_of(learner).fit(X_large, y_large).decision_function(X_test)
    actual = balanced_error(scores > cut.value, y_test)
    return {
        "tauwise": abs(forecast - actual),
        "its bias": forecast - actual,
        "its coverage": float(low <= actual <= high),
        "power law": abs(rival - actual),
    } | times


def power_law(X: Features, y: Labels, learner: Learner) -> float:
    folds, errors = list(StratifiedKFold(5).split(X, y)), []
    for share in SHARES:
        scores = np.empty((len(y), 1))
        for training, held_out in folds:
            by_class = [training[y[training] == label] for label in (0, 1)]
            rows = np.concatenate([rows[: round(share * len(rows))] for rows in by_class])
            model = estimator_of(learner).fit(X[rows], y[rows])
            scores[held_out, 0] = model.decision_function(X[held_out])
        platt = LogisticRegression(C=np.inf).fit(scores, y).predict_proba(scores)[:, 1]
        # Half a missed minority row stands in for an error of 0, which has no logarithm.
        errors.append(max(balanced_error(platt > y.mean(), y), 25 / y.sum()))
    line = np.polynomial.Polynomial.fit(np.log(0.8 * SHARES), np.log(errors), 1)
    return min(float(np.exp(line(np.log(GROWTH)))), 50.0)


if __name__ == "__main__":
    run(trial, __doc__, "tauwise", ["power law"])
