"""The answer for a model that is already fitted, from its held-out logits."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import ndtr

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.multiclass.answer import (
    MAX_CONFUSION_CLASSES,
    ConfusedPair,
    MulticlassForecast,
    Shifts,
    SoftmaxCalibration,
)
from tauwise_solver.multiclass.calibration import calibrate
from tauwise_solver.multiclass.pooling import Pooled, pool_rows
from tauwise_solver.multiclass.question import Array, FittedQuestion, HeldOutLogits, Label, Places

MOST_PAIRS = 20
# For a class of one row, as a share of the leads' spread. It falls with the cube root of the rows.
_BLUR = 0.8
NO_SIGNAL = Caveat(
    "no_signal",
    "The features may say nothing about the labels: the model cannot be told from guessing, and "
    "no shift changes that.",
)
# The error of each rougher way to hold rows out, as a standard deviation of an error's log-odds.
# Two of them also shrink a rare class by the rows that are left out.
_DOUBTS = {"borrowed": 0.4, "each_against_rest": 0.2, "out_of_fold": 0.2}
_BORROWED = Caveat(
    "not_at_optimum",
    "The model is not at the minimum of a penalised cross-entropy, so the nearest one that is "
    "stood in for it, and the forecast is rough. For a closer one, train to convergence with "
    "weight decay, or give out-of-fold scores to `summarize_scores`.",
)
_MOSTLY_SINGLE_ROWS = Caveat(
    "few_minority_rows",
    "Most classes have a single row. Their errors are predicted from the other classes', and may "
    "be further off than the intervals say.",
)


def forecast_fitted(question: FittedQuestion) -> MulticlassForecast:
    logits, aim = question.dataset, question.aim
    count = len(logits.counts)
    shares = logits.weights / np.bincount(logits.classes, logits.weights)[logits.classes]
    fit = calibrate(logits, shares)
    shifts = (fit.offsets + np.log(aim.stakes)) / fit.slope
    shifts -= shifts.mean()

    trained, trained_pairs = _judge(logits, shares, logits.rivals, logits.leads)
    rivals, leads = _with_most_favoured(logits, shifts)
    leads = leads + shifts[rivals]
    leads -= (shifts[logits.classes] - fit.flattery / fit.slope)[:, None]
    shifted, pairs = _judge(logits, shares, rivals, leads)

    offsets = fit.offsets + np.log(aim.priors)
    if aim.stakes @ trained.errors <= aim.stakes @ shifted.errors:
        shifts, shifted, pairs = 0 * shifts, trained, trained_pairs
        if aim.costs is None:  # Equally common classes are then equally likely at the boundaries.
            offsets = np.log(aim.priors)

    errors = shifted.answer(aim)
    warnings = [_MOSTLY_SINGLE_ROWS] if np.median(logits.counts) < 2 else []
    if logits.method == "borrowed":
        warnings.append(_BORROWED)
    if shifted.interval(aim.stakes)[1] >= 1 - 1 / count and aim.costs is None:
        warnings.append(NO_SIGNAL)
    return MulticlassForecast(
        labels=list(logits.labels),
        counts=logits.rows,
        errors=trained.answer(aim),
        confusion=_confusion(trained, trained_pairs),
        recommended=Shifts(
            shifts.tolist(), errors, _confusion(shifted, pairs), most_confused(pairs, logits.labels)
        ),
        calibration=SoftmaxCalibration(fit.slope, (offsets - offsets.mean()).tolist()),
        logits=None,
        warnings=warnings,
    )


def most_confused(shares: sparse.coo_array, labels: tuple[Label, ...]) -> list[ConfusedPair]:
    """The largest entries of a confusion matrix that lie off its diagonal."""
    size = np.where(shares.row == shares.col, 0, shares.data).round(6)
    return [
        ConfusedPair(labels[shares.row[at]], labels[shares.col[at]], float(size[at]))
        for at in np.argsort(-size, kind="stable")[:MOST_PAIRS]
        if size[at] > 0
    ]


def _with_most_favoured(logits: HeldOutLogits, shifts: Array) -> tuple[Places, Array]:
    """Each row's rivals and their leads, with the class that the shifts favour most.

    Where the features say little, that class wins rows that did not keep it. It is taken to stand
    as far below its usual logit as the weakest rival that was kept.
    """
    if logits.stands_for.max() == 1:
        return logits.rivals, logits.leads
    second, first = np.argsort(logits.means + shifts)[-2:]
    favoured = np.where(logits.classes == first, second, first)
    lead = (logits.leads - logits.means[logits.rivals]).min(axis=1) + logits.means[favoured]
    return np.column_stack([logits.rivals, favoured]), np.column_stack([logits.leads, lead])


def _judge(
    logits: HeldOutLogits, shares: Array, rivals: Places, leads: Array
) -> tuple[Pooled, sparse.coo_array]:
    """The class errors, and as much of the confusion matrix as each class's own rows show."""
    strongest = np.arange(len(leads)), leads.argmax(axis=1)
    mistakes = _chances_of_mistakes(leads[strongest], logits, shares)
    pooled = pool_rows(mistakes, logits.classes, shares, logits.groups, logits.counts)
    pooled = replace(pooled, doubt=_DOUBTS.get(logits.method, pooled.doubt))
    seen = mistakes * shares * pooled.trust[logits.classes]
    places = logits.classes, rivals[strongest]
    pairs = sparse.coo_array((seen, places), shape=(len(logits.counts),) * 2)
    pairs.sum_duplicates()
    return pooled, pairs


