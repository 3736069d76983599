"""Thresholds, forecasts and intervals on real datasets, beside cross-validation's.

    python -m benchmarks.accuracy FOLDER [--draws 20] [--minority 15 50] [--learners others] ...

Each draw trains on a few minority rows and up to 500 majority rows, and tests on all the others.
Regret is the test balanced error at a threshold, less that at the best threshold in hindsight. The
gap is the mean absolute difference between forecast and test class errors. Both are in points.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from benchmarks.corpus import Features, Labels, draw, load_folder
from benchmarks.paired import Figures, estimator_of, profile_of, timed
from benchmarks.rivals import ClassScores, cross_validated, platt_threshold, tuned_threshold
from tauwise_solver.per_class import PerClass
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, Objective, Study
from tauwise_solver.warmup import warm_up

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
BOUNDS = {
    "recall 0.9": Objective("recall", limit=0.9),
    "fpr 0.05": Objective("false_positive_rate", limit=0.05),
}


def trial(
    X: Features, y: Labels, minority: int, options: argparse.Namespace, rng: np.random.Generator
) -> Iterator[Figures]:
    """One draw, with a row of figures for each learner."""
    majority = min(options.majority, int(np.sum(y == 0)) // 2)
    minority = min(minority, majority, int(np.sum(y == 1)) // 2)
    if options.rows_per_column:
        X = X @ rng.standard_normal((X.shape[1], (minority + majority) // options.rows_per_column))
    X, y, X_test, y_test = draw(X, y, minority, majority, rng)
    summary: Figures = {}
    with timed(summary, "ms: summarize"):
        profile = profile_of(X, y)
    for usual in LEARNERS[options.learners]:
        C = usual.C and usual.C / X.var(axis=0).sum()
        study = Study(profile, Learner(usual.kind, C, class_weight=usual.class_weight), Objective())
        try:
            yield summary | _compare(study, X, y, X_test, y_test, options.tol)
        except Refusal as refusal:
            print(f"refused: {refusal.code}")


def _compare(
    study: Study, X: Features, y: Labels, X_test: Features, y_test: Labels, tol: float | None
) -> Figures:
    figures: Figures = {}
    with timed(figures, "ms: recommend"):
        answer = recommend(study)
    estimator = estimator_of(answer.learner)
    if tol and answer.learner.kind == "logistic":
        estimator.set_params(tol=tol)
    with timed(figures, "ms: Platt"):
        held_out = cross_validated(estimator, X, y)
        platt = platt_threshold(held_out)
    with timed(figures, "ms: tuned"):
        tuned, model = tuned_threshold(estimator, X, y)
    test = ClassScores.of(model.decision_function(X_test), y_test)
    best, ours = test.best_threshold(), answer.recommended.threshold
    cut = (
        ours.value if ours.value is not None else np.inf * (1 if ours.always == "majority" else -1)
    )
    for name, threshold in (("tauwise", cut), ("Platt", platt), ("tuned", tuned), ("cut at 0", 0)):
        figures[f"regret: {name}"] = 50 * (sum(test.errors(threshold)) - sum(test.errors(best)))

    forecast, (missed, flagged) = ours.errors, test.errors(cut)
    figures["gap: tauwise"] = _gap(PerClass(forecast.minority, forecast.majority), missed, flagged)
    figures["gap: Platt"] = _gap(PerClass(*held_out.errors(platt)), *test.errors(platt))
    assert forecast.interval
    for name, value, bounds in (
        ("minority", missed, forecast.interval.minority),
        ("majority", flagged, forecast.interval.majority),
        ("balanced", (missed + flagged) / 2, forecast.interval.balanced),
        ("threshold", best, ours.interval),
    ):
        figures[f"cover: {name}"] = 100.0 * (bounds is not None and bounds[0] <= value <= bounds[1])
    return figures | _bounded(study, held_out, test)


def _gap(forecast: PerClass, missed: float, flagged: float) -> float:
    return 50 * (abs(forecast.minority - missed) + abs(forecast.majority - flagged))


def _bounded(study: Study, held_out: ClassScores, test: ClassScores) -> Figures:
    """The test error that each bound is on, and its distance from the bound, by both methods."""
    figures: Figures = {}
    for name, objective in BOUNDS.items():
        ours = recommend(Study(study.dataset, study.learner, objective)).recommended.threshold
        side = int(objective.kind != "recall")
        allowed = objective.limit if side else 1 - objective.limit
        quantile = float(np.quantile(held_out[side], 1 - objective.limit))
        assert ours.value is not None
        assert ours.errors.interval
        low, high = ours.errors.interval.majority if side else ours.errors.interval.minority
        error, rival = test.errors(ours.value)[side], test.errors(quantile)[side]
        figures |= {
            f"{name}: error": 100 * error,
            f"{name}: CV's": 100 * rival,
            f"{name}: miss": 100 * abs(error - allowed),
            f"{name}: CV's miss": 100 * abs(rival - allowed),
            f"{name}: cover": 100.0 * (low <= error <= high),
        }
    return figures


def report(table: pd.DataFrame) -> None:
    means = table.drop(columns="draw").groupby("dataset").mean()
    means.loc["all"] = table.drop(columns=["dataset", "draw"]).mean()
    for group in ("regret", "gap", "cover", *BOUNDS, "ms"):
        print(means.filter(like=f"{group}: ").to_string(float_format="{:.2f}".format), end="\n\n")
    # The learners of one draw share its luck, so the draw is the unit of the standard error.
    draws = table.groupby(["dataset", "draw"]).mean()
    for measure, rival in (("regret", "Platt"), ("regret", "tuned"), ("gap", "Platt")):
        difference = draws[f"{measure}: tauwise"] - draws[f"{measure}: {rival}"]
        print(f"{measure}, tauwise − {rival}: {difference.mean():+.3f} ± {difference.sem():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .npz datasets")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--minority", type=int, nargs="+", default=[15, 50], help="training rows")
    parser.add_argument("--majority", type=int, default=500, help="training rows, at most")
    parser.add_argument("--learners", choices=LEARNERS, default="usual")
    parser.add_argument("--rows-per-column", type=int, help="project at random to this n/d")
    parser.add_argument("--tol", type=float, help="for logistic regression; else its default")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    warnings.simplefilter("ignore", ConvergenceWarning)
    warm_up()
    rng, rows = np.random.default_rng(options.seed), []
    with threadpool_limits(1):
        for name, (X, y) in load_folder(options.folder).items():
            for number, minority in enumerate(options.minority * options.draws):
                for figures in trial(X, y, minority, options, rng):
                    rows.append({"dataset": name, "draw": number, **figures})
    report(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
