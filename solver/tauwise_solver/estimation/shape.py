"""How far a profile's data stray from the picture of two Gaussian clouds of independent rows."""

import math
from dataclasses import dataclass

import numpy as np

from tauwise_solver.per_class import PerClass
from tauwise_solver.summaries import Profile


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
    df = np.add(profile.df_minority, profile.df_majority)
    at = min(int(np.searchsorted(profile.ridge / (profile.n - 2 - df), z)), len(df) - 1)

    def repeated(rows: int, distinct: float) -> float:
        # Copies mislead only as far as the model has the freedom to memorise rows.
        return math.sqrt(1 - distinct / rows) * min(float(df[at]) / distinct, 1)

    distinct = profile.distinct_rows
    return Shape(
        profile.skewness_majority[at],
        PerClass(profile.kurtosis_minority[at], profile.kurtosis_majority[at]),
        PerClass(
            repeated(profile.n_minority, distinct.minority),
            repeated(profile.n_majority, distinct.majority),
        ),
    )