def _chances_of_mistakes(leads: Array, logits: HeldOutLogits, shares: Array) -> Array:
    """A near miss says more than a 0 does, where rows are few. So each row's lead is blurred, and
    drawn toward the usual lead at its class's size so that the leads spread no wider for it."""
    classes, counts = logits.classes, logits.counts
    units = np.arange(len(classes)) if logits.groups is None else logits.groups
    rows = np.bincount(np.unique(units * len(counts) + classes) % len(counts))[classes]
    # A row that no model could miss, or get, says nothing of how the others spread.
    tamed = leads.clip(*np.quantile(leads, [0.05, 0.95]))
    sizes = np.log(counts)[classes]
    design = np.column_stack([np.ones(len(leads)), sizes - sizes.mean()])
    weights = rows**-0.5
    usual = design @ np.linalg.lstsq(design.T * weights @ design, design.T * weights @ tamed)[0]
    spread = np.sqrt(np.average((tamed - usual) ** 2, weights=weights)) + 1e-200
    blur = _BLUR * rows ** (-1 / 3)
    drawn = usual + (leads - usual) * np.sqrt(1 - blur**2)
    probits = drawn.clip(-9 * spread, 9 * spread) / (blur * spread)
    return np.asarray(ndtr(probits + _lift(probits, leads > 0, units, shares)))


def _lift(probits: Array, wrong: NDArray[np.bool_], units: Places, shares: Array) -> float:
    """What to add to the blurred leads so that the blur hides no mistakes.

    The blur keeps the share of mistakes if the leads are bell-shaped. Among many rivals that nearly
    tie they are not: most rows lose narrowly, none wins by much, and the blur turns losses into
    wins. A plain count is noisier but has no such bias. So the mistakes that it shows beyond the
    blur's are put back, the more fully the further they pass Schwarz's criterion.
    """
    chances = ndtr(probits)
    hidden = wrong - chances
    excess = hidden.sum()
    variance = np.sum(np.bincount(units, hidden - hidden.mean()) ** 2)
    by_chance = np.sqrt(variance * np.log(len(np.unique(units))))
    if excess <= by_chance:
        return 0.0
    total = chances.sum() + excess - by_chance**2 / excess

    def surplus(lift: float) -> float:
        # Held-out rows can do worse than guessing, since each counts against its own class. New
        # rows do not, so the lift stops where they would be right in one class's worth of rows.
        lifted = ndtr(probits + lift)
        return float(max(lifted.sum() - total, 1 - shares @ (1 - lifted)))

    return 0.0 if surplus(0) >= 0 else float(brentq(surplus, 0, 9 - probits.min(), xtol=1e-4))


def _confusion(pooled: Pooled, pairs: sparse.coo_array) -> list[list[float]] | None:
    """What a class's own rows leave unexplained goes where the other classes' mistakes go."""
    count = len(pooled.errors)
    if count > MAX_CONFUSION_CLASSES:
        return None
    seen = pairs.toarray()
    usual = (seen.sum(axis=0) + 1e-9) * (1 - np.eye(count))
    unseen = (pooled.errors - seen.sum(axis=1)).clip(0) / usual.sum(axis=1)
    matrix = seen + unseen[:, None] * usual + np.diag(1 - pooled.errors)
    return list(matrix.tolist())
