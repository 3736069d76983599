"""Runs the repeats of an experiment, in parts: each draws, fits and measures."""

import math

import numpy as np
import orjson
from scipy.special import ndtr

from tauwise_solver.cost import MAX_PARTS, Cost, Work, share_of
from tauwise_solver.encoding import to_json
from tauwise_solver.kernel.problem import Array
from tauwise_solver.losses import LOSSES
from tauwise_solver.simulation.experiment import Design, Experiment, Measurements, conclude, design
from tauwise_solver.simulation.fitting import Fitter, LinearModel, NoFit

SECONDS_PER_PART = 0.5
"""Long beside the cost of starting a part, and short enough for progress to show."""


def run_trial(design: Design, repeat: int) -> Measurements | None:
    """Depends on the seed and the repeat's number alone, so repeats can run anywhere."""
    dataset, parts = design.dataset, design.dataset.components
    # x | y ~ N(y·mean, diag(spread²))
    counts = [int(part.dimensions) for part in parts]
    mean = np.repeat([part.signal / math.sqrt(part.dimensions) for part in parts], counts)
    spread = np.repeat([math.sqrt(part.variance) for part in parts], counts)
    labels = np.where(np.arange(dataset.n) < dataset.n_minority, 1.0, -1.0)
    random = np.random.default_rng([design.experiment.seed, repeat])
    features = random.standard_normal((len(labels), len(mean)))
    features *= spread
    features += np.outer(labels, mean)
    fitter, fits = Fitter(features, labels), dict[str, LinearModel]()
    del features  # The fitter has its own copy.
    try:
        for model, learner in design.learners.items():
            same = [fits[other] for other in fits if design.learners[other] == learner]
            fits[model] = same[0] if same else fitter.fit(learner)
    except NoFit:
        return None
    has_direction = all(fit.weights.any() for fit in fits.values())
    return _measured(design, fits, mean, spread) if has_direction else None


def _measured(
    design: Design, fits: dict[str, LinearModel], mean: Array, spread: Array
) -> Measurements:
    threshold, found = design.forecast.recommended.threshold, {}
    infinite = math.inf if threshold.always == "majority" else -math.inf
    value = infinite if threshold.value is None else threshold.value
    weights, intercept = fits["trained"]
    for model, fit in (fits | {"threshold": LinearModel(weights, intercept - value)}).items():
        shift, std = fit.weights @ mean, np.linalg.norm(fit.weights * spread)
        minority, majority = ndtr((np.array([-fit.intercept, fit.intercept]) - shift) / std)
        found[f"{model}.minority"], found[f"{model}.majority"] = minority, majority
        found[f"{model}.balanced"] = (minority + majority) / 2
    norm, signal = float(np.linalg.norm(weights)), np.linalg.norm(mean)
    unit = norm if LOSSES[design.learners["trained"].kind].hard else 1.0
    found["rho"] = weights @ mean / (norm * signal) if signal else 0.0
    found["auc"] = ndtr(math.sqrt(2) * weights @ mean / np.linalg.norm(weights * spread))
    return found | {"beta0": intercept / unit, "norm": norm / unit, "kappa": 1 / norm}


def simulation_work(experiment: Experiment) -> Work:
    plan, repeats = design(experiment), range(experiment.repeats)

    def compute(part: int, parts: int) -> bytes:
        share = repeats[share_of(len(repeats), part, parts)]
        return to_json([run_trial(plan, repeat) for repeat in share])

    def combine(parts: list[bytes]) -> bytes:
        trials = [trial for part in parts for trial in orjson.loads(part)]
        # A part that release 0.1 stored lacks the recipe. Its seeds give the same datasets again.
        for repeat, trial in enumerate(trials):
            if trial and "training.balanced" not in trial:
                trials[repeat] = run_trial(plan, repeat)
        return to_json(conclude(plan, trials))

    cost = Cost(
        parts=min(len(repeats), MAX_PARTS, math.ceil(plan.seconds / SECONDS_PER_PART)),
        result_bytes=650 * len(repeats) + 100 * len(plan.dataset.components),
        seconds=plan.seconds,
        memory_bytes=plan.memory_bytes,
    )
    return Work(cost, compute, combine)
