"""A number with its interval."""

from dataclasses import dataclass

from scipy.special import betaincinv


@dataclass
class Estimate:
    """A value, with its 90% interval."""

    value: float
    low: float
    high: float


def counted(share: float, rows: float) -> Estimate:
    """The share of so many independent rows, with Jeffreys's interval."""
    share = min(max(float(share), 0.0), 1.0)
    low, high = betaincinv(share * rows + 0.5, (1 - share) * rows + 0.5, [0.05, 0.95]).tolist()
    return Estimate(share, min(low, share), max(high, share))
