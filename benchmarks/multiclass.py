"""Measure the multiclass forecast.

python -m benchmarks.multiclass digits    # long-tailed digits, beside the usual repairs
python -m benchmarks.multiclass fits      # Gaussian classes, beside the mean of real fits
python -m benchmarks.multiclass domain    # convergence and time on random inputs
"""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import tauwise
from tauwise_solver.multiclass.answer import MulticlassForecast
from tauwise_solver.multiclass.forecast import forecast_multiclass
from tauwise_solver.multiclass.model import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.multiclass import MulticlassRequest

Labels = NDArray[np.integer]


def ask(**body: Any) -> MulticlassForecast:
    return forecast_multiclass(MulticlassRequest(**body).question())


def fit(X: Array, y: Labels, C: float, class_weight: str | None = None) -> Any:
    return LogisticRegression(C=C, class_weight=class_weight, tol=1e-7, max_iter=5000).fit(X, y)


def class_errors(logits: Array, y: Labels) -> Array:
    return np.bincount(y, logits.argmax(axis=1) != y) / np.bincount(y)


def long_tailed_digits(seed: int, rarest: int) -> tuple[Array, Labels, Array, Labels]:
    """Counts fall geometrically from 100, in a random order of the digits. The rest is the test."""
    X, y = load_digits(return_X_y=True)
    random = np.random.default_rng(seed)
    counts = random.permutation(np.geomspace(100, rarest, 10).round().astype(int))
    train = np.zeros(len(y), dtype=bool)
    for digit, count in enumerate(counts):
        train[random.choice(np.flatnonzero(y == digit), count, replace=False)] = True
    return X[train] / 16, y[train], X[~train] / 16, y[~train]


def best_in_hindsight(logits: Array, y: Labels) -> Array:
    """The logits shifted to suit these very labels: a bound that no estimate can be held to."""
    spread = np.std(logits - np.array([logits[y == k].mean(axis=0) for k in range(10)])[y])
    weights = 1 / np.bincount(y)[y]

    def smoothed_error(shifts: Array) -> float:
        odds = softmax((logits / spread + shifts) / 0.3, axis=1)
        return float(weights @ (1 - odds[np.arange(len(y)), y]))

    shifted: Array = logits + spread * minimize(smoothed_error, np.zeros(10), tol=1e-2).x
    return shifted


def digits_draw(seed: int, rarest: int, C: float) -> list[float]:
    X, y, X_test, y_test = long_tailed_digits(seed, rarest)
    profile = tauwise.summarize(X, y)
    plain = fit(X, y, C).decision_function(X_test)
    weighted = fit(X, y, C, "balanced").decision_function(X_test)
    advice = ask(profile=profile, C=C).recommended
    weighted_advice = ask(profile=profile, C=C, class_weight="balanced").recommended
    methods = [
        plain,
        plain - np.log(np.bincount(y)),
        weighted,
        plain + advice.shifts,
        weighted + weighted_advice.shifts,
        best_in_hindsight(plain + advice.shifts, y_test),
    ]
    return [class_errors(logits, y_test).mean() for logits in methods] + [advice.errors.balanced]


def digits(draws: int) -> None:
    print("Balanced test error in per cent. Gains are paired, ± their standard error.")
    columns = [
        "plain",
        "adjusted",
        "balanced",
        "shifts",
        "balanced+shifts",
        "hindsight",
        "forecast",
    ]
    print("| rarest | C |", " | ".join(columns), "| gain on adjusted | gain on balanced |")
    for rarest in (2, 10):
        for C in (0.1, 1, 100):
            errors = 100 * np.array([digits_draw(seed, rarest, C) for seed in range(draws)])
            gains = [errors[:, rival] - errors[:, 3] for rival in (1, 2)]
            cells = [f"{mean:.1f}" for mean in errors.mean(axis=0)]
            cells += [f"{g.mean():.2f} ± {g.std(ddof=1) / np.sqrt(draws):.2f}" for g in gains]
            print(f"| {rarest} | {C} |", " | ".join(cells), "|", flush=True)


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


def random_requests(seed: int) -> Iterator[dict[str, Any]]:
    """Counts from 2 to five million, means of any rank or none, and C from 1e-8 to 1e8."""
    random = np.random.default_rng(seed)

    def between(low: float, high: float, size: int | None = None) -> Any:
        return np.exp(random.uniform(np.log(low), np.log(high), size))

    while True:
        classes = random.choice([2, 3, 3, 4, 5, 7, 10, 10, 14, 20])
        most, d = between(10, 5e6), round(between(2, 1e5))
        counts = between(max(2, most / between(1, 1e6)), most, classes).round()
        rank = min(d, random.choice([1, 2, classes, classes, 4 * classes]))
        length = between(0.1, 15) * (random.random() > 0.1)
        means = random.normal(size=(classes, rank)) * length / np.sqrt(rank)
        yield {
            "counts": counts.tolist(),
            "d": d,
            "gram": (means @ means.T).tolist(),
            "C": float(between(1e-8, 1e8)),
            "class_weight": "balanced" if random.random() < 0.2 else None,
        }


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
    measures = {"digits": (digits, 25), "fits": (fits, 40), "domain": (domain, 200)}
    parser = argparse.ArgumentParser(description="Measure the multiclass forecast.")
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--draws", type=int)
    arguments = parser.parse_args()
    measure, default_draws = measures[arguments.measure]
    with threadpool_limits(1):
        measure(arguments.draws or default_draws)
