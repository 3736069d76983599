"""The forecast's warnings that a user must act on, as Python warnings."""

import warnings
from collections.abc import Iterable, Mapping

# These leave the threshold and its forecast sound, and stay in `forecast_["warnings"]`.
_FOR_INFORMATION = {"class_weight_ignored", "not_gaussian", "not_isotropic", "nothing_to_tune"}


class ForecastWarning(UserWarning):
    """The model or its forecast should not be relied on as it stands. `code` names the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


def warn_of(caveats: Iterable[Mapping[str, str]]) -> None:
    """Warn once of each, at the line that called `fit`."""
    for code, message in {caveat["code"]: caveat["message"] for caveat in caveats}.items():
        if code not in _FOR_INFORMATION:
            warnings.warn(ForecastWarning(code, message), stacklevel=3)
