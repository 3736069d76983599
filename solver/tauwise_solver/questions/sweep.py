"""Vary one or two inputs of a study, and forecast every point."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from tauwise_solver.answers.sweep import Axis, Columns, Sweep
from tauwise_solver.estimation.estimate import NO_CURVES
from tauwise_solver.estimation.probabilities import EDGES
from tauwise_solver.kernel.batch import Fit, Search
from tauwise_solver.kernel.problem import Array, Loss, Status
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import criterion_of
from tauwise_solver.questions.assessment import assess
from tauwise_solver.questions.calibration import calibration_of_profile, confidences, mixture_of
from tauwise_solver.questions.recommend import best_tau
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Proportions, Spectrum, Study
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.theory.forecast import Column, listed, search_grid, separability_threshold
from tauwise_solver.theory.miscalibration import Miscalibration, miscalibration
from tauwise_solver.theory.population import Population, population_of, with_unit_signal

_FAILURES = [status.name.lower() for status in Status if status]
_STATUSES = np.array(["ok", *_FAILURES, "invalid_value", "too_few_minority_rows"], dtype=object)
_INVALID, _TOO_FEW = len(Status), len(Status) + 1
_CONFIDENCES = ("", "rebalanced_")
_REGIMES = np.array(["non_separable", "separable", None])
# The integrands of this many points stay in the processor's cache.
_POINTS_AT_ONCE = 32
# What else a point costs: a block of the spectrum, a scan for the threshold, calibration, and the
# estimator's answer for a profile.
_BLOCK_SECONDS, _SCAN_SECONDS, _CALIBRATION_SECONDS, _ESTIMATE_SECONDS = 2e-8, 6e-6, 1.5e-5, 3e-4
_SOLVES_FOR_TAU = 18


@dataclass
class SweepQuestion:
    study: Study
    axes: list[Axis]
    holds_minority_rows: bool = False
    """Whether the minority's count, and not its share, stays as it is when n varies."""
    with_tau: bool = True
    with_calibration: bool = False
    left_out: tuple[str, ...] = ()
    """The varied inputs whose value in `study` is only a stand-in."""

    @property
    def points(self) -> int:
        return int(np.prod([len(axis.values) for axis in self.axes]))

    @property
    def seconds(self) -> float:
        """An estimate of the CPU time, good to a factor of about two."""
        dataset, kind = self.study.dataset, self.study.learner.kind
        loss = LOSSES["logistic" if kind == "auto" else kind]
        blocks = len(dataset.components) if isinstance(dataset, Spectrum) else 1
        criterion = criterion_of(self.study.objective, 0.5)
        scans = bool(criterion.correlates or criterion.slope)
        solve = loss.solve_seconds + blocks * _BLOCK_SECONDS + scans * _SCAN_SECONDS
        solves = 1 + _SOLVES_FOR_TAU * (self.with_tau and not loss.hard)
        extras = self.with_calibration * _CALIBRATION_SECONDS
        if isinstance(dataset, Profile):
            extras = (1 + self.with_tau + self.with_calibration) * _ESTIMATE_SECONDS
        return self.points * (solves * solve + extras)


