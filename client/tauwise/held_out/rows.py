"""What a fitted classifier keeps of its training rows: no feature, and no id of the user's."""

from dataclasses import dataclass

from tauwise._typing import Array, Codes


@dataclass(frozen=True, repr=False)
class HeldOutRows:
    """Each field has an entry for every training row."""

    scores: Array
    """On the scale of the decision function. NaN for a row that could not be held out."""
    labels: Codes
    """Places in `classes_`, or −1 for a class that has no weight. For a matrix of labels there is
    a column for each, with −1 where it is unknown."""
    weights: Array | None
    groups: Codes | None
    time: Codes | None
    """Ranks."""
