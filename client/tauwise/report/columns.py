"""How much of the scores each column explains. It takes no prediction, so it suits any model."""

from typing import Any

import numpy as np
from scipy import sparse

from tauwise.data.dataset import rows_at
from tauwise.data.duplicates import coded_matrix
from tauwise.data.groups import even_sample
from tauwise.held_out.rows import HeldOutRows

_ROWS, _BINS, _MOST_COLUMNS, _MOST_OUTPUTS = 1000, 8, 1000, 32


def explained_shares(X: Any, held_out: HeldOutRows) -> dict[int, float]:
    """By column: the share of the held-out scores' variance that lies between its quantile bins,
    less what chance would put there. This is the correlation ratio, on classes of equal size."""
    known, of_row = np.flatnonzero(held_out.counts_for), held_out.labels
    rows = known[even_sample(of_row[known], None, max(_ROWS, of_row.max() + 1), _ROWS)]
    X = coded_matrix(rows_at(X, rows))
    scores = held_out.scores.reshape(len(of_row), -1)[rows, :_MOST_OUTPUTS].astype(float)
    scores = scores - scores.mean(axis=0)
    # Of very many columns, those that move most with the scores are kept.
    with np.errstate(invalid="ignore"):
        columns = np.argsort(-np.abs(X.T @ scores).sum(axis=1))[:_MOST_COLUMNS]
    X = X[:, columns].toarray() if sparse.issparse(X) else X[:, columns]
    # The first edge is the least value, so that even a rare flag has a bin to itself.
    edges = np.sort(X, axis=0)[np.arange(_BINS) * len(X) // _BINS]
    bins = sum(np.greater(X, edge).astype(np.int8) for edge in edges)
    between, used, total = np.zeros(len(columns)), np.zeros(len(columns)), np.sum(scores**2)
    for number in range(_BINS + 1):
        members = np.equal(bins, number)
        sizes = members.sum(axis=0)
        between += np.sum((members.T @ scores) ** 2, axis=1) / sizes.clip(1)
        used += sizes > 0
    shares = 1 - (1 - between / (total or 1)) * (len(X) - 1) / (len(X) - used).clip(1)
    return {int(k): float(share) for k, share in zip(columns, shares, strict=True) if share > 0}
