"""Adaptive ridge regression on the ramps, for when few of the columns matter.

A first fit shows how much each column does, and a second penalises it by the inverse square of
that, as the adaptive lasso does (Zou, 2006). The penalties depend on the labels, so the rows are
held out by folds.
"""

import math

import numpy as np

from tauwise._threads import threads_for
from tauwise._typing import Array, Codes
from tauwise.constants import CONSTANTS
from tauwise.data.groups import even_sample, folds_of
from tauwise.ensemble.feature_maps import Ramps
from tauwise.ensemble.folds import fit_with_folds, without
from tauwise.ensemble.heads import Head, ridge
from tauwise.held_out.binary.design import Design

# A large majority is thinned, since it is the minority that limits what can be learnt.
_FOLDS, _MOST_ROWS = 5, 750


def fit_adaptive(
    ramps: Ramps, X: Array, of_row: Codes, weights: Array, groups: Codes | None, seed: int
) -> tuple[Head, Array]:
    """For two classes. With each row's held-out score."""
    in_sample = np.isin(np.arange(len(X)), even_sample(of_row, None, _MOST_ROWS, _MOST_ROWS))
    features = ramps(X[in_sample])

    def fit(rows: Array) -> Head:
        rows = rows & in_sample
        own = features[rows[in_sample]]
        given = of_row[rows, None], without(~rows, weights, of_row)[rows], CONSTANTS.adaptive_C
        first = ridge(Design(own, math.inf), *given)[0][:, 0]
        scales = np.sqrt(np.bincount(ramps.columns, first**2), dtype=np.float32)[ramps.columns]
        coefficients, bias, *_ = ridge(Design(own * scales, math.inf), *given)
        return Head(ramps, coefficients * scales[:, None], bias)

    with threads_for(features.size * min(features.shape)):
        return fit_with_folds(fit, X, folds_of(of_row, groups, _FOLDS, seed), "adaptive ridge")
