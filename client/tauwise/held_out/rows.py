"""What a fitted classifier keeps of its training rows: no feature, and no id of the user's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tauwise._typing import Array, Codes
from tauwise.data.dataset import Dataset, Rows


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
    copies: Codes | None = None
    """A number shared by a row's copies, if any has some."""
    together: Codes | None = None
    """A number shared by the rows that were held out together, for their group, time or copies."""

    @classmethod
    def of(cls, rows: Rows, labels: Codes, scores: Array) -> "HeldOutRows":
        copies = rows.repeats.copies(labels + 1) if rows.repeats and labels.ndim == 1 else None
        together = None
        if labels.ndim == 1 and any(each is not None for each in (rows.groups, rows.time, copies)):
            kept, together = np.flatnonzero(labels >= 0), np.zeros(rows.count, np.intp)
            together[kept] = Dataset.of(rows.take(kept), labels[kept]).held_out_groups
        return cls(scores, labels, rows.sample_weight, rows.groups, rows.time, copies, together)

    @property
    def counts_for(self) -> Array:
        """Each row's weight, or 0 if it has no score or no label."""
        scored = ~np.isnan(np.atleast_2d(self.scores.T)[0]) & (self.labels >= 0)
        return np.asarray(scored * (1.0 if self.weights is None else self.weights))

    @property
    def predicted(self) -> Codes:
        return self.scores.argmax(axis=1) if self.scores.ndim == 2 else 1 * (self.scores > 0)

    def take(self, kept: Any) -> "HeldOutRows":
        fields: Any = (None if each is None else each[kept] for each in vars(self).values())
        return HeldOutRows(*fields)
