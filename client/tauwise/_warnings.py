"""The warnings that the library adds to the service's, by their codes."""

from tauwise._typing import Json

_MESSAGES = {
    "repeated_rows": "Many minority rows are mixtures of others, as after SMOTE. The classes then "
    "look further apart than new rows will, so the threshold misses far more than is forecast. Fit "
    "on the original rows, or put the sampler in a pipeline and wrap the whole of it.",
    "sample_weight_not_taken": "The estimator takes no sample_weight, so it was trained without. "
    "The weights count in the threshold and the forecast.",
    "label_not_handled": "No threshold was found, so the commoner value is always predicted. See "
    "`forecast_`.",
    "trend_left_out": "The model does not use {columns}, since it only rises or only falls with "
    "the time. If later rows will not continue that trend, fit without the time.",
    "unreadable_cells": "In column {column}, cells such as {example} cannot be read as {kind}, and "
    "are taken as empty: {count:,} in all.",
    "unusual_cells": "Column {column} has {what} in {share:.0%} of the rows, where training leads "
    "one to expect {usual:.0%}.",
    "not_passed_on": "Column {column} gives the rows' {use}, which a pipeline does not pass on, so "
    "a forecast will be too optimistic. Fit RebalancedClassifier to `prepare(X, y)` instead.",
    "rows_not_predicted": "Rows that hold a total or no value get an empty line: {count:,} in all, "
    "from {first} on.",
    "looks_like_scores": "The only feature is {column}. If it holds a model's scores, give it as "
    "`scores`, to get a threshold for those instead of a new model.",
    "scores_drifted": "No change in how common the classes are explains these scores. The inputs, "
    "their preparation or the model have changed, so only the flag rate can be trusted. Label a "
    "sample of the new rows, and find the threshold again.",
    "time_not_used": "All the rows of a class have the same time, so no period could be held out. "
    "The forecast is for rows like these, and may not hold for later ones.",
    "doubtful_labels": "The threshold is decided by about {count:,} labels that look wrong. "
    "Without them, the error on the label {label!r} would be {without:.1%} and not {error:.1%}. "
    "Check the rows in `report().suspect_rows`.",
    "subgroup_breaks_bound": "In the subgroup {name!r} the {measure} is {value}, so the bound of "
    "{bound:.1%} does not hold there.",
    "subgroup_missed": "In the subgroup {name!r} the recall is {value}, against {overall:.1%} over "
    "all rows.",
    "not_converged": "The optimiser stopped short, so another fit of the same estimator may score "
    "differently. Use `standardize`, or a smaller `C`.",
}
FOR_INFORMATION = {
    "class_mostly_wrong",
    "class_weight_ignored",
    "not_gaussian",
    "not_isotropic",
    "nothing_to_tune",
    "trend_left_out",
}
"""These leave the threshold and its forecast sound, and are not raised as Python warnings."""


class ForecastWarning(UserWarning):
    """The model or its forecast should not be relied on as it stands. `code` names the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


def caveat(code: str, **details: object) -> Json:
    """As an answer's `warnings` hold it."""
    return {"code": code, "message": _MESSAGES[code].format(**details)}
