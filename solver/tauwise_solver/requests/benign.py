"""The bodies that ask about benign overfitting: a distribution, as weighted points."""

from typing import Annotated

from pydantic import Field

from tauwise_solver.benign.classification import (
    ClassificationQuestion,
)
from tauwise_solver.benign.points import Points
from tauwise_solver.benign.regression import (
    LinkName,
    LossName,
    RegressionQuestion,
)
from tauwise_solver.cost import CostClass
from tauwise_solver.requests.base import BY_SHAPE, MANY, ONE, Request, contradiction, invalid

MAX_POINTS = 5000
MAX_COORDINATES = 50
MAX_NUMBERS = 50_000
EACH_POINT = Field(min_length=1, max_length=MAX_POINTS)

Number = Annotated[float, Field(ge=-1e12, le=1e12)]
Coordinates = Annotated[list[Number], Field(min_length=1, max_length=MAX_COORDINATES)]
Length = Annotated[float, Field(ge=1e-9, le=1e9)]
Lengths = Annotated[Annotated[Length, ONE] | Annotated[list[Length], EACH_POINT, MANY], BY_SHAPE]
Mass = Annotated[float, Field(ge=0, le=1e12)]
Masses = Annotated[Annotated[Mass, ONE] | Annotated[list[Mass], EACH_POINT, MANY], BY_SHAPE]


class PointsRequest(Request):
    x: Annotated[list[Coordinates], EACH_POINT]
    """Each point's leading coordinates, 50,000 numbers at most.
    For an intercept, add a constant one."""
    y: Annotated[list[Number], EACH_POINT]
    """Each point's label."""
    tail_norm: Lengths | None = None
    """The length of each point's remaining coordinates, or one for all. The default is 1."""
    weight: Masses | None = None
    """How likely each point is, in any unit. With one number or none they are equally likely."""
    m: float | None = Field(None, ge=1, le=1e12)
    """The number of training rows. By default the answer is the limit of many."""

    def points(self) -> Points:
        count = len(self.x)
        if len({len(point) for point in self.x}) > 1:
            raise invalid("x", "Every point needs the same number of coordinates.")
        if count * len(self.x[0]) > MAX_NUMBERS:
            raise invalid("x", f"`x` may hold at most {MAX_NUMBERS:,} numbers in all.")
        tails, weights = _for_each(self.tail_norm, count), _for_each(self.weight, count)
        for name, values in [("y", self.y), ("tail_norm", tails), ("weight", weights)]:
            if len(values) != count:
                message = f"`x` has {count} points, but `{name}` has {len(values)} values."
                raise contradiction(name, message)
        if not any(weights):
            raise invalid("weight", "At least one weight must be positive.")
        return Points(tuple(map(tuple, self.x)), tuple(self.y), tuple(tails), tuple(weights))


def _for_each(given: float | list[float] | None, count: int) -> list[float]:
    return given if isinstance(given, list) else [1.0 if given is None else given] * count


class BenignClassificationRequest(PointsRequest):
    """Points with their clean labels, each +1 or −1."""

    label_noise: float = Field(ge=0, lt=0.5)
    """The probability that a label is flipped."""

    def question(self) -> ClassificationQuestion:
        if not set(self.y) <= {-1, 1}:
            raise invalid("y", "Each label must be 1 or -1. If yours are 0 and 1, send -1 for 0.")
        return ClassificationQuestion(self.points(), self.label_noise, self.m)


class BenignRegressionRequest(PointsRequest):
    """Points with their labels. For label noise, repeat a point with each label that it takes."""

    link: LinkName = "identity"
    """The prediction is link(x·w)."""
    loss: LossName = "square"
    """For an error e: e², |e|, or Huber's e²/2 that turns linear at `huber_delta`."""
    negative_slope: float = Field(0.1, ge=1e-6, le=1e6)
    """For `leaky_relu`, its slope below 0."""
    huber_delta: float = Field(1.0, ge=1e-9, le=1e12)
    """For `huber`, the error at which it turns linear."""

    def question(self) -> RegressionQuestion:
        for name, needs in [("negative_slope", "leaky_relu"), ("huber_delta", "huber")]:
            if name in self.model_fields_set and needs not in (self.link, self.loss):
                raise contradiction(name, f"`{name}` applies only to `{needs}`.")
        return RegressionQuestion(
            self.points(), self.link, self.loss, self.m, self.negative_slope, self.huber_delta
        )


def cost_class(question: ClassificationQuestion | RegressionQuestion) -> CostClass:
    x = question.points.x
    return CostClass.LIGHT if len(x) * len(x[0]) <= 200 else CostClass.HEAVY
