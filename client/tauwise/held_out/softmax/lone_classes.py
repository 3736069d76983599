"""What a class of one row, or of one group, would score on a new row.

Such a class cannot be left out. A class's weights are a sum of its rows, so each row lifts its own
logit above the usual level by a part that it shares with its class and a part that is its own. The
shared part is the intraclass correlation ρ. In a class of n, a new row keeps nρ and each row's
correction is 1 − ρ, which gives ρ from the other classes, whatever their sizes: this is the
Spearman–Brown formula. A new row of a lone class keeps the share ρ of its one row's lift.
"""

import numpy as np

from tauwise._typing import Array, Codes


def shares_kept(lifts: Array, corrections: Array, of_row: Codes, groups: Array) -> Array:
    """For each class the share ρ of its lift that a new row keeps, or NaN if it is not lone.

    `lifts` and `corrections` are of some rows' own logits, and `groups` counts each class's groups.
    The lone classes get evenly spaced quantiles of the others' rows, since errors lie in the tail.
    """
    lone, rows = groups == 1, np.bincount(of_row)
    kept, known = lifts - corrections, ~lone[of_row]
    whole = np.bincount(of_row, kept + groups[of_row] * corrections) / rows
    seen = (kept / whole[of_row].clip(1e-100))[known].clip(0, 1)
    levels = (np.random.default_rng(0).permutation(lone.sum()) + 0.5) / lone.sum()
    shares = np.full(len(groups), np.nan)
    shares[lone] = np.quantile(seen, levels, weights=1 / rows[of_row[known]], method="inverted_cdf")
    return shares
