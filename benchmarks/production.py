"""Measure monitoring, review budgets, abstention and comparisons, on real data.

python -m benchmarks.production monitor FOLDER   # beside EM on five-fold calibrated probabilities
python -m benchmarks.production compare FOLDER   # beside DeLong's test on five-fold scores
python -m benchmarks.production classes FOLDER   # abstention beside a five-fold bound, and shares

FOLDER is as in `benchmarks.corpus`.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import tauwise
from benchmarks.corpus import load_folder
from benchmarks.multiclass import _out_of_fold, datasets
from tauwise._typing import Array
from tauwise.sklearn import RebalancedClassifier
from tests.support.classes import Split, long_tailed

Row = dict[str, float]
SERVICE = tauwise.InProcess()
NEW_ROWS, BUDGET = 3000, {"kind": "flag_rate", "at_most": 0.02}


def splits(folder: Path, draws: int) -> Iterator[tuple[Split, np.random.Generator]]:
    """40 minority rows and 800 others, or half of the others. The rest are the test."""
    tables = {name: (scale(X), y) for name, (X, y) in load_folder(folder / "tabular").items()}
    for X, y in (load_folder(folder) | tables).values():
        for seed in range(100, 100 + draws):
            random = np.random.default_rng(seed)
            ones, zeros = (random.permutation(np.flatnonzero(y == k)) for k in (1, 0))
            known = np.isin(np.arange(len(y)), [*ones[:40], *zeros[: min(800, len(zeros) // 2)]])
            yield (X[known], y[known], X[~known], y[~known]), random


def fitted(X: Array, y: Any, objective: Any = None) -> Any:
    linear = LogisticRegression(C=3 / X.var(axis=0).sum())
    return RebalancedClassifier(linear, objective=objective).fit(X, y)


def five_fold(model: Any, X: Array, y: Any) -> Any:
    return cross_val_predict(model.estimator, X, y, cv=5, method="decision_function")


def covers(estimate: Any, truth: float) -> bool:
    return bool(estimate["low"] <= truth <= estimate["high"])


def has_drifted(answer: Any) -> bool:
    return any(each["code"] == "scores_drifted" for each in answer["warnings"])


def monitor(folder: Path, draws: int) -> Iterator[Row]:
    for (X, y, X_test, y_test), random in splits(folder, draws):
        model = fitted(X, y)
        platt = LogisticRegression(C=np.inf).fit(five_fold(model, X, y)[:, None], y)
        scores, cut = model.estimator_.decision_function(X_test), model.threshold_
        planned = SERVICE.recommend(model.summary_, None, BUDGET).recommended.threshold.value
        yield {"budget from labelled rows holds": _at(y, y_test) @ (scores > planned) <= 0.02}
        for share in (0.01, 0.03, 0.1, 0.3):
            weights = np.where(y_test, share, 1 - share) / np.bincount(y_test)[y_test]
            new, flagged = random.choice(scores, NEW_ROWS, p=weights), weights * (scores > cut)
            answer = SERVICE.monitor(model.summary_, new, cut, BUDGET)
            moved = (SERVICE.monitor(model.summary_, new + z * new.std(), cut) for z in (0.5, -0.5))
            by_em = _em(platt.decision_function(new[:, None]) - logit(y.mean()))
            rise, fall = map(has_drifted, moved)
            yield {
                "prevalence is off by": abs(answer.prevalence.value - share),
                "EM is off by": abs(by_em - share),
                "prevalence is covered": covers(answer.prevalence, share),
                "precision is covered": covers(answer.precision, flagged @ y_test / flagged.sum()),
                "false alarm": has_drifted(answer),
                "rise found": rise,
                f"rise found at a prevalence of {share:.0%}": rise,
                "fall found": fall,
                "budget holds": weights @ (scores > answer.recommended.threshold.value) <= 0.02,
            }


def _em(log_ratios: Array) -> float:
    share = 0.05
    for _ in range(300):
        share = float(expit(log_ratios + logit(share)).mean())
    return share


def _at(y: Any, y_test: Any) -> Array:
    """Weights that give the test rows the classes' shares in `y`."""
    return np.asarray((np.bincount(y) / len(y) / np.bincount(y_test))[y_test])


