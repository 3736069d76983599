"""What the accuracy benchmarks share: paired trials over real datasets."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

import tauwise
from benchmarks.corpus import Features, Labels, load_folder
from tauwise_solver.study import Learner, PerClass
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.warmup import warm_up

Figures = dict[str, float]
Trial = Callable[[Features, Labels, argparse.Namespace, np.random.Generator], Figures]


def run(trial: Trial, description: str | None, ours: str, rivals: list[str]) -> None:
    """Print each figure's mean by dataset, then the paired differences from the rivals."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="of .npz datasets")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--minority", type=int, default=30, help="training rows")
    parser.add_argument("--majority", type=int, default=200, help="training rows")
    parser.add_argument("--learner", choices=["logistic", "hinge", "square"], default="logistic")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    warm_up()
    rng, trials = np.random.default_rng(options.seed), list[Figures]()
    with threadpool_limits(1):
        for name, (X, y) in load_folder(options.folder).items():
            if not trials:  # A trial that is thrown away pays for the imports.
                titles = trial(X, y, options, np.random.default_rng(0))
                print(" " * 26, *(f"{title:>14}" for title in titles))
            trials += [trial(X, y, options, rng) for _ in range(options.draws)]
            _print_means(name, trials[-options.draws :])
    _print_means("all", trials)
    for rival in rivals:
        gaps = np.array([figures[ours] - figures[rival] for figures in trials])
        print(f"{ours} − {rival}: {gaps.mean():+.3f} ± {gaps.std() / np.sqrt(len(gaps)):.3f}")


def _print_means(name: str, trials: list[Figures]) -> None:
    means = np.mean([list(figures.values()) for figures in trials], axis=0)
    print(f"{name:26.26}", *(f"{mean:14.3f}" for mean in means), flush=True)


@contextmanager
def timed(figures: Figures, title: str) -> Iterator[None]:
    """Records the block's CPU time in milliseconds."""
    start = time.process_time()
    yield
    figures[title] = 1000 * (time.process_time() - start)


def profile_of(X: Features, y: Labels) -> Profile:
    return Profile.model_validate(tauwise.summarize(X, y)).dataset()


def estimator_of(learner: Learner) -> Any:
    """scikit-learn's estimator, with its default tolerance. The minority's label is 1."""
    if learner.C is None:
        return SVC(kernel="linear", C=1e6)
    assert isinstance(learner.class_weight, PerClass)
    weights = {1: learner.class_weight.minority, 0: learner.class_weight.majority}
    if learner.kind == "hinge":
        return SVC(kernel="linear", C=learner.C, class_weight=weights)
    if learner.kind == "squared_hinge":
        # A large intercept scaling all but frees the intercept from the penalty.
        return LinearSVC(
            C=learner.C, class_weight=weights, dual=False, intercept_scaling=1e3, tol=1e-8
        )
    if learner.kind == "square":
        return RidgeClassifier(alpha=0.5 / learner.C, class_weight=weights)
    return LogisticRegression(C=learner.C, class_weight=weights, max_iter=1000)


def balanced_error(flagged: Labels, y: Labels) -> float:
    """In points."""
    return float(50 * (1 - flagged[y == 1].mean() + flagged[y == 0].mean()))
