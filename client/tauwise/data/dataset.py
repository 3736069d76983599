"""The one record of a training set, from which every summary and every fit starts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tauwise._errors import DataError
from tauwise._typing import Array, Codes
from tauwise.data.duplicates import Repeats, projection_of, repeats_of
from tauwise.data.groups import groups_of, groups_per_class, joined, renumbered
from tauwise.data.labels import Classes, classes_of, minority_of
from tauwise.data.times import close_in_time, periods_of, times_of
from tauwise.data.weights import class_shares, weights_of


@dataclass(frozen=True)
class Rows:
    """The features, and what is known of each row but its label."""

    X: Any
    """As it came, so it may be a frame or texts. None where there are only scores."""
    count: int
    sample_weight: Array | None = None
    groups: Codes | None = None
    repeats: Repeats | None = None
    time: Codes | None = None
    """Ranks."""

    @classmethod
    def of(
        cls, X: Any, count: int, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> "Rows":
        weights, codes = weights_of(sample_weight, count), groups_of(groups, count)
        repeats = None if X is None else repeats_of(X)
        return cls(X, count, weights, codes, repeats, times_of(time, count))

    def take(self, kept: Codes) -> "Rows":
        if len(kept) == self.count:
            return self
        repeats = self.repeats and replace(self.repeats, patterns=self.repeats.patterns[kept])
        weights = None if self.sample_weight is None else self.sample_weight[kept]
        groups = None if self.groups is None else renumbered(self.groups[kept])
        time = None if self.time is None else self.time[kept]
        return Rows(rows_at(self.X, kept), len(kept), weights, groups, repeats, time)


@dataclass(frozen=True)
class Distinct:
    """The same loss from fewer rows: one for each set of copies, and none of no weight."""

    positions: Codes
    """Of these rows among all."""
    places: Codes
    """For each of all the rows, the one of these that stands for it, or −1."""
    of_row: Codes
    weights: Array
    groups: Codes | None
    """The rows to hold out together; None if each is held out alone."""

    def of(self, values: Any) -> Any:
        """These rows of a matrix or a column."""
        return values if len(self.positions) == len(self.places) else values[self.positions]

    def spread(self, values: Array, others: Array) -> Array:
        """Each of all the rows' value, which for one of no weight is taken from `others`."""
        return np.where(self.places >= 0, values[self.places].T, others.T).T


