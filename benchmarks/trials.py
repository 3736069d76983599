"""Real fits on draws from real datasets, kept so that the estimator can be judged again cheaply."""

import argparse
import pickle
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import tauwise
from benchmarks.corpus import Features, Labels, draw, load_families
from benchmarks.paired import Figures, estimator_of
from benchmarks.rivals import cross_validated, platt_threshold
from tauwise.sklearn import linear_estimator
from tauwise_solver.answers.recommendation import Bounds, Threshold
from tauwise_solver.ask import QUESTIONS
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, PerClass
from tests.support.held_out import ClassScores

Json = dict[str, Any]

# C is in units of 1/v, where v is the summed variance of the training columns.
LEARNERS = {
    "usual": [Learner("logistic", 30), Learner("logistic", 1000), Learner("hinge", 100)],
    "others": [Learner("max_margin"), Learner("squared_hinge", 10), Learner("square", 1)],
    "weighted": [
        Learner("logistic", 30, class_weight="balanced"),
        Learner("hinge", 3, class_weight="balanced"),
        Learner("square", 1, class_weight="balanced"),
    ],
}
BOUNDS: dict[str, Json] = {
    "recall": {"kind": "recall", "at_least": 0.9},
    "false positives": {"kind": "false_positive_rate", "at_most": 0.02},
    "precision": {"kind": "precision", "at_least": 0.3},
}
CONFIDENCE = 0.9
SUMMARIES = "model", "profile"
# On narrower data an unweighted hinge mostly collapses, and libsvm takes minutes to find that out.
_LEAST_COLUMNS_FOR_SVC = 60
_MOST_TEST_ROWS = 3000


@dataclass
class Trial:
    family: str
    dataset: str
    summaries: dict[str, Any]
    learner: Learner
    test: ClassScores
    best: float
    """The best threshold in hindsight."""
    five_fold: ClassScores
    platt: float

    @property
    def prevalence(self) -> float:
        return float(self.summaries["model"]["prevalence"])

    def threshold(self, summary: str, objective: Json | None = None) -> Threshold | None:
        """None if the learner has no fit on the profile."""
        sent = (objective or {}) | {"positive": "minority", "confidence": CONFIDENCE}
        body = {
            "dataset": self.summaries[summary],
            "learner": asdict(self.learner),
            "objective": sent,
        }
        question = QUESTIONS["recommend"]
        try:
            threshold: Threshold = question.solve(
                question.parse(to_json(body))
            ).recommended.threshold
        except Refusal:
            return None
        return threshold

    def outcome(self, threshold: Threshold) -> tuple[float, float]:
        """The test errors of the two classes."""
        if threshold.value is None:
            return (1.0, 0.0) if threshold.always == "majority" else (0.0, 1.0)
        return self.test.errors(threshold.value)

    def intervals(self, threshold: Threshold) -> dict[str, tuple[float, Bounds | None]]:
        """Each true value, beside the interval that should hold it."""
        (missed, flagged), interval = self.outcome(threshold), threshold.errors.interval
        assert interval
        found = self.prevalence * (1 - missed)
        flag_rate = found + (1 - self.prevalence) * flagged
        return {
            "minority": (missed, interval.minority),
            "majority": (flagged, interval.majority),
            "balanced": ((missed + flagged) / 2, interval.balanced),
            "precision": (found / max(flag_rate, 1e-300), interval.precision),
            "flag rate": (flag_rate, interval.flag_rate),
            "threshold": (self.best, threshold.interval),
        }

    def figures(self, forecast: tuple[float, float], errors: tuple[float, float]) -> Figures:
        """In points."""
        return {
            "regret": 50 * (sum(errors) - sum(self.test.errors(self.best))),
            "gap": 50 * (abs(forecast[0] - errors[0]) + abs(forecast[1] - errors[1])),
        }


def trials_of(description: str | None, minority: list[int]) -> list[Trial]:
    """Those that the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="of datasets, as benchmarks.corpus describes")
    parser.add_argument("--families", nargs="+", help="of datasets; by default all")
    parser.add_argument("--draws", type=int, default=20, help="of each dataset and size")
    parser.add_argument("--minority", type=int, nargs="+", default=minority, help="training rows")
    parser.add_argument("--majority", type=int, default=500, help="training rows, at most")
    parser.add_argument("--learners", choices=LEARNERS, default="usual")
    parser.add_argument("--default-tol", action="store_true", help="let the optimisers stop early")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a file for the fits, which is read if it exists")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        return list(pickle.loads(options.keep.read_bytes()))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        trials = [
            trial
            for family, datasets in load_families(options.folder).items()
            if family in (options.families or [family])
            for name, (X, y) in datasets.items()
            for trial in _trials(family, name, X, y, options)
        ]
    if options.keep:
        options.keep.write_bytes(pickle.dumps(trials))
    return trials


def _trials(
    family: str, name: str, X: Features, y: Labels, options: argparse.Namespace
) -> Iterator[Trial]:
    """The learners take turns, so that no two trials share a draw's luck."""
    rng = np.random.default_rng([options.seed, zlib.crc32(name.encode())])
    learners = [
        learner
        for learner in LEARNERS[options.learners]
        if X.shape[1] >= _LEAST_COLUMNS_FOR_SVC or learner.kind not in ("hinge", "max_margin")
    ]
    majority = min(options.majority, int(np.sum(y == 0)) // 2)
    for number in range(options.draws):
        for minority in options.minority:
            rows = draw(X, y, min(minority, majority - 1, int(y.sum()) // 2), majority, rng)
            usual = learners[number % len(learners)]
            learner = replace(usual, C=usual.C and usual.C / rows[0].var(axis=0).sum())
            yield _trial(family, name, rows, learner, options.default_tol)


def _trial(
    family: str,
    name: str,
    rows: tuple[Features, Labels, Features, Labels],
    learner: Learner,
    default_tol: bool,
) -> Trial:
    X, y, X_test, y_test = rows
    weights = learner.class_weight
    if weights == "balanced":
        weights = PerClass(0.5 / y.mean(), 0.5 / (1 - y.mean()))
    estimator = estimator_of(replace(learner, class_weight=weights))
    if not default_tol:
        by_label = None if weights == PerClass(1, 1) else {1: weights.minority, 0: weights.majority}
        estimator = linear_estimator(learner.kind, learner.C, by_label)
    five_fold, model = cross_validated(estimator, X, y), estimator.fit(X, y)
    test = ClassScores.of(X_test @ model.coef_.ravel() + model.intercept_, y_test)
    # Evenly, since a table may be sorted.
    test = ClassScores(*(scores[:: 1 + len(scores) // _MOST_TEST_ROWS] for scores in test))
    summaries = {"model": tauwise.summarize(X, y, model=model), "profile": tauwise.summarize(X, y)}
    best, platt = test.best_threshold(), platt_threshold(five_fold)
    return Trial(family, name, summaries, learner, test, best, five_fold, platt)
