"""Thresholds for many labels, beside five-fold Platt scaling of each.

python -m benchmarks.multilabel FOLDER

FOLDER is as in `benchmarks.corpus`. Each draw trains on 2,500 rows and tests on the rest.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

import tauwise

TRAINING_ROWS = 2500
SCALED_C = (1, 30)
OBJECTIVES = [{"positive": 1}, {"kind": "f1", "positive": 1}]


def platt(model: Any, X: Any, y: Any) -> list[float]:
    """The cuts at the prior, and at the greatest F1 that the calibrated probabilities expect."""
    scores = cross_val_predict(model, X, y, cv=5, method="decision_function")
    line = LogisticRegression(C=1e4).fit(scores[:, None], y)
    slope, offset, ranked = line.coef_[0, 0], line.intercept_[0], np.sort(scores)[::-1]
    chances = expit(slope * ranked + offset)
    f1 = chances.cumsum() / (np.arange(1, len(y) + 1) + chances.sum())
    return [(logit(y.mean()) - offset) / slope, ranked[f1.argmax()]]


def cuts_of(service: tauwise.Client, summaries: Any, learner: Any) -> Any:
    """(labels, objectives)"""
    bodies = [
        {"dataset": summary, "objective": objective} | ({"learner": learner} if learner else {})
        for summary in summaries
        for objective in OBJECTIVES
    ]
    found = [answer["recommended"]["threshold"] for answer in service.recommend_batch(bodies)]
    infinite = {"minority": -np.inf, "majority": np.inf}
    return np.reshape([infinite.get(cut["always"], cut["value"]) for cut in found], (-1, 2))


def judged(scores: Any, Y: Any, cuts: Any) -> list[float]:
    """The mean over the labels of the balanced error at the first cut, and of F1 at the second."""
    ones, zeros = Y == 1, Y == 0
    flagged, found = scores > cuts[:, 0], (scores > cuts[:, 1]) & (Y >= 0)
    errors = (ones & ~flagged).sum(0) / ones.sum(0) + (zeros & flagged).sum(0) / zeros.sum(0)
    return [errors.mean() / 2, np.mean(2 * (found & ones).sum(0) / (found.sum(0) + ones.sum(0)))]


def draw(service: tauwise.Client, X_all: Any, Y_all: Any, seed: int, scaled_C: float) -> Any:
    """For Platt, the models' summaries and the profiles: balanced error, F1 and CPU seconds."""
    train, test = np.split(np.random.default_rng(seed).permutation(len(X_all)), [TRAINING_ROWS])
    Y_all = Y_all[:, (Y_all[train] == 1).sum(axis=0) >= 5]  # as five folds need
    X, Y = X_all[train], Y_all[train]
    C = float(scaled_C / X.var(axis=0).sum())
    known = [(X[y >= 0], y[y >= 0]) for y in Y.T]
    models = [LogisticRegression(C=C, max_iter=1000).fit(*rows) for rows in known]
    scores = np.column_stack([model.decision_function(X_all[test]) for model in models])
    methods = [
        lambda: np.array([platt(model, *rows) for model, rows in zip(models, known, strict=True)]),
        lambda: cuts_of(service, tauwise.summarize(X, Y, model=models), None),
        lambda: cuts_of(service, tauwise.summarize(X, Y), {"kind": "logistic", "C": C}),
    ]
    results = []
    for method in methods:
        start = time.process_time()
        cuts = method()  # type: ignore[no-untyped-call]
        seconds = time.process_time() - start
        results.append([*judged(scores, Y_all[test], cuts), seconds])
    return results


def main(folder: Path, draws: int) -> None:
    service = tauwise.InProcess()
    service.recommend({"n": 100, "d": 10, "pi": 0.1, "signal": 1})  # loads the kernels
    print(
        "| dataset | method | balanced error | less Platt's | F1 | less Platt's | CPU ÷ Platt's |"
    )
    for path in sorted(folder.glob("multilabel/*.npz")):
        file = np.load(path)
        X, Y = file["X"] * file["scale"].astype(float), file["Y"].astype(int)
        seeds = range(100, 100 + draws)
        runs = np.array([draw(service, X, Y, seed, SCALED_C[seed % 2]) for seed in seeds])
        for place, method in enumerate(("Platt", "with the models", "profiles")):
            cells = []
            for measure in (0, 1):
                gaps = 100 * (runs[:, place, measure] - runs[:, 0, measure])
                cells.append(f"{100 * runs[:, place, measure].mean():.2f}")
                cells.append(f"{gaps.mean():+.2f} ± {gaps.std(ddof=1) / np.sqrt(draws):.2f}")
            share = runs[:, place, 2].sum() / runs[:, 0, 2].sum()
            print(f"| {path.stem} | {method} |", " | ".join(cells), f"| {share:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the thresholds of many labels.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=20)
    options = parser.parse_args()
    with threadpool_limits(1):
        main(options.folder, options.draws)
