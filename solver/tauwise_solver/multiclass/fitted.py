"""The answer for a model that is already fitted, from its held-out logits.

A temperature and shifts calibrate the logits. A free shift would overfit a class of two rows. So
each is linear in four traits of its class, fitted to all classes together, plus a shrunk residual.
"""

from dataclasses import replace

import numpy as np
import scipy
from scipy.special import expit, logit, ndtr

from tauwise_solver import constants
from tauwise_solver.caveats import caveats
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass import answer
from tauwise_solver.multiclass.model import FittedQuestion
from tauwise_solver.multiclass.pooling import Pooled, pool_rows
from tauwise_solver.questions import abstention
from tauwise_solver.requests.base import Label
from tauwise_solver.softmax import fit_softmax, loss_and_probabilities
from tauwise_solver.summaries.multiclass import HeldOutLogits, Indices

MOST_PAIRS = 20
_LEAST_SLOPE = 0.01
_RESIDUAL_STEPS = 4
_LOG_ODDS_TO_A_PROBIT = 1.7


def forecast_fitted(question: FittedQuestion) -> answer.MulticlassForecast:
    logits, objective = question.dataset, question.objective
    weights = np.ones(len(logits.classes)) if logits.weights is None else logits.weights
    shares = weights / np.bincount(logits.classes, weights)[logits.classes]
    slope, balanced, self_influence = calibrate(logits, shares)
    shifts = (balanced + np.log(objective.weights)) / slope
    shifts -= shifts.mean()

    trained, trained_pairs = _judge(logits, shares, logits.rivals, logits.leads)
    competitors, relative = _with_most_favoured(logits, shifts)
    own_shifts = shifts[logits.classes] - self_influence / slope
    relative = relative + shifts[competitors] - own_shifts[:, None]
    shifted, pairs = _judge(logits, shares, competitors, relative)
    if logits.method == "out_of_fold":
        # In any folds, a row is judged by a model that lacks at least that row of its class.
        # Only once the classes are balanced does their curve show what a row is worth.
        gains = shifted.gains(np.maximum(logits.sizes - 1, 1), logits.sizes)
        trained, shifted = (
            replace(each, errors=expit(logit(each.errors) - gains)) for each in (trained, shifted)
        )

    offsets = balanced + np.log(objective.priors)
    if objective.weights @ trained.errors <= objective.weights @ shifted.errors:
        shifts, shifted, pairs = 0 * shifts, trained, trained_pairs
        relative = logits.leads
        if objective.costs is None:  # Equally common classes are equally likely at the boundaries.
            offsets = np.log(objective.priors)

    accepted = objective.accuracy and abstention.of_many_classes(
        logits, shares, relative, objective
    )
    confused, guessing = most_confused(pairs, logits.labels), 1 - 1 / len(shifts)
    return answer.MulticlassForecast(
        labels=logits.labels,
        counts=logits.counts.tolist(),
        errors=trained.answer(objective),
        confusion=_confusion(trained, trained_pairs),
        recommended=answer.Shifts(
            shifts.tolist(), shifted.answer(objective), _confusion(shifted, pairs), confused
        ),
        calibration=answer.SoftmaxCalibration(slope, (offsets - offsets.mean()).tolist()),
        logits=None,
        warnings=caveats(
            few_minority_rows=np.median(logits.sizes) < 2,
            no_signal=objective.costs is None
            and shifted.interval(objective.weights)[1] >= guessing,
        )
        + abstention.warnings_of(accepted),
        abstention=accepted,
    )


def most_confused(
    shares: "scipy.sparse.coo_array", labels: list[Label]
) -> list[answer.ConfusedPair]:
    """The largest entries of a confusion matrix that lie off its diagonal."""
    size = np.where(shares.row == shares.col, 0, shares.data).round(6)
    return [
        answer.ConfusedPair(labels[shares.row[at]], labels[shares.col[at]], float(size[at]))
        for at in np.argsort(-size, kind="stable")[:MOST_PAIRS]
        if size[at] > 0
    ]


