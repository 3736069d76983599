"""`RebalancedClassifier` on real data, beside cross-validation. Errors are in points.

models        six everyday set-ups, against a Platt cut on five-fold scores
no-arguments  against GridSearchCV on AUC over six C and two weightings, then the Platt cut
groups        tested on other groups, against the Platt cut on StratifiedGroupKFold's scores
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.corpus import Features, Labels, draw, load_folder, load_tables
from benchmarks.paired import Figures, timed
from benchmarks.rivals import ClassScores, platt_threshold
from tauwise.sklearn import RebalancedClassifier

SET_UPS = {
    "LogisticRegression()": LogisticRegression(),
    "LinearSVC()": LinearSVC(random_state=0),
    "RidgeClassifier()": RidgeClassifier(),
    "SGDClassifier()": SGDClassifier(random_state=0),
    "L1": LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0),
    "stopped at 15 steps": LogisticRegression(max_iter=15),
}
# No class gives more than this share of its rows or groups to training.
_MOST_FOR_TRAINING = 0.6
_ROWS_OF_A_GROUP = 12


class Split(NamedTuple):
    X: Features
    y: Labels
    X_test: Features
    y_test: Labels
    groups: Labels | None = None


def models(split: Split) -> Iterator[tuple[str, Figures]]:
    for name, estimator in SET_UPS.items():
        yield name, _beside_platt(estimator, split)


def groups(split: Split) -> Iterator[tuple[str, Figures]]:
    for scaled_C in (30, 1000):
        estimator = LogisticRegression(C=scaled_C / split.X.var(axis=0).sum(), max_iter=1000)
        yield f"C·v = {scaled_C}", _beside_platt(estimator, split)


def no_arguments(split: Split) -> Iterator[tuple[str, Figures]]:
    times: Figures = {}
    with timed(times, "ms"):
        model = RebalancedClassifier("linear").fit(split.X, split.y, groups=split.groups)
    with timed(times, "rival ms"):
        grid = {"C": np.logspace(-3, 2, 6), "class_weight": [None, "balanced"]}
        search = GridSearchCV(LogisticRegression(), grid, scoring="roc_auc", cv=_folds(split))
        best = search.fit(split.X, split.y).best_estimator_
        cut = platt_threshold(_held_out(best, split))
    errors = _test_scores(model, split).errors(0)
    figures = {
        "error": 50 * sum(errors),
        "rival error": 50 * sum(_test_scores(best, split).errors(cut)),
    }
    yield "no arguments", figures | _honesty(model, errors) | times


def _beside_platt(estimator: Any, split: Split) -> Figures:
    fitted, times = clone(estimator).fit(split.X, split.y), Figures()
    with timed(times, "ms"):
        model = RebalancedClassifier(FrozenEstimator(fitted))
        model.fit(split.X, split.y, groups=split.groups)
    with timed(times, "rival ms"):
        held_out = _held_out(estimator, split)
        cut = platt_threshold(held_out)
    test = _test_scores(fitted, split)
    ours, rivals, best = (test.errors(t) for t in (model.threshold_, cut, test.best_threshold()))
    missed = np.subtract(held_out.errors(cut), rivals)
    return {
        "regret": 50 * (sum(ours) - sum(best)),
        "rival regret": 50 * (sum(rivals) - sum(best)),
        "rival gap": 100 * np.abs(missed).mean(),
        "rival bal. gap": 100 * abs(missed.mean()),
        **_honesty(model, ours),
        **times,
    }


def _honesty(model: RebalancedClassifier, errors: tuple[float, float]) -> Figures:
    forecast = model.forecast_["recommended"]["threshold"]["errors"]
    missed = np.subtract([forecast["minority"], forecast["majority"]], errors)
    low, high = forecast["interval"]["balanced"]
    return {
        "gap": 100 * np.abs(missed).mean(),
        "bal. gap": 100 * abs(missed.mean()),
        "coverage": 100.0 * (low <= sum(errors) / 2 <= high),
    }


def _test_scores(model: Any, split: Split) -> ClassScores:
    return ClassScores.of(model.decision_function(split.X_test), split.y_test)


def _folds(split: Split) -> list[Any]:
    splitter = StratifiedKFold(5) if split.groups is None else StratifiedGroupKFold(5)
    return list(splitter.split(split.X, split.y, split.groups))


def _held_out(estimator: Any, split: Split) -> ClassScores:
    X, y = split.X, split.y
    scores = cross_val_predict(estimator, X, y, cv=_folds(split), method="decision_function")
    return ClassScores.of(scores, y)


def row_splits(folder: Path, draws: int, rng: Any) -> Iterator[tuple[str, str, Split]]:
    """15 or 50 minority rows, in turn, and 400 of the majority."""
    for kind, datasets in (("embeddings", load_folder(folder)), ("tables", load_tables(folder))):
        for name, (X, y) in datasets.items():
            majority, minority = (_MOST_FOR_TRAINING * np.bincount(y)).astype(int)
            for turn in range(draws):
                counts = min(minority, (15, 50)[turn % 2]), min(majority, 400)
                X_train, y_train, X_test, y_test = draw(X, y, *counts, rng)
                order = rng.permutation(len(y_train))
                yield kind, name, Split(X_train[order], y_train[order], X_test, y_test)


def group_splits(folder: Path, draws: int, rng: Any) -> Iterator[tuple[str, str, Split]]:
    """Up to 20 minority groups and 80 of the majority, with at most half as many of the first."""
    for path in sorted((folder / "grouped").glob("*.npz")):
        with np.load(path) as arrays:
            X, y, of_row = arrays["X"] * float(arrays["scale"]), arrays["y"], arrays["groups"]
        common, rare = (np.unique(of_row[y == label]) for label in (0, 1))
        majority = min(80, int(_MOST_FOR_TRAINING * len(common)))
        for _ in range(draws):
            chosen = [*rng.permutation(rare)[: min(20, majority // 2)]]
            chosen += [*rng.permutation(common)[:majority]]
            rows = np.concatenate([np.flatnonzero(of_row == g)[:_ROWS_OF_A_GROUP] for g in chosen])
            test = ~np.isin(of_row, chosen)
            training = X[rows].astype(float), y[rows].astype(int)
            yield "grouped", path.stem, Split(*training, X[test], y[test], of_row[rows])


def _report(rows: dict[tuple[int, str], list[Figures]]) -> None:
    titles = sorted(next(iter(rows.values()))[0], key=lambda title: title.removeprefix("rival "))
    print(" " * 34, *(f"{title:>14}" for title in titles))
    for (_, name), trials in sorted(rows.items(), key=lambda item: item[0][0]):
        means = (np.mean([figures[title] for figures in trials]) for title in titles)
        print(f"{name:34.34}", *(f"{mean:14.2f}" for mean in means))
    for title in titles:
        if f"rival {title}" in titles:
            gaps = [figures[title] - figures[f"rival {title}"] for figures in rows[3, "all"]]
            print(
                f"{title} − rival's: {np.mean(gaps):+.2f} ± {np.std(gaps) / len(gaps) ** 0.5:.2f}"
            )


def main() -> None:
    protocols = {"models": models, "no-arguments": no_arguments, "groups": groups}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("protocol", choices=protocols)
    parser.add_argument("folder", type=Path, help="as benchmarks/corpus.py describes it")
    parser.add_argument("--grouped", action="store_true", help="use the grouped datasets")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    trial, rng = protocols[options.protocol], np.random.default_rng(options.seed)
    splits = group_splits if options.grouped or trial is groups else row_splits
    rows: dict[tuple[int, str], list[Figures]] = defaultdict(list)
    with threadpool_limits(1):
        for kind, dataset, split in splits(options.folder, options.draws, rng):
            if not rows:
                next(trial(split))  # thrown away, to pay for the imports
            for set_up, figures in trial(split):
                for key in enumerate([dataset, f"{kind}: {set_up}", kind, "all"]):
                    rows[key].append(figures)
    _report(rows)


if __name__ == "__main__":
    main()
