"""Plans the repeats of an experiment and sums them up. `trial` runs one."""

import math
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from tauwise_solver.answers.recommendation import Errors, Recommendation
from tauwise_solver.caveats import caveat, caveats
from tauwise_solver.losses import LOSSES
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.simulation import answer
from tauwise_solver.study import Component, Dataset, Learner, Proportions, Spectrum, Study
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.theory.population import population_of

Measurements = dict[str, float]
"""What one fitted model gave, by name."""

FLOPS = 2e10
"""Per second: a slow core's rate in matrix products."""


@dataclass
class Experiment:
    study: Study
    repeats: int
    seed: int


@dataclass
class Design:
    """An experiment, with the classes to draw from and the forecast for them."""

    experiment: Experiment
    dataset: Spectrum
    forecast: Recommendation
    learners: dict[str, Learner]
    """What to fit: as `trained`, with the best `tau`, and by the `training` recipe."""

    @property
    def d(self) -> float:
        return sum(component.dimensions for component in self.dataset.components)

    @property
    def seconds(self) -> float:
        """A generous estimate of the CPU time of all repeats."""
        n, d, loss = self.dataset.n, self.d, LOSSES[self.learners["trained"].kind]
        rank = min(n, d)
        step = (n * rank**2 + rank**3 / 3) / FLOPS + 1e-8 * n * (rank + 30) + 2e-4
        fits = 1 if loss.hard else len(self.learners)
        drawing = 3e-8 * n * d + (4 * d * n**2 / FLOPS if d > n else 0)
        return self.experiment.repeats * (drawing + fits * loss.newton_steps * step)

    @property
    def memory_bytes(self) -> float:
        n, d = self.dataset.n, self.d
        return 8 * (3 * n * d + 3 * min(n, d) ** 2 + 30 * n + 8 * d)


def design(experiment: Experiment) -> Design:
    """Raises the refusals of `recommend`, so that a fit that does not exist is never tried."""
    dataset = _in_whole_numbers(experiment.study.dataset)
    forecast = recommend(replace(experiment.study, dataset=dataset))
    learner, tau, recipe = forecast.learner, forecast.recommended.tau, forecast.recommended.training
    assert learner and tau and recipe, "only a summary of scores lacks them"  # noqa: PT018
    training = Learner(learner.kind, learner.C, recipe.tau, recipe.class_weight, recipe.offsets)
    learners = {"trained": learner, "tau": replace(learner, tau=tau.value), "training": training}
    return Design(experiment, dataset, forecast, learners)


def _in_whole_numbers(dataset: Dataset) -> Spectrum:
    if isinstance(dataset, Proportions):
        message = "A simulation draws real rows. Give `n` and `d`, not `delta`."
        raise Refusal("missing_field", "dataset.n", message)
    population = population_of(dataset)
    components = tuple(
        Component(variance, max(1, round(dimensions)), math.sqrt(signal_squared))
        for variance, dimensions, signal_squared in population.blocks.tolist()
    )
    minority, majority = round(population.n_minority), round(population.n_majority)
    return Spectrum(minority + majority, minority, components)


def conclude(design: Design, trials: list[Measurements | None]) -> answer.Simulation:
    """The answer, from every repeat's measurements; None stands for a dataset with no fit."""
    fitted = [trial for trial in trials if trial is not None]
    if not fitted:
        raise Refusal(
            "no_fit",
            "learner",
            "None of the drawn datasets had a unique fit, though large ones do in theory. "
            "Give the learner a moderate `C`, or move n/d away from the separability threshold.",
        )

    def compare(name: str, theory: float) -> answer.Comparison:
        values = [trial[name] for trial in fitted]
        error = stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
        return answer.Comparison(theory, fmean(values), error)

    def errors(model: str, theory: Errors) -> answer.SimulatedErrors:
        names = "minority", "majority", "balanced"
        return answer.SimulatedErrors(*(compare(f"{model}.{n}", getattr(theory, n)) for n in names))

    forecast = design.forecast
    parameters, threshold = forecast.parameters, forecast.recommended.threshold
    tau, recipe = forecast.recommended.tau, forecast.recommended.training
    assert parameters and tau and recipe  # noqa: PT018
    warnings = caveats(gaussian_stand_in=isinstance(design.experiment.study.dataset, Profile))
    if len(fitted) < len(trials):
        warnings.insert(0, caveat("repeats_without_fit", repeats=len(trials) - len(fitted)))
    return answer.Simulation(
        dataset=design.dataset,
        learner=design.learners["trained"],
        seed=design.experiment.seed,
        repeats=len(trials),
        fitted=len(fitted),
        parameters=answer.SimulatedParameters(
            rho=compare("rho", parameters.rho),
            beta0=compare("beta0", parameters.beta0),
            norm=compare("norm", parameters.norm),
            kappa=None if parameters.kappa is None else compare("kappa", parameters.kappa),
        ),
        auc=compare("auc", forecast.auc),
        errors=errors("trained", forecast.errors),
        recommended=answer.SimulatedRepairs(
            training=answer.SimulatedTraining(
                recipe.tau, recipe.class_weight, recipe.offsets, errors("training", recipe.errors)
            ),
            threshold=answer.SimulatedRepair(
                threshold.value, errors("threshold", threshold.errors)
            ),
            tau=answer.SimulatedRepair(tau.value, errors("tau", tau.errors)),
        ),
        warnings=forecast.warnings + warnings,
    )
