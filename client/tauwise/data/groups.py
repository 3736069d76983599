"""Which rows must be left out together, and how much each row counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tauwise._errors import DataError
from tauwise._typing import Codes
from tauwise.data.labels import Classes, distinct, is_missing, one_per_row

# Beyond this many columns two rows are never equal by chance.
_NARROW = 200
# A row repeats by chance if, were its columns independent, this many of it would be expected.
_EXPECTED_BY_CHANCE = 0.05
# So does one, such as an empty text, that is this many times as common as is usual in its class.
_COMMONPLACE = 20
_LONGEST_CHAIN = 10
_FIRST_COLUMNS = 8


def codes_of(groups: Any, rows: int) -> Codes | None:
    """Each row's group, numbered from 0. A row whose group is missing is a group by itself."""
    if groups is None:
        return None
    found, codes = distinct(one_per_row(groups, rows, "groups"))
    alone = np.array([is_missing(group) for group in found])[codes]
    return renumbered(np.where(alone, -1 - np.arange(rows), codes))


def weights_of(sample_weight: Any, rows: int) -> NDArray[np.float64] | None:
    """The rows' weights, checked."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    values = one_per_row(sample_weight, rows, "sample_weight")
    try:
        weights = values.astype(float)
    except (TypeError, ValueError) as error:
        message = f"sample_weight is not numeric ({error})."
        raise DataError("not_numeric", "sample_weight", message) from None
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        row = wrong.argmax()
        message = f"Row {row} (counting from 0) has the weight {weights[row]:g}. Give 0 or more."
        raise DataError("not_finite", "sample_weight", message)
    if not weights.any():
        message = "Every sample_weight is zero. At least one row of each class must count."
        raise DataError("one_class", "sample_weight", message)
    return weights


def units_to_leave_out(
    classes: Classes, groups: Codes | None, copies: Codes, weights: NDArray[np.float64] | None
) -> Codes | None:
    """The groups, joined by copies, for two classes of which neither may be left out whole."""
    require_units_to_spare(classes, groups, weights)
    units = joined(groups, copies)
    return units if _class_in_one_unit(classes, units, weights) is None else groups


def require_units_to_spare(
    classes: Classes, groups: Codes | None, weights: NDArray[np.float64] | None
) -> None:
    if (label := _class_in_one_unit(classes, groups, weights)) is not None:
        field, unit = ("sample_weight", "row") if groups is None else ("groups", "group")
        weighted = "" if weights is None or weights.all() else " with a weight above zero"
        message = (
            f"Fewer than two {unit}s{weighted} have the label {label!r}. Each class needs at "
            f"least two, since one shows nothing of how a new {unit} will score."
        )
        raise DataError("too_few_rows", field, message)


def _class_in_one_unit(
    classes: Classes, units: Codes | None, weights: NDArray[np.float64] | None
) -> Any:
    units = np.arange(len(classes.of_row)) if units is None else units
    counted = True if weights is None else weights > 0
    for k, label in enumerate(classes.labels):
        members = units[(classes.of_row == k) & counted]
        if not len(members) or not np.ptp(members):
            return label
    return None


def joined(groups: Codes | None, copies: Codes) -> Codes | None:
    """The smallest units that split neither a group nor a set of copies; None if all are rows."""
    rows, units = len(copies), copies
    if groups is not None:
        links = sparse.coo_array((np.ones(rows), (groups, rows + copies)), shape=(2 * rows,) * 2)
        units = renumbered(connected_components(links, directed=False)[1][groups])
        # Rows that chain many groups together are commonplaces, which new groups will have too.
        if np.bincount(units).max() > _LONGEST_CHAIN * np.bincount(groups).max():
            units = groups
    return units if units.max() < rows - 1 else None


def folds_of(of_row: Codes, units: Codes | None, count: int) -> Codes:
    """Each row's fold, of at most `count`. No unit is split, and each class is spread evenly."""
    units = np.arange(len(of_row)) if units is None else units
    # A unit goes with its rarest class. Those of a class are dealt out in a seeded order.
    rank = np.argsort(np.argsort(np.bincount(of_row), kind="stable"))[of_row]
    rarest = np.full(units.max() + 1, rank.max())
    np.minimum.at(rarest, units, rank)
    order = np.lexsort((np.random.default_rng(0).random(len(rarest)), rarest))
    return np.argsort(order)[units] % count


def copies_of(matrix: Any, of_row: Codes) -> Codes:
    """A number for each row of an array or CSR matrix, shared by its copies of the same class.

    In a table of a few discrete columns most rows repeat, and new rows will repeat them too. Those
    are independent examples, and leaving them out together would forecast unseen patterns only.
    """
    rows, columns = matrix.shape
    cells: Iterator[bytes | int]
    if sparse.issparse(matrix):
        ends = zip(matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist(), strict=True)
        cells = (matrix.indices[a:b].tobytes() + matrix.data[a:b].tobytes() for a, b in ends)
    else:
        # Most rows are told apart by a few columns, and need not be read whole.
        few = matrix[:, :: 1 + columns // _FIRST_COLUMNS].astype(float)
        glance = (few * np.cos(np.arange(few.shape[1]))).sum(axis=1)
        _, places, counts = np.unique(glance, return_inverse=True, return_counts=True)
        alike = (counts[places] > 1).tolist()
        cells = (matrix[row].tobytes() if alike[row] else row for row in range(rows))
    copies = renumbered(np.fromiter(map(hash, cells), np.intp, rows) << 16 ^ of_row)
    sizes = np.bincount(copies)
    repeated = np.flatnonzero(sizes[copies] > 1)
    if not len(repeated):
        return copies

    # The mean of the reciprocals is the share of a class's rows that are different.
    usual = np.bincount(of_row) / np.maximum(np.bincount(of_row, 1 / sizes[copies]), 1)
    by_chance = sizes[copies[repeated]] >= _COMMONPLACE * usual[of_row[repeated]]
    if columns <= _NARROW:
        by_chance |= _expected_copies(matrix, repeated) >= _EXPECTED_BY_CHANCE
    copies[repeated[by_chance]] = -1 - repeated[by_chance]
    return renumbered(copies)


def _expected_copies(matrix: Any, chosen: Codes) -> NDArray[np.float64]:
    rows, columns = matrix.shape
    expected = np.full(len(chosen), float(rows))
    for column in range(columns):
        values = matrix[:, [column]]
        values = values.toarray() if sparse.issparse(values) else values
        _, places, counts = np.unique(values.ravel(), return_inverse=True, return_counts=True)
        expected *= counts[places[chosen]] / rows
    return expected


def renumbered(codes: Codes) -> Codes:
    """From 0, in the order of first appearance."""
    _, first, places = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[places]
