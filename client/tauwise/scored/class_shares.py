"""Each class's share of unlabelled rows, for many classes, and whether those explain the scores."""

import numpy as np
from scipy.special import expit, softmax

from tauwise._typing import Array
from tauwise.constants import CONSTANTS
from tauwise_solver.answers.estimate import Estimate
from tauwise_solver.estimation.smoothing.evaluate import Z_90
from tauwise_solver.multiclass.answer import SoftmaxCalibration
from tauwise_solver.summaries.multiclass import HeldOutLogits

_MOST_STEPS = 300
# Of the variance within a class, since an estimate by moments may be negative.
_LEAST_BETWEEN = 0.02


def shares_of(logits: Array, known: HeldOutLogits, line: SoftmaxCalibration) -> list[Estimate]:
    """By EM (Saerens, Latinne and Decaestecker, Neural Computation 14, 2002). `line` calibrates the
    logits for equally common classes.

    Plain EM trusts the calibration fully, and with a weak model gives all rows to a few classes. So
    each class gets half a new row, and as large a share as one labelled row has.
    """
    likelihoods = softmax(line.slope * logits + line.offsets, axis=1)
    rows, shares = len(logits), known.shares / known.shares.sum()
    prior = 0.5 + rows / known.sizes.sum()
    for _ in range(_MOST_STEPS):
        counts = shares * (1 / (likelihoods @ shares) @ likelihoods) + prior
        before, shares = shares, counts / counts.sum()
        if np.abs(shares - before).max() < 0.01 / rows:
            break
    chances = likelihoods * shares / (likelihoods @ shares)[:, None]
    # A class's purity is its mean probability among its own rows. A count of n rows has the
    # relative variance 1/(n·purity). The class's offset has the variance 1/(m·(1 − purity)) for m
    # labelled rows, and EM multiplies an error in it by (1 − purity)/purity.
    purity = (np.einsum("ij,ij->j", chances, chances) / chances.sum(axis=0).clip(1e-9)).clip(
        1e-3, 1
    )
    by_count = (1 - shares) / (counts * purity)
    by_offset = (1 - purity) / (known.sizes * purity**2)
    # On the scale of the arcsine, where a share's interval can reach 0.
    reach = Z_90 * np.sqrt((by_count + by_offset) * shares / (1 - shares)) / 2
    limits = np.sin((np.arcsin(np.sqrt(shares)) + np.outer([-1, 1], reach)).clip(0, np.pi / 2)) ** 2
    return [Estimate(*each) for each in np.vstack([shares, limits]).T.tolist()]


def misfit_of(
    logits: Array, known: HeldOutLogits, line: SoftmaxCalibration, shares: Array
) -> float:
    """In standard errors: how much surer the model is of the new rows than of labelled rows that
    are mixed in these shares. Sureness is the lead of the first class over the second."""
    offsets, own = np.array(line.offsets), known.classes
    relative = line.slope * known.leads + offsets[known.rivals] - offsets[own, None]
    before, now = (
        expit(np.diff(np.partition(each, -2)[:, -2:])[:, 0])
        for each in (np.pad(relative, [(0, 0), (1, 0)]), line.slope * logits + offsets)
    )
    weights = np.ones(len(own)) if known.weights is None else known.weights
    totals = np.bincount(own, weights, len(shares)).clip(1e-100)
    means = np.bincount(own, weights * before, len(shares)) / totals
    units = np.arange(len(own)) if known.groups is None else known.groups
    rows = np.bincount(np.unique(units * len(shares) + own) % len(shares), minlength=len(shares))
    # Two rows say little of their class's mean, so it is shrunk to the others' (empirical Bayes).
    within = max(np.sum((before - means[own]) ** 2) / max(len(own) - len(shares), 1), 1e-6)
    seen = rows > 0
    between = max(means[seen].var() - np.mean(within / rows[seen]), _LEAST_BETWEEN * within)
    trust = rows / (rows + within / between)
    expected = shares @ (trust * means + (1 - trust) * np.average(means, weights=trust))
    variance = between * (shares**2 @ (1 - trust) + (shares @ (1 - trust)) ** 2 / trust.sum())
    variance += (within + between) * (1 / len(now) + CONSTANTS.harmless_drift**2)
    return float((now.mean() - expected) / np.sqrt(variance))
