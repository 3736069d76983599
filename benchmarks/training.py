"""Really train with each repair on real data, cut at 0, and count the errors on the other rows.

python -m benchmarks.training FOLDER [--sets main] [--draws 20] [--learners logistic hinge]
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import tauwise
from benchmarks.corpus import Features, Labels, draw, load_derived, load_folder, load_tables
from tauwise_solver.losses import PENALISED, LearnerKind
from tauwise_solver.simulation.fitting import Fitter, NoFit
from tauwise_solver.study import Learner, PerClass

Figures = dict[str, float]

SETS = {"main": load_folder, "derived": load_derived, "tables": load_tables}
SCALED_C = (3, 30, 1000)
"""C times the features' summed variance."""
RECALL = 0.9
"""The last column is how often a recipe for this much recall gives it."""


class Draw:
    """One training set, and the rows left over."""

    def __init__(self, X: Features, y: Labels, X_test: Features, y_test: Labels) -> None:
        self.profile, self.y, self.y_test = tauwise.summarize(X, y), y, y_test
        self.variance, self.X_test = X.var(axis=0).sum(), X_test - X.mean(axis=0)
        self.fitter = Fitter(X - X.mean(axis=0), np.where(y == 1, 1.0, -1.0))

    def scores(self, learner: Learner) -> Features:
        try:
            fit = self.fitter.fit(learner)
        except NoFit:  # The hinge has collapsed to β = 0.
            return np.zeros(len(self.y_test))
        return np.asarray(self.X_test @ fit.weights + fit.intercept)

    def following(self, plain: Learner, recipe: Any) -> Any:
        """The rows that a model trained with the recipe flags."""
        weights, offsets = PerClass(**recipe["class_weight"]), PerClass(**recipe["offsets"])
        return self.scores(Learner(plain.kind, plain.C, recipe["tau"], weights, offsets)) > 0

    def error(self, flagged: Any) -> float:
        """Balanced, in points."""
        return float(50 * (1 - flagged[self.y_test == 1].mean() + flagged[self.y_test == 0].mean()))

    def figures(self, kind: LearnerKind, scaled_C: float) -> Figures:
        plain = Learner(kind, float(scaled_C / self.variance))
        ask = partial(tauwise.InProcess().recommend, self.profile, {"kind": kind, "C": plain.C})
        repairs: Any = ask()["recommended"]
        recipe, threshold, tau = repairs["training"], repairs["threshold"], repairs["tau"]
        balanced = PerClass(0.5 / self.y.mean(), 0.5 / (1 - self.y.mean()))
        scores, error = self.scores(plain), self.error(self.following(plain, recipe))
        for_recall = ask({"kind": "recall", "at_least": RECALL})["recommended"]["training"]
        cut, (least, most) = threshold["value"], threshold["errors"]["interval"]["balanced"]
        at_cut = 50.0 if cut is None else self.error(scores > cut)
        low, high = recipe["errors"]["interval"]["balanced"]
        return {
            "plain": self.error(scores > 0),
            "balanced": self.error(self.scores(replace(plain, class_weight=balanced)) > 0),
            "τ alone": self.error(self.scores(replace(plain, tau=tau["value"])) > 0),
            "threshold": at_cut,
            "T forecast": 100 * threshold["errors"]["balanced"],
            "T cover %": 100 * (least <= at_cut / 100 <= most),
            "recipe": error,
            "R forecast": 100 * recipe["errors"]["balanced"],
            "gap": abs(100 * recipe["errors"]["balanced"] - error),
            "covered %": 100 * (low <= error / 100 <= high),
            "recall %": 100
            * (self.following(plain, for_recall)[self.y_test == 1].mean() >= RECALL),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .npz datasets")
    parser.add_argument("--sets", choices=SETS, default="main")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--minority", type=int, default=30, help="training rows")
    parser.add_argument("--majority", type=int, default=300, help="training rows")
    parser.add_argument("--learners", nargs="+", choices=PENALISED, default=PENALISED[:3])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng, refused = np.random.default_rng(options.seed), 0
    groups: defaultdict[tuple[str, str], list[Figures]] = defaultdict(list)
    for name, (X, y) in SETS[options.sets](options.folder).items():
        if y.sum() < options.minority + 30 or np.sum(y == 0) < options.majority + 30:
            continue
        for _ in range(options.draws):
            sample = Draw(*draw(X, y, options.minority, options.majority, rng))
            for kind in options.learners:
                for scaled_C in SCALED_C:
                    try:
                        figures = sample.figures(kind, scaled_C)
                    except tauwise.ServiceError:
                        refused += 1
                        continue
                    for group in (f"C·v = {scaled_C}", name, "all"):
                        groups[kind, group].append(figures)

    print(f"{'':40}", *(f"{title:>10}" for title in figures), " recipe − threshold")
    for (kind, group), trials in sorted(groups.items()):
        means = np.mean([list(each.values()) for each in trials], axis=0)
        gains = np.array([each["recipe"] - each["threshold"] for each in trials])
        difference = f" {gains.mean():+.2f} ± {gains.std() / np.sqrt(len(gains)):.2f}"
        print(f"{kind:14}{group:26.26}", *(f"{mean:10.1f}" for mean in means), difference)
    print(f"{refused} were refused as having no fit.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