@dataclass(frozen=True)
class Dataset:
    """Labelled rows, with the minority and the prevalence decided.

    Copies of a row decide which rows are held out together, and change nothing else here.
    """

    rows: Rows
    y: Any
    """The labels, as an estimator is given them."""
    classes: Classes
    weights: Array
    """1 for each row if none were given."""
    counts: Array
    """Each class's rows whose weight is above 0."""
    minority: int
    shares: Array
    """How common each class is in deployment."""
    shares_in_doubt: bool

    @classmethod
    def of(cls, rows: Rows, y: Any) -> "Dataset":
        classes = classes_of(y, rows.count)
        weights = np.ones(rows.count) if rows.sample_weight is None else rows.sample_weight
        of_row = classes.of_row[weights > 0]
        if not (counts := np.bincount(of_row, minlength=len(classes.labels))).all():
            message = (
                f"No row of the class {classes.labels[counts.argmin()]!r} has a weight above zero."
            )
            raise DataError("one_class", "sample_weight", message)
        shares = class_shares(of_row, weights[weights > 0])
        return cls(rows, y, classes, weights, counts, minority_of(counts), *shares)

    @property
    def is_binary(self) -> bool:
        return len(self.counts) == 2

    @cached_property
    def copies(self) -> Codes:
        """A number for each row, shared by its copies."""
        repeats = self.rows.repeats
        return repeats.copies(self.classes.of_row) if repeats else np.arange(self.rows.count)

    @cached_property
    def periods(self) -> Codes | None:
        """Each row's. None without times, or if they are too few for a class to be held out."""
        if (time := self.rows.time) is None:
            return None
        of_row, counted = self.classes.of_row, self.weights > 0
        periods = periods_of(time, of_row, counted)
        lone = groups_per_class(of_row[counted], periods[counted]) < 2
        return None if (lone.any() if self.is_binary else lone.all()) else periods

    @cached_property
    def held_out_groups(self) -> Codes:
        """A number for each row, shared by those that must be held out with it."""
        groups, time = self._with_copies(), self.rows.time
        if time is None or self.periods is None:
            return groups
        # A set of rows goes with its mean time. Groups that last throughout may all share theirs.
        middles: Array = np.bincount(groups, time) / np.bincount(groups)
        if self.rows.groups is not None:
            middles = np.argsort(np.argsort(middles, kind="stable"))
        return close_in_time(middles[groups], self.classes.of_row, self.weights > 0)

    def _with_copies(self) -> Codes:
        groups = self.rows.groups
        if groups is None or not self.rows.repeats:
            return self.copies if groups is None else groups
        both = joined(groups, self.copies)
        # Copies may not leave a class in a single group, which could not be held out.
        after, before = (groups_per_class(self.classes.of_row, each) > 1 for each in (both, groups))
        return both if (after == before).all() else groups

    @cached_property
    def distinct(self) -> Distinct:
        counted, groups = np.flatnonzero(self.weights), self.held_out_groups
        places = np.full(self.rows.count, -1)
        places[counted] = renumbered((self.copies * self.rows.count + groups)[counted])
        positions = counted[np.unique(places[counted], return_index=True)[1]]
        weights = np.bincount(places[counted], self.weights[counted])
        groups = renumbered(groups[positions])
        together = groups if groups.max() < len(groups) - 1 else None
        return Distinct(positions, places, self.classes.of_row[positions], weights, together)

    @cached_property
    def independent_rows(self) -> Array:
        """Each class's groups, or else its distinct rows."""
        of_row, groups = self.distinct.of_row, self.distinct.groups
        return np.bincount(of_row) if groups is None else groups_per_class(of_row, groups)

    def merged(self, X: Any) -> tuple["Dataset", Codes]:
        """The distinct rows with their summed weights, and each row's place among them, or −1.

        They are sorted by their features, which `X` has as numbers. So what is fitted to them
        depends neither on the rows' order nor on whether a weight is given as copies.
        """
        rows = self.distinct
        order = np.lexsort((rows.of_row, rows.of(projection_of(X))))
        kept, weights = rows.positions[order], rows.weights[order]
        groups = None if rows.groups is None else renumbered(rows.groups[order])
        sample_weight = None if (weights == 1).all() else weights
        merged = replace(
            self,
            rows=Rows(rows_at(self.rows.X, kept), len(kept), sample_weight, groups),
            y=self.y[kept],
            classes=replace(self.classes, of_row=rows.of_row[order]),
            weights=weights,
        )
        return merged, np.append(np.argsort(order), -1)[rows.places]

    def require_rows_to_hold_out(self) -> None:
        """Each of two classes needs two groups. Of more classes, some may have only one."""
        lone = self.independent_rows < 2
        if not (lone.any() if self.is_binary else lone.all()):
            return
        field, what = ("y", "row") if self.rows.groups is None else ("groups", "group")
        weighted = "" if self.weights.all() else " with a weight above zero"
        label = repr(self.classes.labels[lone.argmax()]) + ("" if self.is_binary else ", or any")
        message = (
            f"Fewer than two {what}s{weighted} have the label {label}. It takes two "
            f"to show how a new {what} will score."
        )
        raise DataError("too_few_rows", "sample_weight" if weighted else field, message)


def rows_at(X: Any, kept: Codes) -> Any:
    if X is None:
        return None
    if isinstance(X, np.ndarray) or sparse.issparse(X):
        return X[kept]
    from sklearn.utils import _safe_indexing  # only the adapter has frames or texts here

    return _safe_indexing(X if hasattr(X, "__getitem__") else np.asarray(X), kept)
