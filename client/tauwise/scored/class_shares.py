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
    weights = shares[own] * weights / np.bincount(own, weights)[own]
    weights /= weights.sum()
    together = weights if known.groups is None else np.bincount(known.groups, weights)
    variance = max(before.var(), now.var(), 1e-12)
    variance *= together @ together + 1 / len(now) + CONSTANTS.harmless_drift**2
    return float((now.mean() - weights @ before) / np.sqrt(variance))
