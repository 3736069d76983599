"""The parts of an answer. The service's /docs describes each field."""

from typing import Any, Literal

ClassName = Literal["minority", "majority"]


class Record(dict[str, Any]):
    """A JSON object whose fields are attributes too. What it holds stays plain JSON."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no field {name!r}. The fields are {', '.join(self)}.")
        return _with_attributes(self[name])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


def _with_attributes(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_attributes(each) for each in value]
    return Record(value) if isinstance(value, dict) else value


class Estimate(Record):
    """A value with its 90% interval, whose ends are None where the dataset is given exactly."""

    value: float
    low: float
    high: float


class Expected(Record):
    """On new rows, at the recommended decision. All but the first are of the positive class, and
    so are None for more than two classes."""

    balanced_error: Estimate
    recall: Estimate
    false_positive_rate: Estimate
    precision: Estimate
    flag_rate: Estimate


class PerClass(Record):
    minority: float
    majority: float


class Caveat(Record):
    code: str
    message: str


class Errors(PerClass):
    balanced: float
    overall: float
    precision: float | None
    flag_rate: float
    objective: float | None
    interval: Record | None


class Threshold(Record):
    value: float | None
    above: ClassName
    always: ClassName | None
    interval: list[float] | None
    errors: Errors


class Training(Record):
    loss: str
    C: float | None
    tau: float
    class_weight: PerClass
    offsets: PerClass
    errors: Errors


class Recommended(Record):
    """The first three are for two classes, and the last two for more."""

    threshold: Threshold
    training: Training | None
    tau: Record | None
    shifts: list[float]
    errors: Record


def estimate(value: float | None, interval: Any = None) -> Estimate:
    low, high = interval or (None, None)
    return Estimate(value=value, low=low, high=high)


def expected_of(errors: dict[str, Any], positive: ClassName | None) -> Expected:
    """From an answer's `errors`. `positive` is None for more than two classes."""
    intervals = errors.get("interval") or {}

    def of(name: str) -> Estimate:
        return estimate(errors.get(name), intervals.get(name))

    found = Expected.fromkeys(Expected.__annotations__) | {"balanced_error": of("balanced")}
    if positive:
        missed = intervals.get(positive)
        found |= {
            "recall": estimate(1 - errors[positive], missed and (1 - missed[1], 1 - missed[0])),
            "false_positive_rate": of("majority" if positive == "minority" else "minority"),
            "precision": of("precision"),
            "flag_rate": of("flag_rate"),
        }
    return Expected(found)