def sweep(question: SweepQuestion) -> Sweep:
    study, axes = question.study, question.axes
    population = population_of(study.dataset)
    base = _inputs_of(study, population)
    meshes = np.meshgrid(*(np.array(axis.values) for axis in axes), indexing="ij")
    varied: dict[str, Array] = {a.input: m.ravel() for a, m in zip(axes, meshes, strict=True)}
    if "signal" in varied:
        population = with_unit_signal(population)
    n, n_minority, d = _sizes(question, population, varied)
    codes = _check_sizes(study, n, n_minority, d)

    # A point whose sizes contradict each other is solved at the study's own, and then left out.
    valid, exact = codes == 0, population.profile is None
    columns = {name: column for name, column in varied.items() if name in ("tau", "C")}
    columns["n_minority"] = np.where(valid, n_minority, population.n_minority)
    columns["n_majority"] = np.where(valid, n - n_minority, population.n_majority)
    columns["dimension_factor"] = np.where(valid, d / population.d, 1.0)
    columns["signal_factor"] = varied.get("signal", np.ones_like(n))
    search = Search.TAU if question.with_tau and exact else Search.NONE
    models = search_grid(population, study.learner, study.objective, search, **columns)
    fits, at_best_tau = models[0], models[-1]
    codes[valid] = at_best_tau.status[valid]

    results = dict(_forecasts(fits, at_best_tau if question.with_tau else None))
    if question.with_calibration:
        prevalence = study.objective.prevalence or n_minority / n
        signal = population.mahalanobis_signal * columns["signal_factor"]
        results |= _calibration(np.array(fits), (codes == 0) & exact, prevalence, signal)
    for i in [] if exact else np.flatnonzero(codes == 0):
        point = {name: column.item(i) for name, column in columns.items()}
        fit = Fit(*(column.item(i) for column in fits))
        for name, value in _estimates(question, population, point, fit):
            results[name][i] = value
    threshold = np.where(valid, separability_threshold(fits, population), np.nan)
    return Sweep(
        axes,
        {name: None if name in question.left_out else base[name] for name in varied},
        {name: column.tolist() for name, column in varied.items()},
        Columns(
            _STATUSES[codes].tolist(),
            _REGIMES[np.where(valid, fits.separable, 2).astype(int)].tolist(),
            listed(threshold),
            **{name: listed(np.where(codes, np.nan, value)) for name, value in results.items()},
        ),
        _boundary(axes, meshes, (n / d / threshold).reshape(meshes[0].shape)),
    )


def _estimates(
    question: SweepQuestion, population: Population, point: dict[str, float], fit: Fit
) -> Iterator[tuple[str, float | None]]:
    """For one point of a profile, what a single question would answer in place of the theory."""
    assert population.profile
    factors = np.array([1, point["dimension_factor"], point["signal_factor"] ** 2])
    population = replace(
        population,
        n_minority=point["n_minority"],
        n_majority=point["n_majority"],
        blocks=population.blocks * factors,
        # The quantiles say nothing of other features, and version 1 has none.
        profile=population.profile.model_copy(
            update={} if (factors == 1).all() else {"version": 1}
        ),
    )
    study, curves = question.study, np.empty((3, EDGES)) if question.with_calibration else NO_CURVES
    learner = replace(study.learner, tau=fit.tau, C=point.get("C", study.learner.C))
    model = assess(population, learner, study.objective, fit, curves)
    found = model.estimate
    yield from (("auc", found.auc), ("threshold", found.margin))
    yield from _errors("", found.as_trained.minority, found.as_trained.majority)
    yield from _errors(
        "threshold_", found.threshold.errors.minority, found.threshold.errors.majority
    )
    if question.with_tau:
        tau, minority, majority = np.nan, np.nan, np.nan
        with suppress(Refusal):
            best = best_tau(model)
            tau, minority, majority = best.value, best.errors.minority, best.errors.majority
        yield from (("best_tau", tau), *_errors("tau_", minority, majority))
    if question.with_calibration:
        for prefix, part in zip(_CONFIDENCES, calibration_of_profile(model, curves), strict=False):
            yield from ((prefix + name, getattr(part, name)) for name in Miscalibration._fields)


def _inputs_of(study: Study, population: Population) -> dict[str, float | None]:
    return {
        "pi": population.n_minority / population.n,
        "n": population.n,
        "n_minority": population.n_minority,
        "d": population.d,
        "delta": population.n / population.d,
        "signal": population.mahalanobis_signal,
        "tau": study.learner.tau,
        "C": study.learner.C,
    }


