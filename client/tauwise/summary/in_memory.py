"""The profile of data that can be read more than once."""

from typing import Any

from tauwise.summary.curves import curves_of
from tauwise.summary.features import Features
from tauwise.summary.geometry import Geometry, measure
from tauwise.summary.labels import Classes, Label
from tauwise.summary.profile import profile_of
from tauwise.summary.progress import tracker
from tauwise.summary.threads import threads_for


def profile_in_memory(
    features: Features, classes: Classes, progress: bool | None = None
) -> dict[str, Any]:
    n, d = features.shape
    work = n * d * min(n, d)
    with threads_for(work):
        geometry = measure(features, classes, tracker(progress, work))
        return exact_profile(geometry, classes.labels)


def exact_profile(geometry: Geometry, labels: list[Label]) -> dict[str, Any]:
    return profile_of(curves_of(geometry), labels)
