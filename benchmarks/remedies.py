"""The test balanced error that each usual remedy for imbalance ends with, in points.

On tables the rivals get standardised columns, and tauwise gets them as they are.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
    cross_val_predict,
)
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.adapter import row_splits
from benchmarks.corpus import Features, Labels
from benchmarks.paired import Figures, timed
from benchmarks.rivals import ClassScores, platt_threshold
from tauwise.sklearn import RebalancedClassifier

OURS = "RebalancedClassifier()"


def logit_adjustment(X: Features, y: Labels) -> Any:
    return _cut_at(LogisticRegression().fit(X, y), np.log(y.mean() / (1 - y.mean())))


def grid_search_and_platt(X: Features, y: Labels) -> Any:
    grid = {"C": np.logspace(-3, 2, 6), "class_weight": [None, "balanced"]}
    best = GridSearchCV(LogisticRegression(), grid, scoring="roc_auc").fit(X, y).best_estimator_
    scores = cross_val_predict(best, X, y, method="decision_function")
    return _cut_at(best, platt_threshold(ClassScores.of(scores, y)))


def _cut_at(fitted: Any, threshold: float) -> Any:
    return FixedThresholdClassifier(
        FrozenEstimator(fitted), threshold=threshold, response_method="decision_function"
    )


REMEDIES: dict[str, Callable[[Features, Labels], Any]] = {
    "none": lambda X, y: LogisticRegression().fit(X, y),
    "balanced weights": lambda X, y: LogisticRegression(class_weight="balanced").fit(X, y),
    "logit adjustment": logit_adjustment,
    "tuned threshold": lambda X, y: TunedThresholdClassifierCV(LogisticRegression()).fit(X, y),
    "grid search and Platt": grid_search_and_platt,
    "linear": lambda X, y: RebalancedClassifier("linear").fit(X, y),
    OURS: lambda X, y: RebalancedClassifier().fit(X, y),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as benchmarks/corpus.py describes it")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    trials: dict[tuple[str, str], list[Figures]] = defaultdict(list)
    splits = row_splits(options.folder, options.draws, np.random.default_rng(options.seed))
    with threadpool_limits(1):
        for kind, _, split in splits:
            scaler = StandardScaler().fit(split.X)
            for name, remedy in REMEDIES.items():
                prepare = (
                    scaler.transform
                    if kind == "tables" and name not in (OURS, "linear")
                    else np.asarray
                )
                figures: Figures = {}
                with timed(figures, "ms"):
                    model = remedy(prepare(split.X), split.y)
                right = balanced_accuracy_score(split.y_test, model.predict(prepare(split.X_test)))
                trials[kind, name].append(figures | {"error": 100 * (1 - right)})

    for (kind, name), found in trials.items():
        errors = np.array([figures["error"] for figures in found])
        gaps = errors - [figures["error"] for figures in trials[kind, OURS]]
        print(
            f"{kind:11}{name:24}{errors.mean():6.2f}   over ours by {gaps.mean():+.2f} ± "
            f"{gaps.std() / len(gaps) ** 0.5:.2f}   {np.median([f['ms'] for f in found]):.0f} ms"
        )


if __name__ == "__main__":
    main()
