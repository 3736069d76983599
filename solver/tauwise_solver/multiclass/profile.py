"""Estimate the Gaussian classes behind a multiclass profile."""

import numpy as np
from scipy.special import fdtri

from tauwise_solver import constants
from tauwise_solver.estimation.spectrum import fit_dimensions
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass.model import Mixture, on_eigenvalues, sum_zero_basis
from tauwise_solver.summaries.multiclass import MulticlassProfile

ADMM_STEPS, ADMM_PENALTY = 100, 1e-2


def estimate(profile: MulticlassProfile) -> Mixture:
    """As for two classes, with a K × K table of inner products in place of one separation."""
    counts, class_df = profile.counts, np.array(profile.df)
    freedom = counts[:, None] - 1
    df = class_df.sum(axis=0)
    spare = freedom.sum() - df
    z = profile.ridge / spare
    leverage = class_df / (freedom - class_df)
    mean_variance = profile.trace / freedom.sum() / profile.d
    variances, dimensions = fit_dimensions(z, df, profile.d, mean_variance)

    basis = sum_zero_basis(len(counts))
    observed = spare[:, None, None] * (basis.T @ np.array(profile.gram) @ basis)
    # Each sample mean carries its own noise, which lengthens it and no other.
    noise = np.einsum("t,kt,ka,kb->tab", spare, leverage / counts[:, None], basis, basis)
    grams = _fit_grams(1 / (variances + z[:, None]), observed - noise, observed + noise)

    t = np.abs(df - df[0] / 2).argmin()
    spreads = _shrink(leverage[:, t] * spare[t] / df[t], counts)
    differ = _means_differ(counts, np.array(profile.gram[t]), leverage[:, t], df[t], spare[t])
    return Mixture(counts, spreads, variances, dimensions, basis @ grams @ basis.T, differ)


def _means_differ(counts: Array, gram: Array, leverage: Array, df: float, spare: float) -> bool:
    """An F test, at the 5% level, of the scatter between the classes against that of noise."""
    shares = counts / counts.sum()
    between = counts @ (np.diag(gram) - gram @ shares)
    noise = (1 - shares) @ leverage
    return bool(between > noise * fdtri((len(counts) - 1) * df, spare * max(df, 1), 0.95))


def _shrink(spreads: Array, counts: Array) -> Array:
    """Keep large differences of spread and drop small ones, in the manner of James and Stein.

    A spread is an average over all directions, and says little of the few that the logits use.
    """
    prior, usual = constants.CLASS_SPREAD_PRIOR_ROWS, constants.CLASS_SPREAD_SCATTER**2
    logarithms = np.log((((counts - 1) * spreads + prior) / (counts - 1 + prior)).clip(0.01))
    return np.asarray(np.exp(logarithms * (1 - usual / max(np.mean(logarithms**2), usual))))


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
    projected = np.tensordot(design.T * weights, whitener @ targets @ whitener, 1)
    inverse = np.linalg.inv(design.T @ design + ADMM_PENALTY * np.eye(len(lengths)))
    grams = dual = np.zeros_like(projected)
    for _ in range(ADMM_STEPS):
        free = np.tensordot(inverse, projected + ADMM_PENALTY * (grams - dual), 1)
        grams = on_eigenvalues(lambda values: values.clip(0), free + dual)
        dual = dual + free - grams
    root = np.linalg.inv(whitener)
    fitted: Array = root @ grams @ root / lengths[:, None, None]
    return fitted
