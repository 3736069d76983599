"""The fitted numbers that the compiled code takes. Their values are in `estimation.constants`."""

from typing import NamedTuple


class Settings(NamedTuple):
    usual_distance: float
    """The prior's median for the distance between the classes' means, in standard deviations."""
    log_distance_variance: float
    """The prior's variance, in the logarithm of that distance."""
    scale_smoothness: float
    """The latent distance over which the scale is smoothed."""
    bandwidth: float
    """Of the kernel estimate, in standard deviations times rows^(−1/3)."""
    gaussian_misfit: float
    """The Anderson–Darling distance up to which the Gaussian stands alone."""
    kernel_misfit: float
    """The distance that may be left after the kernel estimate before the counts get any weight."""
    tail_rows: float
    """The rows expected beyond a bound at which it rests half on the bell curve."""
    tail_counts: float
    """The share of what does not rest on the bell curve that rests on the bare counts."""
    counted_share: float
    """The least that a standard error lies from a fitted Gaussian's, at 0, to a count's, at 1."""
    recount_rows: float
    """Errors are checked by a second count, and a model that follows noise strays as if by one.
    That count is taken to be of this many rows of a class."""
    recount_factor: float
    """Or of this many times the class's rows, where that is more."""
    rival_luck: float
    """Standard errors of the rows between two cuts within which either may be the better."""
