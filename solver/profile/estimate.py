"""Estimate the population behind a profile."""

from functools import lru_cache

import numpy as np

from solver.kernel.problem import Table
from solver.profile.blocks import fit_dimensions, fit_non_negative
from solver.study import Profile

_PRIOR_ROWS = 10


@lru_cache(maxsize=256)
def estimate(profile: Profile) -> tuple[Table, Table]:
    """The blocks and the spreads."""
    rows = np.array([[profile.n_minority], [profile.n_majority]], dtype=float)
    freedom = rows - 1
    class_df = np.array([profile.df_minority, profile.df_majority])
    df = class_df.sum(axis=0)
    spare = freedom.sum() - df
    z = np.array(profile.ridge) / spare
    leverage = class_df / (freedom - class_df)
    separation = np.array(profile.separation)
    signal_sum = spare * (separation - (leverage / rows).sum(axis=0)) / 4

    mean_variance = profile.trace / freedom.sum() / profile.d
    variances, dimensions = fit_dimensions(z, df, profile.d, mean_variance)
    weights = 1 / (spare * separation)
    signals = fit_non_negative(weights[:, None] / (variances + z[:, None]), weights * signal_sum)
    blocks = np.column_stack([variances, dimensions, signals])[(dimensions > 0) | (signals > 0)]

    prox_factors = leverage * spare / df
    variance = np.array([profile.variance_minority, profile.variance_majority])
    pooled = (freedom * variance).sum(axis=0) / freedom.sum()
    variance = (freedom * variance + _PRIOR_ROWS * prox_factors * pooled) / (freedom + _PRIOR_ROWS)
    variance_factors = variance * freedom.sum() / (freedom * variance).sum(axis=0)
    columns = [z, prox_factors[0], variance_factors[0], prox_factors[1], variance_factors[1]]
    return blocks, np.log(np.column_stack(columns))