def _with_most_favoured(logits: HeldOutLogits, shifts: Array) -> tuple[Indices, Array]:
    """Each row's competing classes and relative logits, with the class that the shifts favour most.

    Where the features say little, that class wins rows that did not keep it. It is taken to stand
    as far below its usual logit as the weakest competitor that was kept.
    """
    competitors, relative = logits.rivals, logits.leads
    if logits.stands_for.max() == 1:
        return competitors, relative
    second, first = np.argsort(logits.means + shifts)[-2:]
    favoured = np.where(logits.classes == first, second, first)
    its_logit = (relative - logits.means[competitors]).min(axis=1) + logits.means[favoured]
    return np.column_stack([competitors, favoured]), np.column_stack([relative, its_logit])


def _judge(
    logits: HeldOutLogits, shares: Array, competitors: Indices, relative: Array
) -> tuple[Pooled, "scipy.sparse.coo_array"]:
    """The class errors, and as much of the confusion matrix as each class's own rows show."""
    strongest = np.arange(len(relative)), relative.argmax(axis=1)
    mistakes = _chances_of_mistakes(relative[strongest], logits, shares)
    pooled = pool_rows(mistakes, logits.classes, shares, logits.groups, logits.sizes)
    error = constants.HELD_OUT_ERROR * (1 if logits.method in ("one_fit", "given") else 2)
    error = float(np.hypot(error, _LOG_ODDS_TO_A_PROBIT * logits.period_error))
    seen = mistakes * shares * pooled.own_weights[logits.classes]
    places = logits.classes, competitors[strongest]
    pairs = scipy.sparse.coo_array((seen, places), shape=(len(logits.sizes),) * 2)
    pairs.sum_duplicates()
    return replace(pooled, method_error=error), pairs


def _chances_of_mistakes(deficits: Array, logits: HeldOutLogits, shares: Array) -> Array:
    """A kernel estimate, from each row's deficit: its strongest competitor's logit less its own.

    Where rows are few, a near miss says more than a count does. The deficits are first shrunk
    toward the usual one at their class's size, so that smoothing leaves their variance as it was.
    """
    classes, counts = logits.classes, logits.sizes
    groups = np.arange(len(classes)) if logits.groups is None else logits.groups
    rows = logits.cells()[1][classes]
    # A row that no model could miss, or get, says nothing of how the others spread.
    clipped = deficits.clip(*np.quantile(deficits, [0.05, 0.95]))
    sizes = np.log(counts)[classes]
    design = np.column_stack([np.ones(len(deficits)), sizes - sizes.mean()])
    weights = rows**-0.5
    usual = design @ np.linalg.lstsq(design.T * weights @ design, design.T * weights @ clipped)[0]
    spread = np.sqrt(np.average((clipped - usual) ** 2, weights=weights)) + 1e-200
    bandwidth = constants.LOGIT_BANDWIDTH * rows ** (-1 / 3)
    shrunk = usual + (deficits - usual) * np.sqrt(1 - bandwidth**2)
    probits = shrunk.clip(-9 * spread, 9 * spread) / (bandwidth * spread)
    return _toward_the_count(ndtr(probits), np.heaviside(deficits, 0), groups, shares)


def _toward_the_count(chances: Array, wrong: Array, groups: Indices, shares: Array) -> Array:
    """The chances, with any mistakes that smoothing has hidden put back.

    Smoothing keeps the share of mistakes if the deficits are Gaussian. Among many classes that
    nearly tie they are not: most rows lose narrowly, none wins by much, and smoothing turns losses
    into wins. A plain count is noisier but has no such bias. So the further mistakes that it shows
    are put back once they pass the Bayesian information criterion, and all of them from twice it.
    """
    hidden = wrong - chances
    variance = np.sum(np.bincount(groups, hidden - hidden.mean()) ** 2)
    by_chance = np.sqrt(variance * np.log(len(np.unique(groups)))) + 1e-9
    if hidden.sum() <= by_chance:
        return chances
    # Held-out rows can do worse than guessing, since each counts against its own class. New rows
    # do not, so this stops where they would be right in one class's worth of rows.
    most = float(shares @ (1 - chances) - 1) / max(float(shares @ hidden), 1e-9)
    return np.asarray(chances + hidden * np.clip(min(most, hidden.sum() / by_chance - 1), 0, 1))


