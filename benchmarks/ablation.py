"""What each of the library's constants earns, on datasets that had no part in choosing it.

    python -m benchmarks.ablation FOLDER [--draws 10] [--only NAME ...]

Each constant is switched off in turn, for the estimators that it bears on. The figures are what
that adds, in points, to the test balanced error, to the forecast's gap and to its bias, and the
CPU time as a ratio. A constant that guards against a fault, such as copied rows, has tests instead.
"""

import argparse
import warnings
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.adapter import SET_UPS
from benchmarks.corpus import RESERVED_TABLES, Datasets, draw, load_families, load_tables
from benchmarks.paired import Figures, balanced_error, timed
from tauwise.constants import CONSTANTS
from tauwise.sklearn import RebalancedClassifier

ESTIMATORS = {"default": None, "linear": "linear"} | SET_UPS
ESTIMATORS["hinge"] = make_pipeline(StandardScaler(), SVC(kernel="linear", class_weight="balanced"))
UNCONVERGED = "SGDClassifier()", "L1", "stopped at 15 steps"
SWITCHED_OFF: dict[str, tuple[Any, tuple[str, ...]]] = {
    "same_unit": (inf, ("linear",)),
    "caution": (0, ("linear",)),
    "few_rows": (0, ("linear", "LogisticRegression()")),
    "few_groups": (0, ("LinearSVC()",)),
    "related_minimum": (1, ("LogisticRegression()", "hinge")),
    "outstanding_column": (inf, UNCONVERGED),
    "lasso_agreement": (0, ("L1",)),
    "ramps": (1, ("default",)),
    "head_C": (((2.5,), (25.0,)), ("default",)),
    "adaptive_rows": (0, ("default",)),
    "leaf_rows": (1, ("default",)),
    "evidence_temperature": (inf, ("default",)),
    "linear_prior": (1, ("default",)),
}
_MOST_TEST_ROWS = 2000


def trials(datasets: Datasets, estimator: str, draws: int) -> Iterator[Figures]:
    """Odd draws have 50 minority rows and even ones 15, with up to 400 others."""
    for number, (X_all, y_all) in enumerate(datasets.values()):
        majority, minority = (0.6 * np.bincount(y_all)).astype(int)
        for turn in range(draws):
            rng, figures = np.random.default_rng([number, turn]), Figures()
            sizes = min(minority, (15, 50)[turn % 2]), min(majority, 400)
            X, y, X_test, y_test = draw(X_all, y_all, *sizes, rng)
            tested = rng.permutation(len(y_test))[:_MOST_TEST_ROWS]
            with timed(figures, "CPU"):
                model = RebalancedClassifier(ESTIMATORS[estimator]).fit(X, y)
            error = balanced_error(model.predict(X_test[tested]), y_test[tested])
            bias = 100 * model.forecast_.expected.balanced_error.value - error
            yield figures | {"error": error, "gap": abs(bias), "bias": bias}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as benchmarks/corpus.py describes it")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=SWITCHED_OFF, default=SWITCHED_OFF)
    options = parser.parse_args()
    datasets = load_families(options.folder)["reserved"]
    datasets |= load_tables(options.folder, RESERVED_TABLES)
    usual: dict[str, list[Figures]] = {}
    for name in options.only:
        off, estimators = SWITCHED_OFF[name]
        for each in set(estimators) - set(usual):
            usual[each] = list(trials(datasets, each, options.draws))
        before = pd.DataFrame(trial for each in estimators for trial in usual[each])
        with patch.dict(vars(CONSTANTS), {name: off}):
            after = pd.DataFrame(t for e in estimators for t in trials(datasets, e, options.draws))
        added = (after - before).drop(columns="CPU")
        figures = (f"{key} {each.mean():+.2f} ± {each.sem():.2f}" for key, each in added.items())
        ratio = after.CPU.median() / before.CPU.median()
        print(
            f"{name:22}", *figures, f"from {before.bias.mean():+.2f}, CPU {ratio:.2f}", flush=True
        )


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
