"""The profile of data that can be read more than once."""

from typing import Any

from tauwise._errors import DataError
from tauwise._progress import tracker
from tauwise._threads import threads_for
from tauwise._typing import Array
from tauwise.data.features import Features
from tauwise.data.labels import Classes
from tauwise.profile.exact import exact_curves
from tauwise.profile.iterative import is_worth_iterating, iterated_curves
from tauwise.profile.statistics import profile_of

MAX_PROFILED_CLASSES = 20


def profile_in_memory(
    features: Features, classes: Classes, progress: bool | None = None
) -> dict[str, Any]:
    n, d = features.shape
    work = n * d * min(n, d)
    track = tracker(progress, work)
    require_few_classes(classes.labels, classes.counts)
    curves_of = iterated_curves if is_worth_iterating(features) else exact_curves
    with threads_for(work):
        return profile_of(curves_of(features, classes, track), classes.labels)


def require_few_classes(labels: list[Any], counts: Array | None = None) -> None:
    """A profile holds a matrix of the classes for each ridge, and the spread of each class."""
    remedy = "Fit a model and pass it as `model`"
    if len(labels) > MAX_PROFILED_CLASSES:
        message = (
            f"There are {len(labels):,} different labels, and a profile takes at most "
            f"{MAX_PROFILED_CLASSES}. Check that these are class labels. {remedy} to go beyond."
        )
        raise DataError("too_many_classes", "y", message)
    if counts is not None and counts.min() < 2:
        message = (
            f"Only one row has the label {labels[counts.argmin()]!r}, and a profile needs at least "
            f"two of each class. {remedy}, or drop that row."
        )
        raise DataError("too_few_rows", "y", message)
