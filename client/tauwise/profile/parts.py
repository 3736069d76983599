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
from tauwise.profile.curves import curves_of
from tauwise.profile.geometry import MAX_SMALLER_SIDE, from_columns
from tauwise.profile.in_memory import profile_in_memory, require_few_classes
from tauwise.profile.moments import Moments, deviations
from tauwise.profile.sampling import keys_from, quota, sample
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
        self._candidates: list[_Rows] = []
        """The sample, and up to `_room` more rows that may prove to belong in it."""
        self._room = 0
        self._highest_keys: dict[int, float] = {}
        """For each class whose sample is full, the key that a row must beat to enter it."""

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
        if self._candidates:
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
        labels, order = in_order(list(self._classes), self._moments.counts)
        require_few_classes(labels, self._moments.counts[order])
        scales = self._moments.deviations() if standardize else np.ones(self._d)
        samples = (self._sample_of(k) / scales for k in order)
        with threads_for(self._d**3):
            moments, track = self._moments.arranged(order, scales), tracker(progress, self._d**3)
            return profile_of(curves_of(from_columns(moments, samples, self._names, track)), labels)

    def _dataset(self, standardize: bool) -> tuple[Features, Classes]:
        rows = self._held[0] = _stacked(self._held)
        del self._held[1:]
        if (np.diff(rows.positions) < 0).any():
            rows = rows.take(rows.positions.argsort())
        features, counts = features_of(rows.values, self._names), np.bincount(rows.of_row)
        labels, order = in_order(list(self._classes), counts)
        if standardize:
            centred = centre(features, rows.of_row)
            scales = deviations(counts, centred.means, centred.spread)
            features = features_of(rows.values * (1 / scales), self._names)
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
            self._moments = self._moments or Moments(self._d)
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
        self._moments = self._moments or Moments(self._d)
        with threads_for(len(of_row) * self._d**2):
            self._moments.add_rows(features, of_row)
        classes, near = len(self._classes), np.flatnonzero(keys < self._bars()[of_row])
        if len(near):
            near = near[np.concatenate(sample(keys[near], of_row[near], classes, self._d))]
            positions = np.asarray(features.positions)[near]
            self._offer(_Rows(features.copy(near), of_row[near], positions, keys[near]))

    def _offer(self, rows: _Rows) -> None:
        self._candidates.append(rows)
        # Pruning copies the sample, so it waits until there is a good deal to drop.
        self._room -= len(rows.keys)
        if self._room < 0:
            self._prune()

    def _prune(self) -> None:
        keys = np.concatenate([rows.keys for rows in self._candidates])
        of_row = np.concatenate([rows.of_row for rows in self._candidates])
        classes = len(self._classes)
        chosen, most = sample(keys, of_row, classes, self._d), quota(classes, self._d)
        self._highest_keys = {k: keys[at].max() for k, at in enumerate(chosen) if len(at) == most}
        self._room = sum(map(len, chosen)) // 4
        bars, pieces, self._candidates = self._bars(), self._candidates, []
        while pieces:
            rows = pieces.pop()
            if (kept := rows.keys <= bars[rows.of_row]).any():
                self._candidates.append(rows if kept.all() else rows.take(np.flatnonzero(kept)))

    def _bars(self) -> Array:
        return np.array([self._highest_keys.get(k, 1.0) for k in range(len(self._classes))])

    def _sample_of(self, k: int) -> Array:
        rows = _stacked([rows.take(np.flatnonzero(rows.of_row == k)) for rows in self._candidates])
        return features_of(rows.values).block(rows.positions.argsort(), slice(None))
