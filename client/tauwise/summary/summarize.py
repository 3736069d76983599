"""From features and labels to a profile."""

from collections.abc import Iterable, Sequence
from typing import Any

from tauwise.summary.features import features_of
from tauwise.summary.geometry import measure
from tauwise.summary.labels import classes_of
from tauwise.summary.profile import binary_profile, multiclass_profile
from tauwise.summary.threads import threads_for

# Multiplications in the covariance, n·d·min(n, d), from which a run takes some seconds.
_LONG_RUN = 1e11


def summarize(
    X: Any, y: Any, *, progress: bool | None = None, columns: Sequence[str] | None = None
) -> dict[str, Any]:
    """Reduce a training set to a profile: a plain dict of a few kilobytes, ready for JSON.

    With two labels the rarer is the minority; 3 to 20 labels give a multiclass profile. X is read
    in blocks and never changed. The smaller of its two sides may be at most 10,000.

    Args:
        X: the features exactly as the model will see them: an array, memory map, pandas or Polars
            frame, SciPy sparse matrix or tensor, with one row per example.
        y: one label per row, of any type.
        progress: whether to show progress on standard error. By default a long run does.
        columns: names for the columns of an array, to use in error messages.

    Raises:
        DataError: the data cannot be summarised. The message names the cause and the place.
    """
    features = features_of(X, columns)
    n, d = features.shape
    classes = classes_of(y, n)
    work = n * d * min(n, d)
    if progress is None:
        progress = work >= _LONG_RUN
    with threads_for(work):
        geometry = measure(features, classes, _with_bar if progress else lambda steps, _: steps)
        profile = binary_profile if len(classes.labels) == 2 else multiclass_profile
        return profile(geometry, classes.labels)


def _with_bar(steps: list[Any], stage: str) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(steps, desc=f"tauwise: {stage}", unit="block", leave=False)
