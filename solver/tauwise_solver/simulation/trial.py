"""Runs the repeats of an experiment, in parts: each draws, fits and measures."""

import math
from dataclasses import dataclass

import numpy as np
import orjson
from scipy.special import ndtr

from tauwise_solver.cost import MAX_PARTS, Cost, Work, share_of
from tauwise_solver.encoding import to_json
from tauwise_solver.kernel.problem import Array
from tauwise_solver.losses import LOSSES
from tauwise_solver.simulation.convex import NoFit
from tauwise_solver.simulation.experiment import Design, Experiment, Measurements, conclude, design
from tauwise_solver.simulation.fitting import Fitter, LinearModel
from tauwise_solver.study import Spectrum

SECONDS_PER_PART = 0.5
"""Long beside the cost of starting a part, and short enough for progress to show."""


@dataclass
class Sampler:
    """x | y ~ N(y·mean, diag(spread²))."""

    mean: Array
    spread: Array

    @classmethod
    def of(cls, dataset: Spectrum) -> "Sampler":
        parts = dataset.components
        counts = [int(part.dimensions) for part in parts]
        mean = np.repeat([part.signal / math.sqrt(part.dimensions) for part in parts], counts)
        return cls(mean, np.repeat([math.sqrt(part.variance) for part in parts], counts))

    def draw(self, labels: Array, random: np.random.Generator) -> Array:
        features = random.standard_normal((len(labels), len(self.mean)))
        features *= self.spread
        features += np.outer(labels, self.mean)
        return features

    def scores(self, fit: LinearModel) -> tuple[float, float]:
        """Half the distance between the classes' mean scores, and the scores' spread."""
        return float(fit.weights @ self.mean), float(np.linalg.norm(fit.weights * self.spread))

    def errors(self, model: str, fit: LinearModel, threshold: float) -> Measurements:
        half, std = self.scores(fit)
        minority = float(ndtr((threshold - fit.intercept - half) / std))
        majority = float(ndtr((fit.intercept - half - threshold) / std))
        return {
            f"{model}.minority": minority,
            f"{model}.majority": majority,
            f"{model}.balanced": (minority + majority) / 2,
        }


def run_trial(design: Design, repeat: int) -> Measurements | None:
    """Depends on the seed and the repeat's number alone, so repeats can run anywhere."""
    dataset, threshold = design.dataset, design.forecast.recommended.threshold
    sampler = Sampler.of(dataset)
    labels = np.where(np.arange(dataset.n) < dataset.n_minority, 1.0, -1.0)
    random = np.random.default_rng([design.experiment.seed, repeat])
    fitter = Fitter(sampler.draw(labels, random), labels)
    fits: dict[str, LinearModel] = {}
    try:
        for model, learner in design.learners.items():
            same = [fits[other] for other in fits if design.learners[other] == learner]
            fits[model] = same[0] if same else fitter.fit(learner)
    except NoFit:
        return None
    if any(sampler.scores(fit)[1] == 0 for fit in fits.values()):
        return None

    fit = fits["trained"]
    half, std = sampler.scores(fit)
    norm, signal = float(np.linalg.norm(fit.weights)), float(np.linalg.norm(sampler.mean))
    unit = norm if LOSSES[design.learners["trained"].kind].hard else 1.0
    infinite = math.inf if threshold.always == "majority" else -math.inf
    value = infinite if threshold.value is None else threshold.value
    return {
        "rho": half / (norm * signal) if signal else 0.0,
        "beta0": fit.intercept / unit,
        "norm": norm / unit,
        "kappa": 1 / norm,
        "auc": float(ndtr(math.sqrt(2) * half / std)),
        **sampler.errors("trained", fit, 0.0),
        **sampler.errors("threshold", fit, value),
        **sampler.errors("tau", fits["tau"], 0.0),
        **sampler.errors("training", fits["training"], 0.0),
    }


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
