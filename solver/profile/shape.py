"""How far a profile's data stray from the picture of two Gaussian clouds of independent rows."""

import math
from dataclasses import dataclass

import numpy as np

from solver.kernel.problem import Table
from solver.study import PerClass, Profile

# A class's leverage grows as the ridge shrinks. Beside the other class's, natural data keep more
# than the second of these shares of that growth, and mixtures of a few rows less than the first.
_MIXED_GROWTH, _NATURAL_GROWTH = 0.2, 0.33


@dataclass
class Shape:
    skewness: float
    """Of the majority's scores; the minority has too few rows to tell."""
    kurtosis: PerClass
    """The excess kurtosis of each class's scores."""
    repeated: PerClass
    """From 0 to 1: how much of the apparent separation may come of copied or invented rows."""


def shape_of(profile: Profile, z: float) -> Shape:
    """At the z of a fitted learner."""
    freedom = np.array([[profile.n_minority - 1], [profile.n_majority - 1]])
    class_df = np.array([profile.df_minority, profile.df_majority])
    spare = freedom.sum() - class_df.sum(axis=0)
    at = min(int(np.searchsorted(profile.ridge / spare, z)), len(spare) - 1)

    # Copies mislead only as far as the model has the freedom to memorise rows.
    copies = np.array([profile.copies_minority, profile.copies_majority])
    memorised = np.minimum(class_df[:, at].sum() / (freedom[:, 0] + 1) / (1 - copies), 1)
    repeated = np.maximum(np.sqrt(copies) * memorised, _thinness(class_df, freedom, spare))
    return Shape(
        profile.skewness_majority[at],
        PerClass(profile.kurtosis_minority[at], profile.kurtosis_majority[at]),
        PerClass(*repeated.tolist()),
    )


def _thinness(class_df: Table, freedom: Table, spare: Table) -> Table:
    """Rows mixed from a few originals span few directions, so their leverage soon stops growing."""
    halfway = int(np.argmax(spare >= freedom.sum() / 2))
    leverage = (class_df / (freedom - class_df))[:, [halfway, -1]] + math.ulp(1.0)
    growth = leverage[:, 0] / leverage[:, 1]
    return np.asarray(np.interp(growth / growth.max(), (_MIXED_GROWTH, _NATURAL_GROWTH), (1, 0)))
