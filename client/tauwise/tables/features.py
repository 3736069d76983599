"""A table's features as a matrix, and what was done to get them."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from tauwise.tables.names import counted, listed
from tauwise.tables.table import Table
from tauwise.tables.uses import Use

_HOW: dict[Use, str] = {
    "number": "of numbers or yes and no",
    "list": "of lists of numbers",
    "category": "of categories (one-hot)",
    "date": "of dates (year, day, weekday and hour)",
    "text": "of free text (TF-IDF of its words)",
}


def is_plain(table: Table) -> bool:
    """Whether the columns are features as they are: all numbers, and none missing."""
    return all(
        c.use in ("number", "list") and not (c.missing or c.in_words) for c in table.features
    )


def features_of(table: Table, standardize: bool) -> Any:
    """An array, or a sparse matrix."""
    if table.is_sparse or not is_plain(table):
        return _preparation(table, standardize).fit_transform(table.cells)
    # What the pipeline gives, without its pass over each column.
    matrix = _plain_matrix(table)
    if standardize:
        from sklearn.preprocessing import StandardScaler

        return StandardScaler().fit_transform(matrix)
    return matrix


def fitted_preparation(table: Table, standardize: bool) -> Any:
    return _preparation(table, standardize).fit(table.cells)


def _preparation(table: Table, standardize: bool) -> Any:
    from sklearn.pipeline import make_pipeline

    from tauwise.tables.preparation import preparation

    return make_pipeline(*preparation(table, standardize) or ["passthrough"])


def _plain_matrix(table: Table) -> Any:
    blocks = [np.asarray(column.values) for column in table.features]
    kind = np.float32 if all(block.dtype == np.float32 for block in blocks) else np.float64
    if len(blocks) == 1:
        return blocks[0].astype(kind, copy=False).reshape(len(table.labels), -1)
    return np.vstack([block.T for block in blocks], dtype=kind).T


def scale_ratios(matrix: Any) -> tuple[float, float]:
    """How many times the largest column's values exceed the median spread, and the least."""
    some = matrix[:: 1 + matrix.shape[0] // 1000].astype(float)
    if sparse.issparse(some):
        sizes = spreads = abs(some).max(axis=0).toarray().ravel()
    else:
        spreads = (some - some[0]).std(axis=0)
        sizes = np.hypot(spreads, some.mean(axis=0))
    if not len(varying := spreads[spreads > 0]):
        return 1.0, 1.0
    return float(sizes.max() / np.median(varying)), float(sizes.max() / varying.min())


def description(table: Table, standardize: bool) -> str:
    if is_plain(table):
        return f"The columns are {'standardised' if standardize else 'used as they are'}."
    uses = Counter(column.use for column in table.features)
    parts = [f"{counted(uses[use], 'column')} {how}" for use, how in _HOW.items() if uses[use]]
    said = [f"The features come from {', '.join(parts)}."]
    if gaps := [column.name for column in table.features if column.missing]:
        said.append(f"Gaps in {listed(gaps)} are filled with the median.")
    if standardize and uses.keys() & {"number", "date", "list"}:
        said.append("Numbers are standardised.")
    return " ".join(said)