def _sizes(
    question: SweepQuestion, population: Population, varied: dict[str, Array]
) -> tuple[Array, Array, Array]:
    """n, the minority's rows and d at each point."""
    ones = np.ones(question.points)
    d = varied.get("d", population.d * ones)
    if "n" in varied:
        n = varied["n"]
    elif "delta" in varied:
        n = varied["delta"] * d
    elif "n_minority" in varied and "pi" in varied:
        n = varied["n_minority"] / varied["pi"]
    elif "n_minority" in varied and isinstance(question.study.dataset, Profile):
        n = varied["n_minority"] + population.n_majority
    else:
        n = population.n * ones

    if "n_minority" in varied:
        return n, varied["n_minority"], d
    if question.holds_minority_rows and "pi" not in varied:
        return n, population.n_minority * ones, d
    return n, n * varied.get("pi", population.n_minority / population.n), d


def _check_sizes(study: Study, n: Array, n_minority: Array, d: Array) -> Column:
    """The status of each point whose inputs contradict each other, and 0 for the rest."""
    codes = np.zeros(len(n), dtype=int)
    if not isinstance(study.dataset, Proportions):
        codes[n_minority < 2 - 1e-12] = _TOO_FEW
    share = n_minority / n
    codes[(share > 0.5 + 1e-15) | (share < 1e-9 - 1e-21) | (n / d > 1e12)] = _INVALID
    return codes


def _forecasts(fits: Column, at_best_tau: Column | None) -> Iterator[tuple[str, Array]]:
    hard = fits.loss == Loss.MAX_MARGIN
    unit = np.where(hard, fits.norm, 1.0)
    yield "rho", fits.rho
    yield "beta0", fits.midpoint / unit
    yield "norm", fits.norm / unit
    yield "kappa", np.where(hard, 1 / unit, np.nan)
    yield "auc", ndtr(2 * fits.shift / np.hypot(fits.std_minority, fits.std_majority))
    yield "threshold", fits.threshold
    yield from _errors("", fits.minority_error, fits.majority_error)
    yield from _errors("threshold_", fits.threshold_minority_error, fits.threshold_majority_error)
    if at_best_tau:
        yield "best_tau", at_best_tau.tau.copy()
        yield from _errors("tau_", at_best_tau.minority_error, at_best_tau.majority_error)


def _errors(prefix: str, minority: Column, majority: Column) -> Iterator[tuple[str, Column]]:
    errors = {"minority": minority, "majority": majority, "balanced": (minority + majority) / 2}
    return ((f"{prefix}{name}_error", np.copy(error)) for name, error in errors.items())


def _calibration(
    fits: Array, solved: Column, prevalence: Column, signal: Column
) -> dict[str, Array]:
    prevalence, signal, _ = np.broadcast_arrays(prevalence, signal, solved)
    metrics = np.full((len(Miscalibration._fields), len(solved), 3), np.nan)
    points = np.flatnonzero(solved)
    for start in range(0, len(points), _POINTS_AT_ONCE):
        part = points[start : start + _POINTS_AT_ONCE]
        fit, share = Fit(*fits[:, part, None]), prevalence[part, None]
        slopes, centres = (np.hstack(tuple(each)) for each in confidences(fit, share))
        metrics[:, part] = miscalibration(
            mixture_of(fit, share), signal[part, None], slopes, centres
        )
    return {
        prefix + name: column
        for i, prefix in enumerate(_CONFIDENCES)
        for name, column in zip(Miscalibration._fields, metrics[..., i], strict=True)
    }


def _boundary(axes: list[Axis], meshes: tuple[Array, ...], load: Array) -> dict[str, list[float]]:
    """Where `load`, which is n/d over its threshold, passes 1 between neighbours on any axis."""
    points = []
    for along in range(len(axes)):
        grid = np.moveaxis(np.array([*meshes, load]), along + 1, -1)
        before, after = grid[..., :-1], grid[..., 1:]
        crosses = ((before[-1] < 1) != (after[-1] < 1)) & np.isfinite(before[-1] + after[-1])
        before, after = before[:, crosses], after[:, crosses]
        share = (1 - before[-1]) / (after[-1] - before[-1])
        points.append((before + share * (after - before))[:-1])
    found = np.unique(np.hstack(points), axis=1)
    return {axis.input: column.tolist() for axis, column in zip(axes, found, strict=True)}
