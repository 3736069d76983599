"""The ways to describe a dataset."""

import math
from statistics import NormalDist
from typing import Annotated, Literal

from pydantic import Field

from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model, by_kind, contradiction, invalid, missing
from tauwise_solver.study import Component, Isotropic, Proportions, Spectrum
from tauwise_solver.summaries.profile import Profile

MAX_SIGNAL = 100
MAX_DIMENSIONS = 1e9

Rows = Annotated[float, Field(gt=0, le=1e12)]
Dimensions = Annotated[float, Field(ge=1, le=MAX_DIMENSIONS)]
Delta = Annotated[float, Field(ge=1e-9, le=1e12)]
# The bound of 0.5 is checked by hand, because the remedy needs saying.
Share = Annotated[float, Field(ge=1e-9, json_schema_extra={"maximum": 0.5})]
Signal = Annotated[float, Field(ge=0, le=MAX_SIGNAL)]
Auc = Annotated[float, Field(ge=0.5, lt=1)]


class IsotropicInput(Model):
    """Two Gaussian classes whose noise has variance 1 in every direction, which matters for `C`."""

    kind: Literal["isotropic"] = "isotropic"
    n: Rows | None = None
    """Training rows of both classes together. Give `n` and `d`, or `delta`."""
    d: Dimensions | None = None
    """The number of features."""
    delta: Delta | None = None
    """n/d, in place of `n` and `d`; only for a learner with no `C`."""
    pi: Share | None = None
    """The minority's share of the training rows. Give this or `n_minority`.
    The count n·π is not rounded, and must be at least 2."""
    n_minority: Rows | None = None
    """Training rows of the minority class."""
    signal: Signal | None = None
    """Half the distance between the class means, in noise standard deviations.
    Give this or `auc`."""
    auc: Auc | None = None
    """The area under the ideal classifier's ROC curve, Φ(√2·signal)."""

    def dataset(self) -> Isotropic | Proportions:
        given, signal = _one_of(self, "signal", "auc", "For real data, send a profile instead.")
        if given == "auc":
            signal = NormalDist().inv_cdf(signal) / math.sqrt(2)
        if self.delta is not None:
            return self._from_ratio(self.delta, signal)
        if self.n is None or self.d is None:
            field = "dataset.n" if self.n is None else "dataset.d"
            raise missing(field, "Give both `n` and `d`, or their ratio `delta` alone.")
        return Isotropic(self.n, _minority_rows(self, self.n), self.d, signal)

    def _from_ratio(self, delta: float, signal: float) -> Proportions:
        if self.n is not None or self.d is not None:
            raise contradiction("dataset.delta", "Give `n` and `d`, or `delta` alone, not both.")
        if self.n_minority is not None:
            message = "`n_minority` needs `n` and `d`. With `delta`, give `pi`."
            raise contradiction("dataset.n_minority", message)
        if self.pi is None:
            raise missing("dataset.pi", "With `delta`, give `pi`, the minority's share of rows.")
        _check_is_minority(self.pi, "pi")
        return Proportions(delta, self.pi, signal)


class ComponentInput(Model):
    """Dimensions that share one noise variance."""

    variance: float = Field(ge=1e-18, le=1e18)
    """The noise variance along each of these dimensions."""
    dimensions: Dimensions
    """How many dimensions there are."""
    signal: float = Field(ge=0, le=1e11)
    """Half the distance between the class means within them, in the features' own units."""


class SpectrumInput(Model):
    """Two Gaussian classes with a common covariance, given by its eigenvalues."""

    kind: Literal["spectrum"]
    n: Rows | None = None
    """Training rows of both classes together. Only a sweep that varies them may leave this out."""
    pi: Share | None = None
    """The minority's share of the training rows. Give this or `n_minority`."""
    n_minority: Rows | None = None
    """Training rows of the minority class."""
    components: list[ComponentInput] = Field(min_length=1, max_length=1000)
    """The covariance, block by block. √Σ(signal²/variance) may be at most 100."""

    def dataset(self) -> Spectrum:
        if self.n is None:
            raise missing("dataset.n", "Give `n`, the training rows of both classes together.")
        components = tuple(Component(c.variance, c.dimensions, c.signal) for c in self.components)
        signal = math.sqrt(sum(c.signal**2 / c.variance for c in components))
        if signal > MAX_SIGNAL:
            raise invalid(
                "dataset.components",
                f"The signal in noise standard deviations, √Σ(signal²/variance), is {signal:.4g}. "
                f"It may be at most {MAX_SIGNAL}.",
            )
        if sum(c.dimensions for c in components) > MAX_DIMENSIONS:
            raise invalid("dataset.components", "The dimensions may add up to at most 1e9.")
        return Spectrum(self.n, _minority_rows(self, self.n), components)


DatasetInput = Annotated[
    IsotropicInput | SpectrumInput | Profile, by_kind("A multiclass_profile goes to /v1/multiclass")
]


def _one_of(dataset: Model, first: str, second: str, hint: str) -> tuple[str, float]:
    """The name and value of whichever of two fields was given."""
    value, other = getattr(dataset, first), getattr(dataset, second)
    if value is None and other is None:
        raise missing(f"dataset.{first}", f"Give `{first}` or `{second}`. {hint}")
    if value is not None and other is not None:
        raise contradiction(f"dataset.{second}", f"Give `{first}` or `{second}`, not both.")
    return (second, other) if value is None else (first, value)


def _minority_rows(dataset: Model, n: float) -> float:
    given, value = _one_of(dataset, "pi", "n_minority", "`pi` is the minority's share of the rows.")
    rows = n * value if given == "pi" else value
    _check_is_minority(rows / n, given)
    # The slack admits a π of 2/n whose product with n rounds to just under 2.
    if rows < 2 - 1e-12:
        raise Refusal(
            "too_few_minority_rows",
            f"dataset.{given}",
            f"The minority has {rows:.6g} rows. At least 2 are needed, since one row shows nothing "
            f"of a class's spread. Raise `{given}`.",
        )
    if rows / n < 1e-9 * (1 - 1e-12):
        raise invalid(f"dataset.{given}", "The minority's share of the rows must be 1e-9 or more.")
    return rows


def _check_is_minority(share: float, given: str) -> None:
    if share > 0.5:
        raise invalid(
            f"dataset.{given}",
            f"`{given}` gives the minority a share of {share:.6g}, and the most is 0.5. "
            "Call the rarer class the minority, and write a share as a fraction, not a percentage.",
        )
