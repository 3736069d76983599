"""Forecasts for later rows and for subgroups, and the search for wrong labels.

`time` trains on one stretch and tests on the next, beside the mean error over `TimeSeriesSplit`'s
folds for the same estimator without `time`. `independent` gives shuffled rows a time. `subgroups`
checks each interval on the rows that were not trained on. `labels` flips 3% of the labels.
`marks` asks a profile about made-up rows, in which yes/no columns mark part of the minority.
Errors, gaps and widths are in points, and the other figures in percent.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.model_selection import TimeSeriesSplit, train_test_split

import tauwise
from benchmarks.corpus import Features, Labels, load_folder, load_tables
from benchmarks.paired import balanced_error
from tauwise.sklearn import RebalancedClassifier, linear_estimator

Figures = dict[str, Any]
FLOOR = {"kind": "recall", "at_least": 0.8}


def made_up(kind: str, rng: np.random.Generator) -> tuple[Features, Labels]:
    """3,000 rows in order, of which the first 2,000 are to train on."""
    time, y = np.arange(3000) / 2000, 1 * (rng.random(3000) < 0.1)
    X = rng.normal(size=(3000, 10))
    if kind == "episodes":
        episode = (np.arange(3000) + rng.integers(50)) // 50
        y = 1 * (rng.random(61) < 0.25)[episode]
        return rng.normal(size=(61, 10))[episode] + 0.3 * X + 0.6 * y[:, None], y
    if kind == "wandering":
        slow = lfilter([0.2], [1, -0.98], rng.normal(size=(4000, 11)), axis=0)[1000:]
        y = 1 * (slow[:, 10] + 0.3 * rng.normal(size=3000) > 1)
        return slow[:, :10] + 0.3 * X + 0.6 * y[:, None], y
    signals = {
        "creeping": np.c_[[y + 0.6 * time] * 4],
        "fading": np.c_[[y * (1.3 - 0.55 * time)] * 4],
        "turning": 2.5 * y * np.array([np.cos(1.2 * time), np.sin(1.2 * time)]),
    }
    X[:, : len(signals[kind])] += signals[kind].T
    return X, y


def in_order(folder: Path) -> dict[str, tuple[Features, Labels]]:
    tables = folder / "tables"
    room = pd.concat(pd.read_csv(tables / f"occupancy_{part}.txt") for part in ("train", "later"))
    room = room.drop(columns="date")[::3]
    occupied = room.pop("Occupancy").to_numpy()
    flights = pd.read_csv(tables / "nyc_flights.csv", parse_dates=["sched_departure"])
    late, hour = 1 * (flights.pop("late") == "yes"), flights.pop("sched_departure").dt.hour
    flights = pd.get_dummies(flights.drop(columns="dest").assign(hour=hour)).astype(float)
    return {
        "occupancy": (room.to_numpy(), occupied),
        "occupancy, no light": (room.drop(columns="Light").to_numpy(), occupied),
        "flights": (flights.fillna(flights.median()).to_numpy(), late.to_numpy()),
    }


def time(folder: Path, model: Any, rng: np.random.Generator) -> Iterator[Figures]:
    splits = {}
    for name, (X, y) in in_order(folder).items():
        start, cut = rng.uniform(0, 0.1), rng.uniform(0.4, 0.8)
        edges = (len(y) * np.array([start, cut, cut + 0.2])).astype(int)
        splits[name] = np.split(X, edges)[1:3], np.split(y, edges)[1:3]
    for kind in ("episodes", "wandering", "creeping", "fading", "turning"):
        X, y = made_up(kind, rng)
        splits[kind] = np.split(X, [2000]), np.split(y, [2000])
    for name, ((X, X_next), (y, y_next)) in splits.items():
        if not 0 < y_next.mean() < 1:
            continue
        folds = [
            balanced_error(model.fit(X[past], y[past]).predict(X[later]), y[later])
            for past, later in TimeSeriesSplit().split(X)
            if min(np.bincount(y[past], minlength=2)) > 2 and np.ptp(y[later])
        ]
        plain = _judged(model.fit(X, y), X_next, y_next)
        timed = _judged(model.fit(X, y, time=np.arange(len(y))), X_next, y_next)
        yield {
            "data": name,
            **timed,
            "TimeSeriesSplit gap": abs(np.mean(folds) - plain["error"]),
        } | {f"{key} without": plain[key] for key in ("error", "gap", "covered")}


def independent(folder: Path, model: Any, rng: np.random.Generator) -> Iterator[Figures]:
    for X, y in (load_folder(folder) | load_folder(folder / "tabular")).values():
        minority = rng.choice([15, 50])
        ones, zeros = (rng.permutation(np.flatnonzero(y == label)) for label in (1, 0))
        train = rng.permutation(np.r_[ones[:minority], zeros[:400]])
        test = np.r_[ones[minority:][:1000], zeros[400:1400]]
        plain = _judged(model.fit(X[train], y[train]), X[test], y[test])
        timed = _judged(model.fit(X[train], y[train], time=np.arange(len(train))), X[test], y[test])
        yield {"data": f"{minority} minority rows"} | {
            f"added {key}": timed[key] - plain[key] for key in timed
        }


def subgroups(folder: Path, model: Any, rng: np.random.Generator) -> Iterator[Figures]:
    for name, (X, y) in load_tables(folder).items():
        if len(y) < 4000:
            continue
        column = X[:, rng.choice(np.flatnonzero(np.median(X, axis=0) < X.max(axis=0)))]
        by = column > np.median(column)
        train, test = train_test_split(
            np.arange(len(y)), train_size=1000, stratify=y, random_state=rng.integers(2**30)
        )
        told = model.fit(X[train], y[train]).report(by=by[train]).subgroups
        for value, subgroup in told.items():
            rows = test[by[test] == value]
            if y[rows].sum() < 30:  # too few to show the true errors
                continue
            flagged, truth = model.predict(X[rows]) == 1, y[rows] == 1
            got = {
                "recall": flagged[truth].mean(),
                "false_positive_rate": flagged[~truth].mean(),
                "precision": truth[flagged].mean(),
                "balanced_error": balanced_error(flagged, y[rows]) / 100,
            }
            yield {"data": name} | {
                key: 100 * (subgroup[key]["low"] <= rate <= subgroup[key]["high"])
                for key, rate in got.items()
                if subgroup[key]["value"] is not None and not np.isnan(rate)
            }


def labels(folder: Path, model: Any, rng: np.random.Generator) -> Iterator[Figures]:
    model.set_params(objective=FLOOR | {"at_least": 0.9}, pos_label=1)
    truth = 1 * (rng.random(3000) < 0.07)
    gaussian = {"gaussian": (rng.normal(size=(3000, 10)) + truth[:, None], truth)}
    for name, (X, y) in (gaussian | load_tables(folder)).items():
        rows = rng.permutation(len(y))[:3000]
        X, y, wrong = X[rows], y[rows], rng.random(len(rows)) < 0.03
        figures: Figures = {"data": name}
        for kind, given in (("clean", y), ("flipped", y ^ wrong)):
            report = model.fit(X, given).report()
            figures[f"{kind}: false positives"] = 100 * model.predict(X[y == 0]).mean()
            figures[f"{kind}: warned"] = 100 * any(
                each.code == "doubtful_labels" for each in report.warnings
            )
        yield figures | {"flipped among first 20": 100 * wrong[report.suspect_rows[:20]].mean()}


def marks(_: Path, __: Any, rng: np.random.Generator) -> Iterator[Figures]:
    def rows(y: Labels, share: float) -> Features:
        marked = np.eye(4)[rng.integers(4, size=len(y))] * (rng.random(len(y)) < share * y)[:, None]
        return np.hstack([marked, rng.normal(size=(len(y), 5)) + 0.3 * y[:, None]])

    y, y_new = np.repeat([1, 0], [60, 600]), np.repeat([1, 0], 4000)
    for share, C in product((0.65, 0.85), (0.8, 10.0)):
        X, learner = rows(y, share), {"kind": "logistic", "C": C}
        ask = partial(tauwise.InProcess().recommend, tauwise.summarize(X, y), learner)
        scores = linear_estimator("logistic", C).fit(X, y).decision_function(rows(y_new, share))
        best: Any = ask()["recommended"]["threshold"]
        bias = 100 * best["errors"]["balanced"] - balanced_error(scores > best["value"], y_new)
        figures: Figures = {"data": f"{share:.0%} marked, C = {C:g}", "forecast − error": bias}
        for floor in (0.7, 0.8, 0.9):
            cut = ask(FLOOR | {"at_least": floor})["recommended"]["threshold"]["value"]
            recall = np.mean(scores[y_new == 1] > (-np.inf if cut is None else cut))
            figures[f"recall {floor} holds"] = 100 * (recall >= floor)
        yield figures


def _judged(model: Any, X: Features, y: Labels) -> Figures:
    error = balanced_error(model.predict(X), y)
    told, low, high = (100 * each for each in model.forecast_.expected.balanced_error.values())
    covered = 100 * (low <= error <= high)
    return {"error": error, "gap": abs(told - error), "covered": covered, "width": high - low}


def main() -> None:
    studies: dict[str, Callable[..., Iterator[Figures]]] = {
        each.__name__: each for each in (time, independent, subgroups, labels, marks)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as benchmarks/corpus.py describes")
    parser.add_argument("study", choices=studies)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--linear", action="store_true", help="in place of the default model")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    model, rng = (
        RebalancedClassifier("linear" if options.linear else None),
        np.random.default_rng(0),
    )
    study = studies[options.study]
    found = pd.DataFrame(
        [row for _ in range(options.draws) for row in study(options.folder, model, rng)]
    ).set_index("data")
    means = found.groupby("data", sort=False).mean()
    means.loc["all"], means.loc["standard error"] = found.mean(), found.sem()
    print(means.round(2).to_string(), f"\n{len(found)} trials")


if __name__ == "__main__":
    main()
