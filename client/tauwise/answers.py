"""The shape of a recommendation, for type checkers. The service's /docs describes each field."""

from typing import Any, Literal, TypedDict


class Caveat(TypedDict):
    code: str
    message: str


class ErrorIntervals(TypedDict):
    minority: list[float]
    majority: list[float]
    balanced: list[float]


class Errors(TypedDict):
    minority: float
    majority: float
    balanced: float
    overall: float
    precision: float | None
    interval: ErrorIntervals | None


class Parameters(TypedDict):
    rho: float
    beta0: float
    norm: float
    kappa: float | None
    prox_parameter: float | None


class Gaussian(TypedDict):
    mean: float
    std: float


class Scores(TypedDict):
    minority: Gaussian
    majority: Gaussian


class Threshold(TypedDict):
    value: float | None
    always: Literal["minority", "majority"] | None
    interval: list[float] | None
    errors: Errors


class Tau(TypedDict):
    value: float
    capped: bool
    attained: bool
    formula: float | None
    errors: Errors


class Recommended(TypedDict):
    threshold: Threshold
    tau: Tau


class Recommendation(TypedDict):
    regime: Literal["separable", "non_separable"]
    separability_threshold: float | None
    learner: dict[str, Any]
    parameters: Parameters
    scores: Scores
    auc: float
    errors: Errors
    recommended: Recommended
    warnings: list[Caveat]
