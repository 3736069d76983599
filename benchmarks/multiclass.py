"""Measure the shifts and the forecasts for many classes.

python -m benchmarks.multiclass tails FOLDER      # from one fit, beside the usual repairs
python -m benchmarks.multiclass adam FOLDER       # the same for heads that Adam has trained
python -m benchmarks.multiclass unfitted FOLDER   # from a profile, on up to 20 of the classes
python -m benchmarks.multiclass fits              # Gaussian classes, beside the mean of real fits
python -m benchmarks.multiclass domain            # convergence and time on random inputs

FOLDER is as in `benchmarks.corpus`. The datasets are those of `many/`, and those of `grouped/` with
their larger groups for classes. With --no-folds the rival forecast is left out.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import tauwise
from tauwise.data.groups import folds_of
from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tests.support.classes import (
    Labels,
    Split,
    adam_head,
    ask,
    class_errors,
    fit,
    long_tailed,
    random_requests,
)

SCALED_C = (1, 10, 100, 1000)
ADAM_RECIPES = ((1e-3, 10), (1e-3, 50), (1e-2, 30))
FIRST_SEED = 100
_LEAST_GROUP, _MOST_GROUPS = 14, 100


def datasets(folder: Path) -> Iterator[tuple[str, Array, Labels]]:
    for path in sorted(folder.glob("many/*.npz")):
        file = np.load(path)
        yield path.stem, file["X"] * file["scale"].astype(float), _numbered(file["y"])
    for path in sorted(folder.glob("grouped/*.npz")):
        file = np.load(path)
        groups = _numbered(file["groups"])
        sizes = np.bincount(groups)
        largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
        if (kept := np.isin(groups, largest[sizes[largest] >= _LEAST_GROUP])).any():
            X = file["X"][kept] * file["scale"].astype(float)
            yield path.stem, X, _numbered(groups[kept])


def _numbered(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]


def tails(folder: Path, draws: int, folds: bool) -> None:
    print("Balanced test error and forecast gaps in points. The gain is on logit adjustment.")
    print(
        "| dataset | as trained | adjusted | balanced | shifts | gain | forecast's gap | bias "
        "| five-fold gap | coverage | CPU ÷ one fit's |"
    )
    service = tauwise.InProcess()
    for name, X, y in datasets(folder):
        splits = (long_tailed(X, y, FIRST_SEED + seed) for seed in range(draws))
        runs = np.array([[_tail(service, each, C, folds) for C in SCALED_C] for each in splits])
        means = runs.mean(axis=(0, 1))
        gains = 100 * (runs[..., 1] - runs[..., 3]).mean(axis=1)
        cells = [f"{100 * value:.1f}" for value in means[:7]]
        cells.insert(4, f"{gains.mean():.2f} ± {gains.std(ddof=1) / np.sqrt(draws):.2f}")
        cells += [f"{means[7]:.0%}", f"{means[8] / means[9]:.2f}"]
        print(f"| {name}, {y.max() + 1} classes |", " | ".join(cells), "|", flush=True)


def _tail(service: tauwise.Client, split: Split, scaled_C: float, folds: bool) -> list[float]:
    X, y, X_test, y_test = split
    model = LogisticRegression(C=scaled_C / X.var(axis=0).sum(), max_iter=1000)
    start = time.process_time()
    model.fit(X, y)
    fitted = time.process_time()
    advice = service.multiclass(tauwise.summarize(X, y, model=model))["recommended"]
    advised = time.process_time()

    logits = model.decision_function(X_test)
    balanced = clone(model).set_params(class_weight="balanced").fit(X, y).decision_function(X_test)
    repairs = logits, logits - np.log(np.bincount(y)), balanced, logits + advice["shifts"]
    errors = [class_errors(each, y_test).mean() for each in repairs]
    miss = advice["errors"]["balanced"] - errors[3]
    # Cross-validation is asked the same question: the error of this model with these shifts.
    rival = np.nan
    if folds:
        rival = class_errors(_out_of_fold(model, X, y) + advice["shifts"], y).mean() - errors[3]
    low, high = advice["errors"]["interval"]["balanced"]
    covered = low <= errors[3] <= high
    return [*errors, abs(miss), miss, abs(rival), covered, advised - fitted, fitted - start]


def _out_of_fold(model: Any, X: Array, y: Labels) -> Array:
    folds, logits = folds_of(y.astype(np.intp), None, 5), np.empty((len(y), y.max() + 1))
    for fold in range(5):
        out = folds == fold
        logits[out] = clone(model).fit(X[~out], y[~out]).decision_function(X[out])
    return logits


def adam(folder: Path, draws: int) -> None:
    print("Balanced test error and forecast gaps in points, for each rate and number of epochs.")
    print("| dataset | as trained | shifts | forecast's gap | bias | coverage | CPU ÷ one fit's |")
    service = tauwise.InProcess()
    for name, X, y in datasets(folder):
        X = (X - X.mean(axis=0)) / X.std(axis=0).mean()
        splits = (long_tailed(X, y, FIRST_SEED + seed) for seed in range(draws))
        runs = [_adam(service, each, *recipe) for each in splits for recipe in ADAM_RECIPES]
        *errors, coverage, advising, fitting = np.mean(runs, axis=0)
        cells = " | ".join(f"{100 * value:.1f}" for value in errors)
        print(f"| {name} | {cells} | {coverage:.0%} | {advising / fitting:.1f} |", flush=True)


def _adam(service: tauwise.Client, split: Split, rate: float, epochs: int) -> list[float]:
    X, y, X_test, y_test = split
    start = time.process_time()
    weights, bias = adam_head(X, y, rate, epochs)
    fitted = time.process_time()
    advice = service.multiclass(tauwise.summarize(X, y, model=(weights, bias)))["recommended"]
    times = time.process_time() - fitted, fitted - start
    logits = X_test @ weights.T + bias
    plain, error = (class_errors(logits + by, y_test).mean() for by in (0, advice["shifts"]))
    miss = advice["errors"]["balanced"] - error
    low, high = advice["errors"]["interval"]["balanced"]
    return [plain, error, abs(miss), miss, low <= error <= high, *times]


def unfitted(folder: Path, draws: int) -> None:
    print("Balanced test error in points, on 20 classes drawn at random, at C·v = 1, 10 and 100.")
    print("| dataset | rarest | adjusted | shifts | forecast | gap | coverage |")
    for name, X, y in datasets(folder):
        for rarest in (2, min(20, np.bincount(y).min() // 3)):
            runs = []
            for seed in range(FIRST_SEED, FIRST_SEED + draws):
                some = np.random.default_rng(seed).permutation(y.max() + 1)[:20]
                kept = np.isin(y, some)
                split = long_tailed(X[kept], _numbered(y[kept]), seed, rarest)
                runs.append(_unfitted(split, SCALED_C[seed % 3]))
            *errors, coverage = np.mean(runs, axis=0)
            cells = " | ".join(f"{100 * value:.1f}" for value in errors)
            print(f"| {name} | {rarest} | {cells} | {coverage:.0%} |", flush=True)


def _unfitted(split: Split, scaled_C: float) -> list[float]:
    X, y, X_test, y_test = split
    C = float(scaled_C / X.var(axis=0).sum())
    advice = ask(profile=tauwise.summarize(X, y), C=C).recommended
    logits = fit(X, y, C).decision_function(X_test)
    adjusted = class_errors(logits - np.log(np.bincount(y)), y_test).mean()
    error, told = class_errors(logits + advice.shifts, y_test).mean(), advice.errors
    assert told.interval
    low, high = told.interval.balanced
    return [adjusted, error, told.balanced, abs(told.balanced - error), low <= error <= high]


def fits(draws: int) -> None:
    print("Worst gap over the classes between forecast and mean fitted error, in points.")
    print("| classes | rows | d | C | as trained | shifted | standard error | CPU, s |")
    settings = [(3, 500, 50, 300), (5, 2000, 100, 50), (10, 300, 30, 200), (20, 150, 30, 200)]
    for classes, most, least, d in settings:
        random = np.random.default_rng(classes)
        counts = np.geomspace(most, least, classes).round().astype(int)
        means = random.normal(size=(classes, d)) * 2.5 / np.sqrt(d)
        y, y_test = (np.repeat(np.arange(classes), rows) for rows in (counts, 1000))
        for C in (0.01, 1, 100):
            began = time.process_time()
            answer = ask(counts=counts.tolist(), d=d, gram=(means @ means.T).tolist(), C=C)
            seconds = time.process_time() - began
            errors = []
            for _ in range(draws):
                X, X_test = (
                    means[rows] + random.normal(size=(len(rows), d)) for rows in (y, y_test)
                )
                logits = fit(X, y, C).decision_function(X_test)
                errors.append(
                    [class_errors(logits + s, y_test) for s in (0, answer.recommended.shifts)]
                )
            forecast = [answer.errors.per_class, answer.recommended.errors.per_class]
            gaps = 100 * np.abs(np.mean(errors, axis=0) - forecast).max(axis=1)
            noise = 100 * np.std(errors, axis=0).max() / np.sqrt(draws)
            cells = [classes, counts.sum(), d, C, *gaps.round(1), f"{noise:.1f}", f"{seconds:.2f}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def domain(draws: int) -> None:
    runs = []
    requests = random_requests(seed=0)
    for _ in range(draws):
        body, began, refused = next(requests), time.process_time(), False
        try:
            ask(**body)
        except Refusal:
            refused = True
            print(f"refused: K = {len(body['counts'])}, d = {body['d']}, C = {body['C']:.2g}")
        runs.append((len(body["counts"]), refused, time.process_time() - began))
    print("| classes | inputs | refused | CPU, s: median | 90% | most |")
    table = np.array(runs[1:])  # the first one paid for importing SciPy
    for classes in np.unique(table[:, 0]):
        _, refusals, seconds = table[table[:, 0] == classes].T
        times = " | ".join(f"{each:.2f}" for each in np.quantile(seconds, [0.5, 0.9, 1]))
        print(f"| {classes:.0f} | {len(seconds)} | {refusals.sum():.0f} | {times} |")


if __name__ == "__main__":
    usual_draws = {"tails": 10, "adam": 6, "unfitted": 12, "fits": 40, "domain": 250}
    parser = argparse.ArgumentParser(description="Measure the forecasts for many classes.")
    parser.add_argument("measure", choices=usual_draws)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--draws", type=int)
    parser.add_argument("--no-folds", dest="folds", action="store_false")
    options = parser.parse_args()
    draws = options.draws or usual_draws[options.measure]
    if options.measure in ("tails", "adam", "unfitted") and not options.folder:
        parser.error(f"{options.measure} needs the folder of datasets")
    warnings.simplefilter("ignore", UserWarning)  # scikit-learn doubts classes of so few rows
    with threadpool_limits(1):
        if options.measure == "tails":
            tails(options.folder, draws, options.folds)
        elif options.measure in ("adam", "unfitted"):
            (adam if options.measure == "adam" else unfitted)(options.folder, draws)
        else:
            (fits if options.measure == "fits" else domain)(draws)