def compare(folder: Path, draws: int) -> Iterator[Row]:
    for split, random in splits(folder, draws):
        d = split[0].shape[1]
        order, quarters = (
            random.permutation(d),
            [random.permutation(d)[: d // 4] for _ in range(12)],
        )
        for name, columns in {
            "all and a quarter": [order, order[: d // 4]],
            "two halves": np.array_split(order, 2),
        }.items():
            answer, models, errors = _compared(split, columns)
            z = _delong(*(five_fold(*each, split[1]) for each in models), y=split[1])
            other, truth = str(1 - int(answer.best)), errors[1] - errors[0]
            candidate = answer.candidates[other]
            yield {
                "difference is covered": covers(
                    candidate["difference"], truth * (2 * int(other) - 1)
                )
            }
            if name == "all and a quarter" or abs(truth) < 0.02:
                found = {
                    "": candidate["worse"],
                    ", DeLong 10%": abs(z) > 1.645,
                    ", DeLong 5%": abs(z) > 1.96,
                }
                yield {f"{name} are told apart{by}": told for by, told in found.items()}
        answer, models, errors = _compared(split, quarters)
        best = int(answer.best)
        yield {
            "best of 12: forecast less test error": answer.expected.balanced_error.value
            - errors[best],
            "the same, uncorrected": models[best][0].forecast_.expected.balanced_error.value
            - errors[best],
        }


def _compared(split: Split, columns: list[Any]) -> tuple[Any, list[tuple[Any, Array]], list[float]]:
    """The answer, each model with its training rows, and their balanced test errors."""
    X, y, X_test, y_test = split
    models = [(fitted(X[:, each], y), X[:, each]) for each in columns]
    errors = [
        float(_at([0, 1], y_test) @ (model.predict(X_test[:, each]) != y_test))
        for (model, _), each in zip(models, columns, strict=True)
    ]
    return tauwise.compare({str(k): each[0] for k, each in enumerate(models)}), models, errors


def _delong(*scores: Array, y: Any) -> float:
    first, second = (np.sign(each[y == 1][:, None] - each[y == 0]) for each in scores)
    gaps = first - second
    variance = sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1))
    return float(gaps.mean() / np.sqrt(variance))


def classes(folder: Path, draws: int) -> Iterator[Row]:
    for _, features, labels in datasets(folder):
        for seed in range(100, 100 + draws):
            X, y, X_test, y_test = long_tailed(features, labels, seed)
            model = LogisticRegression(C=100 / X.var(axis=0).sum(), max_iter=300).fit(X, y)
            summary, folds = tauwise.summarize(X, y, model=model), _out_of_fold(model, X, y)
            logits, weights = model.decision_function(X_test), _at(y, y_test)
            for aim in (0.95, 0.98):
                answer = SERVICE.multiclass(
                    summary, objective={"kind": "accuracy", "at_least": aim}
                )
                shifted, margin = logits + answer.recommended.shifts, answer.abstention.margin
                taken = weights * (np.diff(np.sort(shifted))[:, -1] >= np.array(margin, float))
                sure = softmax(logits, axis=1).max(axis=1) >= _five_fold_cut(folds, y, aim)
                yield {f"accepted at {aim}": taken.sum(), f"by five folds at {aim}": weights @ sure}
                if taken.any():
                    right = taken @ (shifted.argmax(axis=1) == y_test)
                    yield {"accuracy holds": right >= aim * taken.sum()}
            random = np.random.default_rng(seed)
            shares = random.dirichlet(np.ones(y.max() + 1))
            new = random.choice(logits, NEW_ROWS, p=(shares / np.bincount(y_test))[y_test])
            answer = SERVICE.monitor(summary, new)
            yield {
                "shares are covered": float(np.mean(list(map(covers, answer["shares"], shares)))),
                "false alarm": has_drifted(answer),
                "logits shrunk by 30% found": has_drifted(SERVICE.monitor(summary, 0.7 * new)),
            }


def _five_fold_cut(logits: Array, y: Any, aim: float) -> float:
    """The least probability above which Clopper and Pearson's limit shows the accuracy."""
    sureness = softmax(logits, axis=1).max(axis=1)
    order = np.argsort(-sureness)
    wrong = np.cumsum((logits.argmax(axis=1) != y)[order])
    limits = betaincinv(wrong + 1, np.arange(1, len(y) + 1) - wrong + 1e-9, 0.9)
    return float(sureness[order][limits <= 1 - aim].min(initial=np.inf))


def main() -> None:
    work = {"monitor": monitor, "compare": compare, "classes": classes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=work)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=10, help="of each dataset")
    given = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        table = pd.DataFrame(work[given.work](given.folder, given.draws)).astype(float)
    for name, values in table.items():
        print(
            f"| {name} | {100 * values.mean():.1f} ± {100 * values.sem():.1f} | {values.count()} |"
        )


if __name__ == "__main__":
    main()
