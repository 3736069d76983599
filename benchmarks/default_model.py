"""The default model beside the linear one and, with --rivals, beside CatBoost, a forest and an SVM.

Figures are test balanced errors in points. Each rival is trained with weights where it takes them,
and cut at the prior by a Platt fit to its five-fold scores; the SVM gets standardised columns. The
bias is the forecast less the test error.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.corpus import draw, load_folder, load_tables
from benchmarks.paired import Figures, timed
from benchmarks.rivals import ClassScores, platt_threshold
from tauwise.sklearn import RebalancedClassifier
from tests.support.classes import long_tailed

Split = tuple[Any, ...]
"""The training rows and their labels, then the test rows and theirs."""
_MOST_FOR_TRAINING, _MOST_FOR_TESTING = 0.6, 4000


def _catboost() -> Any:
    from catboost import CatBoostClassifier

    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return CatBoostClassifier(200, 0.04, 4, auto_class_weights="SqrtBalanced", **quiet)


RIVALS: dict[str, Callable[[], Any]] = {
    "CatBoost": _catboost,
    "forest": lambda: RandomForestClassifier(min_samples_leaf=3, random_state=0),
    "SVC": lambda: make_pipeline(StandardScaler(), SVC()),
}


def splits(folder: Path, family: str, draws: int, seed: int) -> Iterator[tuple[str, Split]]:
    """Odd draws have 50 minority rows, or 2,000 rows in all; even ones 15, or 600."""
    loaders = {"wide": folder, "tabular": folder / "tabular", "tails": folder / "many"}
    kind, _, size = family.partition("-")
    for name, (X, y) in (
        load_folder(loaders[kind]) if kind in loaders else load_tables(folder)
    ).items():
        for turn in range(draws):
            rng = np.random.default_rng([seed, turn])
            if kind == "tails":
                yield name, long_tailed(X, np.unique(y, return_inverse=True)[1], seed + turn)
            elif size:
                rows = min((600, 2000)[turn % 2], int(_MOST_FOR_TRAINING * len(y)))
                old, new = train_test_split(
                    np.arange(len(y)), train_size=rows, stratify=y, random_state=seed + turn
                )
                yield name, (X[old], y[old], X[new], y[new])
            else:
                majority, minority = (_MOST_FOR_TRAINING * np.bincount(y)).astype(int)
                yield name, draw(X, y, min(minority, (15, 50)[turn % 2]), min(majority, 400), rng)


def trial(split: Split, rivals: bool) -> Figures:
    X, y, X_test, y_test = split
    if len(y_test) > _MOST_FOR_TESTING:  # with every row of a rare class
        kept = pd.Series(y_test).sample(frac=1, random_state=0)
        rows = kept.groupby(kept).head(_MOST_FOR_TESTING // len(np.unique(y))).index
        X_test, y_test = X_test[rows], y_test[rows]
    figures: Figures = {}
    for name, estimator in (("linear", "linear"), ("default", None)):
        with timed(figures, f"{name} ms"):
            model = RebalancedClassifier(estimator).fit(X, y)
        figures[name] = 100 * (1 - balanced_accuracy_score(y_test, model.predict(X_test)))
    told, low, high = (100 * end for end in model.forecast_.expected.balanced_error.values())
    figures |= {"bias": told - figures["default"], "covered": low <= figures["default"] <= high}
    for name, make in RIVALS.items() if rivals else ():
        method = "decision_function" if name == "SVC" else "predict_proba"
        with timed(figures, f"{name} ms"):
            folds = StratifiedKFold(5, shuffle=True, random_state=0)
            held_out = _logits(cross_val_predict(make(), X, y, cv=folds, method=method))
            model, threshold = make().fit(X, y), platt_threshold(ClassScores.of(held_out, y))
        flagged = _logits(getattr(model, method)(X_test)) > threshold
        figures[name] = 100 * (1 - balanced_accuracy_score(y_test, flagged))
    return figures


def _logits(scores: Any) -> Any:
    return scores if scores.ndim == 1 else np.diff(np.log(scores + 0.005))[:, 0]


def main() -> None:
    families = ["wide", "tabular", "tables", "tabular-large", "tables-large", "tails"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as benchmarks/corpus.py describes it")
    parser.add_argument("families", nargs="+", choices=families)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rivals", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for family in options.families:
        with threadpool_limits(1):
            trials = pd.DataFrame(
                {"dataset": name} | trial(split, options.rivals)
                for name, split in splits(options.folder, family, options.draws, options.seed)
            )
        means = trials.groupby("dataset", sort=False).mean()
        means.loc["mean"] = means.mean()
        print(family, means.round(2).to_string(), sep="\n")
        print(
            "bias of the smaller and larger draws:",
            *(trials.bias[k::2].mean().round(2) for k in (0, 1)),
        )
        for name in trials.columns.intersection(["linear", *RIVALS]):
            gaps = (trials.default - trials[name]).groupby(trials.dataset)
            error = np.linalg.norm(gaps.sem()) / gaps.ngroups
            print(f"default − {name}: {gaps.mean().mean():+.2f} ± {error:.2f}", flush=True)


if __name__ == "__main__":
    main()