def _confusion(pooled: Pooled, pairs: "scipy.sparse.coo_array") -> list[list[float]] | None:
    """What a class's own rows leave unexplained goes where the other classes' mistakes go."""
    count = len(pooled.errors)
    if count > answer.MAX_CONFUSION_CLASSES:
        return None
    seen = pairs.toarray()
    usual = (seen.sum(axis=0) + 1e-9) * (1 - np.eye(count))
    unseen = (pooled.errors - seen.sum(axis=1)).clip(0) / usual.sum(axis=1)
    matrix = seen + unseen[:, None] * usual + np.diag(1 - pooled.errors)
    return list(matrix.tolist())


def calibrate(logits: HeldOutLogits, shares: Array) -> tuple[float, Array, Array]:
    """The slope, the offsets, and how much each row's group raised its class's offset.

    Were the classes equally common, their probabilities would be softmax(slope·z + offsets).
    `shares` are each row's share of its class.
    """
    count, own, others = len(logits.sizes), logits.classes, logits.rivals.T
    cells, totals = logits.cells()
    weights = totals[own] * shares
    spread = float(np.sqrt(np.mean(logits.spreads**2)))
    traits = _traits(logits)

    # Everything is a competing class's less the row's own, laid out as (…, competitors, rows).
    centred = (logits.leads.T - logits.means[others] + logits.means[own]) / spread
    design = np.concatenate([centred[None], traits[:, others] - traits[:, None, own]])
    log_totals = np.log(totals.clip(1e-100))
    base = np.log(logits.stands_for)[:, None] + log_totals[others] - log_totals[own]
    precision = np.array([constants.SLOPE_PRIOR, *[constants.TRAIT_PRIOR] * len(traits)]) ** -2
    start = np.append(2.0, np.zeros(len(traits)))
    line, _ = fit_softmax(design, base, weights, precision, start, 0.05, _LEAST_SLOPE)

    # The residuals take Newton steps with a diagonal Hessian, since there may be thousands.
    base += np.tensordot(line, design, 1)
    prior, residuals = constants.RESIDUAL_PRIOR**-2, np.zeros(count)
    for _ in range(_RESIDUAL_STEPS):
        chances = loss_and_probabilities(base + residuals[others] - residuals[own])[1]
        wrong, weighted = chances.sum(axis=0), chances * weights
        gradient = np.bincount(others.ravel(), weighted.ravel(), count) + prior * residuals
        gradient -= np.bincount(own, weights * wrong, count)
        curvature = np.bincount(others.ravel(), (weighted * (1 - chances)).ravel(), count) + prior
        curvature += np.bincount(own, weights * wrong * (1 - wrong), count)
        # Two classes that are confused each close the whole gap, so a full step would overshoot.
        residuals -= (0.7 * gradient / curvature).clip(-1, 1)

    slope = line[0] / spread
    offsets = line[1:] @ traits + residuals - slope * logits.means
    return slope, offsets, np.bincount(cells, weights * wrong)[cells] / curvature[own]


def _traits(logits: HeldOutLogits) -> Array:
    """(4, K) Each class's size in two forms, and its logit's mean and spread, standardised."""
    traits = np.array([np.log(logits.sizes), logits.sizes**-0.5, logits.means, logits.spreads])
    least = np.array([0.1, 0.01, *[0.01 * logits.spreads.mean()] * 2])
    traits -= traits.mean(axis=1, keepdims=True)
    return np.asarray(traits / np.maximum(traits.std(axis=1), least)[:, None])
