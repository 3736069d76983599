"""The forecast's warnings that a user must act on, as Python warnings."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from tauwise.sklearn._scaling import flag_columns
from tauwise.sklearn._training import Training

# These leave the threshold and its forecast sound, and stay in `forecast_["warnings"]`.
_FOR_INFORMATION = {"class_weight_ignored", "not_gaussian", "not_isotropic", "nothing_to_tune"}

WEIGHTS_NOT_TAKEN = {
    "code": "sample_weight_not_taken",
    "message": "The estimator takes no sample_weight, so it was trained without. The weights "
    "count in the threshold and the forecast.",
}


# The share of the minority's rows that are mixtures of others, from which the user is told.
_NOTICEABLY_MIXED = 0.3
# In fewer dimensions, rows can lie in a narrow span by nature, and mixtures do little harm.
_LEAST_COLUMNS = 20
_MIXED_ROWS = {
    "code": "repeated_rows",
    "message": "Many minority rows are mixtures of others, as after SMOTE. The classes then look "
    "further apart than new rows will, so the threshold misses far more than is forecast. Fit on "
    "the original rows, or put the sampler in a pipeline and wrap the whole of it.",
}


class ForecastWarning(UserWarning):
    """The model or its forecast should not be relied on as it stands. `code` names the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


def mixture_warnings(profile: Mapping[str, Any] | None, training: Training) -> list[dict[str, str]]:
    """Exact copies have been merged, but mixtures cannot be traced to their originals."""
    if not profile or profile["d"] < _LEAST_COLUMNS:
        return []
    if profile.get("copies_minority", 0) <= _NOTICEABLY_MIXED:
        return []
    # Mixing leaves fractions in yes/no columns. Without them, the rows are alike by nature.
    view = training.linear_view(training.fit())
    return [_MIXED_ROWS] if view and flag_columns(view[0]).mean() <= 0.5 else []


def warn_of(caveats: Iterable[Mapping[str, str]]) -> None:
    """Warn once of each, at the line that called `fit`."""
    for code, message in {caveat["code"]: caveat["message"] for caveat in caveats}.items():
        if code not in _FOR_INFORMATION:
            warnings.warn(ForecastWarning(code, message), stacklevel=3)
