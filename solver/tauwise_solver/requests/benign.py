"""The bodies that ask about benign overfitting: a distribution, as weighted points."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from tauwise_solver.cost import CostClass
from tauwise_solver.kernel.problem import Array
from tauwise_solver.requests.base import Request, by_type, contradiction, invalid

MAX_POINTS = 5000
MAX_COORDINATES = 50
MAX_NUMBERS = 50_000
EACH_POINT = Field(min_length=1, max_length=MAX_POINTS)

Number = Annotated[float, Field(ge=-1e12, le=1e12)]
Coordinates = Annotated[list[Number], Field(min_length=1, max_length=MAX_COORDINATES)]
Length = Annotated[float, Field(ge=1e-9, le=1e9)]
Lengths = Annotated[Annotated[list[Length], EACH_POINT] | Length, by_type(list)]
Mass = Annotated[float, Field(ge=0, le=1e12)]
Masses = Annotated[Annotated[list[Mass], EACH_POINT] | Mass, by_type(list)]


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

    def question(self) -> Self:
        count = len(self.x)
        if len({len(point) for point in self.x}) > 1:
            raise invalid("x", "Every point needs the same number of coordinates.")
        if count * len(self.x[0]) > MAX_NUMBERS:
            raise invalid("x", f"`x` may hold at most {MAX_NUMBERS:,} numbers in all.")
        for name in ("y", "tail_norm", "weight"):
            given = getattr(self, name)
            if not isinstance(given, list):
                setattr(self, name, [1.0 if given is None else given] * count)
            elif len(given) != count:
                message = f"`x` has {count} points, but `{name}` has {len(given)} values."
                raise contradiction(name, message)
        if not np.any(np.array(self.weight)):
            raise invalid("weight", "At least one weight must be positive.")
        return self

    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """For the points that can occur: x, y, the probability, and the probability over r²."""
        x, y, tails, weight = map(np.array, (self.x, self.y, self.tail_norm, self.weight))
        kept = weight > 0
        probability = weight[kept] / weight.sum()
        return x[kept], y[kept], probability, probability / tails[kept] ** 2


class BenignClassificationRequest(PointsRequest):
    """Points with their clean labels, each +1 or −1."""

    label_noise: float = Field(ge=0, lt=0.5)
    """The probability that a label is flipped."""

    def question(self) -> Self:
        if not set(self.y) <= {-1, 1}:
            raise invalid("y", "Each label must be 1 or -1. If yours are 0 and 1, send -1 for 0.")
        return super().question()


class BenignRegressionRequest(PointsRequest):
    """Points with their labels. For label noise, repeat a point with each label that it takes."""

    link: Literal["identity", "leaky_relu", "sigmoid", "tanh", "exp"] = "identity"
    """The prediction is link(x·w)."""
    loss: Literal["square", "absolute", "huber"] = "square"
    """For an error e: e², |e|, or Huber's e²/2 that turns linear at `huber_delta`."""
    negative_slope: float = Field(0.1, ge=1e-6, le=1e6)
    """For `leaky_relu`, its slope below 0."""
    huber_delta: float = Field(1.0, ge=1e-9, le=1e12)
    """For `huber`, the error at which it turns linear."""

    def question(self) -> Self:
        for name, needs in [("negative_slope", "leaky_relu"), ("huber_delta", "huber")]:
            if name in self.model_fields_set and needs not in (self.link, self.loss):
                raise contradiction(name, f"`{name}` applies only to `{needs}`.")
        return super().question()


def cost_class(question: PointsRequest) -> CostClass:
    return CostClass.LIGHT if len(question.x) * len(question.x[0]) <= 200 else CostClass.HEAVY
