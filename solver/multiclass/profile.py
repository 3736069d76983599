"""Estimate the Gaussian classes behind a multiclass profile."""

import numpy as np

from solver.multiclass.model import Array, Mixture, contrasts, on_eigenvalues
from solver.multiclass.question import MulticlassProfile
from solver.profile.blocks import fit_dimensions

ADMM_STEPS = 100
ADMM_STIFFNESS = 1e-2
PRIOR_ROWS = 2


def estimate(profile: MulticlassProfile) -> Mixture:
    """As for two classes, with a K × K table of inner products in place of one separation."""
    counts, class_df = np.array(profile.counts, dtype=float), np.array(profile.df)
    freedom = counts[:, None] - 1
    df = class_df.sum(axis=0)
    spare = freedom.sum() - df
    z = np.array(profile.ridge) / spare
    leverage = class_df / (freedom - class_df)
    mean_variance = profile.trace / freedom.sum() / profile.d
    variances, dimensions = fit_dimensions(z, df, profile.d, mean_variance)

    basis = contrasts(len(counts))
    observed = spare[:, None, None] * (basis.T @ np.array(profile.gram) @ basis)
    # Each sample mean carries its own noise, which lengthens it and no other.
    noise = np.einsum("t,kt,ka,kb->tab", spare, leverage / counts[:, None], basis, basis)
    grams = _fit_grams(1 / (variances + z[:, None]), observed - noise, observed + noise)

    spreads = (leverage * spare / df)[:, np.abs(df - df[0] / 2).argmin()]
    spreads = (freedom[:, 0] * spreads + PRIOR_ROWS) / (freedom[:, 0] + PRIOR_ROWS)
    return Mixture(counts, spreads.clip(0.01), variances, dimensions, basis @ grams @ basis.T)


def _fit_grams(design: Array, targets: Array, sizes: Array) -> Array:
    """Positive semidefinite Γ_j for which Σ_j design[t, j]·Γ_j follows targets[t], by ADMM.

    Misfit is measured relative to `sizes`, so that every ridge value and every contrast counts.
    """
    middle = sizes[len(sizes) // 2]
    whitener = on_eigenvalues(lambda values: values.clip(1e-9 * values[-1]) ** -0.5, middle)
    weights = 1 / np.linalg.trace(whitener @ sizes @ whitener)
    design = weights[:, None] * design
    lengths = np.linalg.norm(design, axis=0)
    design /= lengths
    aim = np.tensordot(design.T * weights, whitener @ targets @ whitener, 1)
    inverse = np.linalg.inv(design.T @ design + ADMM_STIFFNESS * np.eye(len(lengths)))
    grams = dual = np.zeros_like(aim)
    for _ in range(ADMM_STEPS):
        free = np.tensordot(inverse, aim + ADMM_STIFFNESS * (grams - dual), 1)
        grams = on_eigenvalues(lambda values: values.clip(0), free + dual)
        dual = dual + free - grams
    root = np.linalg.inv(whitener)
    fitted: Array = root @ grams @ root / lengths[:, None, None]
    return fitted
