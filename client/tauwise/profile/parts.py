"""Parts of a dataset that merge, in any grouping, into the profile of the whole."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tauwise._errors import DataError
from tauwise._progress import tracker
from tauwise._threads import threads_for
from tauwise._typing import Array
from tauwise.data.features import Features, features_of, is_empty
from tauwise.data.labels import Classes, in_order, numbered
from tauwise.profile.centred import BLOCK_CELLS, BLOCK_LINES, centre
from tauwise.profile.exact import MAX_SMALLER_SIDE, from_moments
from tauwise.profile.in_memory import profile_in_memory, require_few_classes
from tauwise.profile.moments import Moments
from tauwise.profile.sampling import is_sampled, keys_from
from tauwise.profile.statistics import profile_of

# The most values to keep of rows too wide for a scatter matrix: 4 GB in float64.
MAX_HELD_VALUES = 500_000_000
# Parts for an engine to merge in one task, which may have them all in memory.
FAN_IN = 4


class _Rows(NamedTuple):
    values: Any
    """An array or a CSR matrix of our own, since a loader may fill one buffer again and again."""
    of_row: Array
    positions: Array
    keys: Array

    def take(self, places: Array) -> "_Rows":
        return _Rows(*(field[places] for field in self))


def _stacked(pieces: list[_Rows]) -> _Rows:
    values, *others = zip(*pieces, strict=True)
    if any(map(sparse.issparse, values)):
        stack = sparse.vstack([sparse.csr_array(piece) for piece in values], format="csr")
    else:
        stack = np.vstack(values)
    return _Rows(stack, *map(np.concatenate, others))


class Part:
    """What a profile needs of some rows: their moments, and a sample of them.

    Rows are held as they are until they outweigh the d × d scatter, and then folded into it. So the
    memory depends on d alone, small batches are multiplied together, and data with fewer rows than
    columns never pay for a scatter at all.
    """

    def __init__(self) -> None:
        self._d = 0
        self._names: list[Any] | None = None
        self._classes: dict[Any, int] = {}
        self._held: list[_Rows] = []
        self._held_values = 0
        self._moments: Moments | None = None
        """Of the rows that have been folded."""
        self._candidates: list[_Rows] = []
        """Their sample, and up to `_room` more rows that were in it when there were fewer."""
        self._room = 0

    def read(self, X: Any, y: Any, first_row: int, names: Sequence[Any] | None = None) -> int:
        """Take in consecutive rows of the whole, from `first_row` on, and return how many."""
        if is_empty(X):
            return 0
        features = features_of(X, names)
        n = features.shape[0]
        self._require_columns(features.shape[1], features.names, f"from row {first_row:,} on")
        found, of_row = numbered(y, n, first_row)
        of_row = self._number(found)[of_row]
        positions, keys = np.arange(first_row, first_row + n), keys_from(first_row, n)
        size = n * self._d if features.compressed is None else features.compressed.nnz
        if self._worth_folding(size):
            self._fold(replace(features, positions=positions), of_row, keys)
        else:
            self._hold(_Rows(features.copy(np.arange(n)), of_row, positions, keys))
        return n

    def shrink(self) -> "Part":
        """Become as small as can be, before being sent to another process."""
        if self._held and (self._moments or self._worth_folding(self._held_values, block=False)):
            self._fold_held()
        self._prune()
        return self

    @classmethod
    def merged(cls, parts: Iterable["Part"]) -> "Part":
        """The part of all their rows together. They are left as they were."""
        whole = cls()
        for part in parts:
            if part._d:
                whole._absorb(part)
        return whole.shrink()

    def profile(self, *, standardize: bool = False, progress: bool | None = None) -> dict[str, Any]:
        """The profile of the rows, or of the rows with each column scaled to unit variance."""
        if not self._d:
            message = "There are no rows. A generator that has been read once gives none."
            raise DataError("bad_shape", "X", message)
        if not self._moments:
            return profile_in_memory(*self._dataset(standardize), progress)
        self.shrink()
        whole = self._moments
        labels, order = in_order(list(self._classes), whole.counts)
        require_few_classes(labels, whole.counts[order])
        scales = whole.deviations() if standardize else np.ones(self._d)
        scatter = whole.scatter / scales / scales[:, None]
        moments = Moments(whole.counts[order], whole.means[order] / scales, scatter)
        samples, work = (self._sample_of(k) / scales for k in order), self._d**3
        with threads_for(work):
            curves = from_moments(moments, samples, self._names, tracker(progress, work))
            return profile_of(curves, labels)

    def _dataset(self, standardize: bool) -> tuple[Features, Classes]:
        rows = self._held[0] = _stacked(self._held)
        del self._held[1:]
        if (np.diff(rows.positions) < 0).any():
            rows = rows.take(rows.positions.argsort())
        features, counts = features_of(rows.values, self._names), np.bincount(rows.of_row)
        labels, order = in_order(list(self._classes), counts)
        if standardize:
            variances = centre(features, 0 * rows.of_row).spread / len(rows.of_row)
            factors = np.where(variances > 0, variances, 1) ** -0.5
            features = features_of(rows.values * factors, self._names)
        return features, Classes(labels, counts[order], np.argsort(order)[rows.of_row])

    def _require_columns(self, d: int, names: Sequence[Any] | None, where: str) -> None:
        if not self._d:
            self._d, self._names = d, None if names is None else list(names)
        elif d != self._d:
            message = f"X has {d:,} columns {where}, and {self._d:,} before. Give the same ones."
            raise DataError("bad_shape", "X", message)
        elif names is not None and self._names is not None and list(names) != self._names:
            old, new = next(
                pair for pair in zip(self._names, names, strict=True) if pair[0] != pair[1]
            )
            message = (
                f"X has the column {new!r} {where}, in the place of {old!r}. "
                "Give the same columns, in the same order."
            )
            raise DataError("bad_shape", "X", message)

    def _number(self, labels: Iterable[Any]) -> Array:
        numbers = [self._classes.setdefault(label, len(self._classes)) for label in labels]
        require_few_classes(list(self._classes))
        return np.array(numbers)

    def _absorb(self, other: "Part") -> None:
        self._require_columns(other._d, other._names, "in one partition")
        numbers = self._number(other._classes)
        if other._moments:
            self._moments = self._moments or Moments.empty(self._d)
            self._moments.add(other._moments, numbers)
        for rows in other._candidates:
            self._offer(rows._replace(of_row=numbers[rows.of_row]))
        for rows in other._held:
            self._hold(rows._replace(of_row=numbers[rows.of_row]))

    def _worth_folding(self, values: int, block: bool = True) -> bool:
        d = self._d
        least = max(BLOCK_CELLS, BLOCK_LINES * d) if block else 0
        return d <= MAX_SMALLER_SIDE and values > max(d * d, least)

    def _hold(self, rows: _Rows) -> None:
        self._held.append(rows)
        self._held_values += rows.values.size
        if self._worth_folding(self._held_values):
            self._fold_held()
        elif self._held_values > MAX_HELD_VALUES:
            message = (
                f"Rows of more than {MAX_SMALLER_SIDE:,} columns have to be kept in memory, and "
                f"these hold over {MAX_HELD_VALUES:,} values. Give them as sparse matrices, "
                "reduce the features, or pass `summarize` a memory map."
            )
            raise DataError("too_large", "X", message)

    def _fold_held(self) -> None:
        rows, self._held, self._held_values = _stacked(self._held), [], 0
        features = replace(features_of(rows.values, self._names), positions=rows.positions)
        self._fold(features, rows.of_row, rows.keys)

    def _fold(self, features: Features, of_row: Array, keys: Array) -> None:
        self._moments = self._moments or Moments.empty(self._d)
        with threads_for(len(of_row) * self._d**2):
            self._moments.add_rows(features, of_row)
        if len(near := self._sampled(keys, of_row)):
            positions = np.asarray(features.positions)[near]
            self._offer(_Rows(features.copy(near), of_row[near], positions, keys[near]))

    def _sampled(self, keys: Array, of_row: Array) -> Array:
        assert self._moments
        return np.flatnonzero(is_sampled(keys, of_row, self._moments.counts, self._d))

    def _offer(self, rows: _Rows) -> None:
        self._candidates.append(rows)
        # Pruning copies the sample, so it waits until there is a good deal to drop.
        self._room -= len(rows.keys)
        if self._room < 0:
            self._prune()

    def _prune(self) -> None:
        pieces, self._candidates = self._candidates, []
        while pieces:
            rows = pieces.pop()
            if len(kept := self._sampled(rows.keys, rows.of_row)):
                self._candidates.append(rows if len(kept) == len(rows.keys) else rows.take(kept))
        self._room = sum(len(rows.keys) for rows in self._candidates) // 4

    def _sample_of(self, k: int) -> Array:
        rows = _stacked([rows.take(np.flatnonzero(rows.of_row == k)) for rows in self._candidates])
        return features_of(rows.values).block(rows.positions.argsort(), slice(None))
