"""How much less rows tell when they come in clusters, such as groups or periods."""

import numpy as np
from scipy.special import ndtri

from tauwise._typing import Array, Codes


def normal_scores(values: Array, among: Array) -> Array:
    """The standard normal quantiles at the values' ranks among those that are known."""
    ordered = np.sort(among[~np.isnan(among)])
    middle = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
    return np.asarray(ndtri((middle + 0.5) / (len(ordered) + 1)))


def correlation_within(values: Array, cells: Codes, clusters: Codes) -> float:
    """Between two rows of one cell and cluster, by the analysis of variance. Cells are numbered
    from 0 without a gap, and may differ in their means."""
    units, of_cell = _units(cells, clusters)
    sizes, rows = np.bincount(units), np.bincount(cells)
    total = np.sum((values - (np.bincount(cells, values) / rows)[cells]) ** 2)
    within = np.sum((values - (np.bincount(units, values) / sizes)[units]) ** 2)
    within /= max(len(values) - len(sizes), 1)
    rows_apart = len(values) - np.sum(sizes**2 / rows[of_cell])
    if len(sizes) in (len(rows), len(values)) or not total:
        # A cell in a single cluster cannot show how another would differ.
        return float(len(sizes) == len(rows))
    between = max(total - (len(values) - len(rows)) * within, 0) / rows_apart
    return float(between / (between + within))


def variance_of_means(
    values: Array, cells: Codes, weights: Array, *clusterings: Codes | None
) -> Array:
    """Of each cell's weighted mean, as a share of one row's: 1 over Kish's effective sample size,
    under whichever of the clusterings leaves the least."""
    shares = weights / np.bincount(cells, weights)[cells]
    variance = apart = np.bincount(cells, shares**2)
    for clusters in (each for each in clusterings if each is not None):
        units, of_cell = _units(cells, clusters)
        together = np.bincount(of_cell, np.bincount(units, shares) ** 2)
        correlation = correlation_within(values, cells, clusters)
        variance = np.maximum(variance, apart + correlation * (together - apart))
    return variance


def _units(cells: Codes, clusters: Codes) -> tuple[Codes, Codes]:
    """A number for each row, shared by those of its cell and cluster; and each number's cell."""
    count = cells.max() + 1
    found, units = np.unique(clusters * count + cells, return_inverse=True)
    return units, found % count
