"""The body that asks for forecasts along one or two inputs."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tauwise_solver.answers.sweep import Axis, Input
from tauwise_solver.cost import CostClass
from tauwise_solver.losses import PENALISED
from tauwise_solver.questions.sweep import SweepQuestion
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model, Whole, by_type, contradiction, invalid, missing
from tauwise_solver.requests.dataset import (
    MAX_DIMENSIONS,
    MAX_SIGNAL,
    IsotropicInput,
    SpectrumInput,
)
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.study import Study, require_rows

MAX_POINTS = 100_000
RANGES = {
    "pi": (1e-9, 0.5),
    "n": (1, 1e12),
    "n_minority": (1, 1e12),
    "d": (1, MAX_DIMENSIONS),
    "delta": (1e-9, 1e12),
    "signal": (0, MAX_SIGNAL),
    "tau": (1e-3, 1e3),
    "C": (1e-18, 1e18),
}


class VariedInput(Model):
    """One input to vary: over `values`, or from `start` to `stop`."""

    input: Input
    """`delta` is n/d, and varies n. For a spectrum or a profile, `signal` is the Mahalanobis
    signal, and it and `d` scale every component alike."""
    values: list[float] | None = Field(None, min_length=1, max_length=MAX_POINTS)
    start: float | None = None
    stop: float | None = None
    """It is included."""
    points: Whole[Annotated[int, Field(ge=2, le=MAX_POINTS)]] = 50
    """How many values from `start` to `stop`."""
    scale: Literal["linear", "log"] = "linear"
    """How those values are spaced."""

    def size(self) -> int:
        return len(self.values) if self.values else self.points

    def axis(self, field: str) -> Axis:
        if self.values:
            if self.model_fields_set & {"start", "stop", "points"}:
                message = "Give `values`, or `start`, `stop` and `points`, not both."
                raise contradiction(f"{field}.values", message)
            self._check(f"{field}.values", min(self.values))
            self._check(f"{field}.values", max(self.values))
            return Axis(self.input, self.values, self.scale)
        if self.start is None or self.stop is None:
            name = "start" if self.start is None else "stop"
            raise missing(f"{field}.{name}", "Give `start` and `stop`, or a list of `values`.")
        self._check(f"{field}.start", self.start)
        self._check(f"{field}.stop", self.stop)
        space = np.geomspace if self.scale == "log" else np.linspace
        return Axis(self.input, space(self.start, self.stop, self.points).tolist(), self.scale)

    def _check(self, field: str, value: float) -> None:
        low, high = RANGES[self.input]
        if not low <= value <= high:
            raise invalid(field, f"`{self.input}` lies from {low:g} to {high:g}, not at {value:g}.")
        if value == 0 and self.scale == "log":
            raise invalid(field, "A log scale cannot include 0.")


Axes = Annotated[list[VariedInput], Field(min_length=1, max_length=2)]


class SweepRequest(StudyRequest):
    """A study, and the inputs of it to vary."""

    max_bytes = 4 * 2**20

    vary: Annotated[Axes | VariedInput, by_type(list)]
    """One or two inputs, with at most 100,000 points in all. Each replaces the value in `dataset`
    or `learner`, which may be left out, and the other fields there stay as they were sent. A
    profile keeps its minority's share when `n` varies, and its majority's rows when `n_minority`
    does."""
    include: list[Literal["tau", "calibration"]] | None = Field(None, max_length=2)
    """Columns that cost more. The default is `["tau"]` for `max_margin` and `auto`, and `[]` for
    the other learners, whose search for τ takes some twenty solves a point."""

    def question(self) -> SweepQuestion:
        many = isinstance(self.vary, list)
        vary = self.vary if isinstance(self.vary, list) else [self.vary]
        if (points := math.prod(axis.size() for axis in vary)) > MAX_POINTS:
            message = f"This grid has {points:,} points, and the most is {MAX_POINTS:,}."
            raise Refusal("too_many_points", "vary", message)
        axes = [axis.axis(f"vary.{i}" if many else "vary") for i, axis in enumerate(vary)]
        left_out = () if self.dataset.kind == "profile" else _fill_in(self.dataset, axes)
        inputs: list[str] = [axis.input for axis in axes]
        if "C" in inputs and self.learner:
            study = self.study_with(self.learner.learner_with(self.learner.C))
        else:
            study = self.study()
        _check_inputs(inputs, study)
        hard = study.learner.kind not in PENALISED
        include = ["tau"] * hard if self.include is None else self.include
        holds = self.dataset.kind != "profile" and self.dataset.n_minority is not None
        return SweepQuestion(
            study, axes, holds, "tau" in include, "calibration" in include, left_out
        )


def _fill_in(dataset: IsotropicInput | SpectrumInput, axes: list[Axis]) -> tuple[str, ...]:
    """Give what varies and was left out the value likeliest to be valid, and return its names."""
    given = dataset.model_dump()
    most = {axis.input: max(axis.values) for axis in axes}
    if dataset.kind == "spectrum":
        d: float | None = sum(component.dimensions for component in dataset.components)
    else:
        if dataset.signal is None and dataset.auc is None:
            dataset.signal = most.get("signal")
        if dataset.delta is not None:
            most = {"pi": most["pi"]} if "pi" in most else {}
        d = dataset.d = dataset.d or most.get("d")
        if "delta" in most and dataset.n is None and d is None:
            dataset.delta = most["delta"]
    if dataset.n is None:
        dataset.n = most["delta"] * d if d and "delta" in most else most.get("n")
    if dataset.pi is None and dataset.n_minority is None:
        dataset.pi = most.get("pi")
        if dataset.pi is None and dataset.n and "n_minority" in most:
            dataset.n_minority = min(most["n_minority"], dataset.n / 2)
    filled = {name for name, value in given.items() if value is None and getattr(dataset, name)}
    if "n" in filled:
        filled.add("delta")
    return tuple(name for name in most if name in filled)


def _check_inputs(inputs: list[str], study: Study) -> None:
    if len(set(inputs)) < len(inputs) or set(inputs) == {"n", "delta"}:
        raise contradiction("vary", f"`{inputs[0]}` and `{inputs[1]}` vary the same thing.")
    if "C" in inputs and study.learner.kind not in PENALISED:
        raise contradiction(
            "learner.kind",
            f"`{study.learner.kind}` has no C to vary. Choose one of {', '.join(PENALISED)}.",
        )
    if counts := [name for name in inputs if name in ("n", "n_minority", "d", "C")]:
        require_rows(study.dataset, f"Varying `{counts[0]}` needs the number of rows.")


def cost_class(question: SweepQuestion) -> CostClass:
    return CostClass.LIGHT if question.seconds <= 0.02 else CostClass.HEAVY
