"""The profile of a Dask array or frame. Dask reduces the partitions where they are."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from tauwise._errors import DataError
from tauwise.data.features import is_dask, not_a_table
from tauwise.data.labels import as_array
from tauwise.profile.parts import FAN_IN, Part


def summarize_dask(X: Any, y: Any, columns: Sequence[str] | None = None) -> dict[str, Any]:
    """Runs on the current scheduler, and brings back nothing but the profile."""
    from dask.base import compute
    from dask.delayed import delayed

    if X.ndim != 2:
        raise not_a_table(f"has {X.ndim} dimension(s)")
    X, y = _optimised_together(X, y if is_dask(y) else np.atleast_1d(as_array(y)))
    (blocks, lengths), (labels, label_lengths) = _partitions(X), _partitions(y)
    lengths, label_lengths = compute(lengths, label_lengths)
    starts, label_starts = [0, *accumulate(lengths)], [0, *accumulate(label_lengths)]
    if starts[-1] != label_starts[-1]:
        message = f"There are {starts[-1]:,} rows but y has {label_starts[-1]:,}. Give one per row."
        raise DataError("bad_shape", "y", message)
    if starts != label_starts:
        labels = [_between(start, stop, labels, label_starts) for start, stop in pairwise(starts)]

    parts = [
        delayed(_read)(block, piece, start, columns)
        for block, piece, start in zip(blocks, labels, starts, strict=False)
    ]
    while len(parts) > 1:
        groups = range(0, len(parts), FAN_IN)
        parts = [delayed(Part.merged)(parts[at : at + FAN_IN]) for at in groups]
    profile: dict[str, Any] = delayed(Part.profile)(parts[0], progress=False).compute()
    return profile


def _optimised_together(*collections: Any) -> list[Any]:
    """The same, with the frames among them optimised as `dask.compute` would, to share their tasks.

    Optimised apart, X and y could each get a shuffle of their own, and the labels would no longer
    be those of the rows. Left as they are, frames repartitioned by size lose rows.
    """
    from dask.base import collections_to_expr

    frames = [each for each in collections if hasattr(type(each), "map_partitions")]
    plans = iter(collections_to_expr(frames).optimize().operands if frames else ())
    return [type(c)(next(plans)) if any(c is f for f in frames) else c for c in collections]


def _partitions(data: Any) -> tuple[list[Any], list[Any]]:
    """Blocks of whole rows, and their lengths. Either may be yet to compute."""
    from dask.delayed import delayed

    if not is_dask(data):
        return [data], [len(data)]
    if is_array := hasattr(data, "chunks"):
        data = data.rechunk(dict.fromkeys(range(1, data.ndim), -1))
    blocks = data.to_delayed(optimize_graph=False)
    blocks = list(blocks.ravel()) if is_array else blocks
    if is_array and not np.isnan(data.shape[0]):
        return blocks, list(data.chunks[0])
    return blocks, [delayed(len)(block) for block in blocks]


def _between(start: int, stop: int, labels: list[Any], starts: list[int]) -> Any:
    """The labels of some consecutive rows, from partitions that begin at `starts`."""
    from dask.delayed import delayed

    touched = range(bisect_right(starts, start) - 1, bisect_left(starts, stop))
    cuts = [(labels[at], slice(max(start - starts[at], 0), stop - starts[at])) for at in touched]
    # Labels in memory are cut here, or each task would carry them all.
    pieces = [
        piece[span] if isinstance(piece, np.ndarray) else delayed(as_array)(piece)[span]
        for piece, span in cuts
    ]
    return delayed(np.concatenate)(pieces) if pieces else None


def _read(X: Any, y: Any, first_row: int, columns: Sequence[str] | None) -> Part:
    part = Part()
    part.read(X, y, first_row, columns)
    return part.shrink()
