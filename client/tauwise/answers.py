"""The shape of a recommendation, for type checkers. The service's /docs describes each field."""

from typing import Any, Literal, TypedDict

ClassName = Literal["minority", "majority"]


class PerClass(TypedDict):
    minority: float
    majority: float


class Caveat(TypedDict):
    code: str
    message: str


class ErrorIntervals(TypedDict):
    minority: list[float]
    majority: list[float]
    balanced: list[float]
    precision: list[float] | None
    flag_rate: list[float]


class Errors(TypedDict):
    minority: float
    majority: float
    balanced: float
    overall: float
    precision: float | None
    flag_rate: float
    objective: float | None
    interval: ErrorIntervals | None


class ResolvedObjective(TypedDict):
    kind: str
    measure: str
    positive: ClassName
    prevalence: float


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
    above: ClassName
    always: ClassName | None
    interval: list[float] | None
    errors: Errors


class Tau(TypedDict):
    value: float
    capped: bool
    attained: bool
    formula: float | None
    errors: Errors


class Training(TypedDict):
    tau: float
    class_weight: PerClass
    offsets: PerClass
    errors: Errors


class Recommended(TypedDict):
    training: Training | None
    threshold: Threshold
    tau: Tau | None


class Recommendation(TypedDict):
    regime: Literal["separable", "non_separable"] | None
    separability_threshold: float | None
    learner: dict[str, Any] | None
    objective: ResolvedObjective
    parameters: Parameters | None
    scores: Scores | None
    auc: float
    errors: Errors
    recommended: Recommended
    warnings: list[Caveat]
