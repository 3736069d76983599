"""A real dataset's profile, as `tauwise.summarize` writes it."""

from dataclasses import fields
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tauwise_solver.kernel.problem import Array
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model, Whole, contradiction
from tauwise_solver.summaries import Profile, Quantiles

Label = str | bool | int | float
ClassRows = Whole[Annotated[int, Field(ge=2, le=10**12)]]
Features = Whole[Annotated[int, Field(ge=1, le=10**9)]]
Magnitude = Annotated[float, Field(ge=0, le=1e150)]
Bounded = Annotated[float, Field(ge=-1e12, le=1e12)]
Curve = Annotated[list[Magnitude], Field(min_length=2, max_length=200)]
SignedCurve = Annotated[list[Bounded], Field(min_length=2, max_length=200)]
Places = Annotated[list[Whole[Annotated[int, Field(ge=0)]]], Field(min_length=1, max_length=32)]
Positions = Annotated[
    list[Annotated[float, Field(ge=1e-13, le=1 - 1e-13)]], Field(min_length=2, max_length=64)
]
Table = Annotated[list[Bounded], Field(min_length=2, max_length=2048)]

_CURVES = [field.name for field in fields(Profile) if field.type == tuple[float, ...]]
_NUMBERS = [field.name for field in fields(Profile) if field.type in (int, float)]
# Large data are profiled by iteration and from samples, so what must hold exactly holds loosely.
_SLACK = 2.0


class Labels(Model):
    """The two classes' labels in the data, by which an objective can name its positive class."""

    minority: Label
    majority: Label


class ProfileInput(Model):
    """What `tauwise.summarize` or `POST /v1/profiles` returned, unchanged."""

    kind: Literal["profile"]
    version: Whole[Literal[1, 2]]
    """The version of this format. Version 1 lacks the fields from `quantile_ridges` on."""
    labels: Labels | None = None
    n_minority: ClassRows
    """Rows of the minority class."""
    n_majority: ClassRows
    """Rows of the majority class."""
    d: Features
    """The number of features."""
    rank: Features
    """The rank of the rows' scatter about their class means."""
    trace: float = Field(gt=0)
    """The trace of that scatter."""
    copies_minority: float = Field(ge=0, lt=1)
    """The share of the minority's rows that repeat another, or are mixtures of a few."""
    copies_majority: float = Field(ge=0, lt=1)
    ridge: Curve
    """The grid of ridge values along which the next nine lists run."""
    separation: Curve
    """The squared distance between the class means, under the inverse of the ridged scatter."""
    df_minority: Curve
    """The degrees of freedom that the ridge spends on the minority's rows."""
    df_majority: Curve
    variance_minority: Curve
    """The variance of the minority's leave-one-out scores along the ridge discriminant."""
    variance_majority: Curve
    skewness_minority: SignedCurve
    """The skewness of those scores."""
    skewness_majority: SignedCurve
    kurtosis_minority: SignedCurve
    """The excess kurtosis of those scores."""
    kurtosis_majority: SignedCurve
    quantile_ridges: Places | None = None
    """The places in `ridge` at which quantiles of the discriminant's scores were kept."""
    positions_minority: Positions | None = None
    """The share of the minority's rows below each quantile."""
    positions_majority: Positions | None = None
    fitted_minority: Table | None = None
    """The quantiles of the minority's scores, for one ridge after another. The majority's mean
    scores 0 and the minority's 1."""
    fitted_majority: Table | None = None
    left_out_minority: Table | None = None
    """The same for the leave-one-out scores."""
    left_out_majority: Table | None = None

    def dataset(self) -> Profile:
        for name in _CURVES:
            if len(getattr(self, name)) != len(self.ridge):
                raise _edited(name, f"`{name}` and `ridge` differ in length.")
        self._check_curves()
        values = {name: getattr(self, name) for name in _NUMBERS}
        values |= {name: tuple(getattr(self, name)) for name in _CURVES}
        return Profile(**values, quantiles=self._quantiles() if self.version > 1 else None)

    def _check_curves(self) -> None:
        """What is true of every scatter matrix."""
        ridge, trace = self.ridge, self.trace
        if ridge[0] <= 0 or ridge != sorted(set(ridge)):
            raise _edited("ridge", "`ridge` must be positive and must rise.")
        if self.rank > self.d:
            raise _edited("rank", "`rank` exceeds `d`.")
        classes = (self.df_minority, self.n_minority), (self.df_majority, self.n_majority)
        for name, (df, rows) in zip(("df_minority", "df_majority"), classes, strict=True):
            if max(df) > min(rows, _SLACK * self.rank):
                raise _edited(name, f"`{name}` exceeds the class's rows or the rank.")
        for t, own, other in zip(ridge, self.df_minority, self.df_majority, strict=True):
            if not trace / (trace + t) / _SLACK <= own + other <= _SLACK * trace / t:
                raise _edited("ridge", "No scatter of this `trace` has such degrees of freedom.")
        # The separation falls as the ridge rises, but never faster than in proportion.
        along = list(zip(ridge, self.separation, strict=True))
        for (t, here), (later, there) in pairwise(along):
            if there > _SLACK * here + 1e-300 or there * later < here * t / _SLACK - 1e-300:
                raise _edited("separation", "No two class means give this `separation`.")

    def _quantiles(self) -> Quantiles:
        ridges = self.quantile_ridges
        if ridges is None or ridges != sorted(set(ridges)) or ridges[-1] >= len(self.ridge):
            raise _edited(
                "quantile_ridges", "`quantile_ridges` must hold rising places in `ridge`."
            )
        tables = (self._table(name, len(ridges)) for name in ("minority", "majority"))
        return Quantiles(tuple(ridges), *tables)

    def _table(self, name: str, ridges: int) -> Array:
        positions = getattr(self, f"positions_{name}")
        if positions is None or positions != sorted(set(positions)):
            raise _edited(f"positions_{name}", "The positions must be there, and must rise.")
        table = np.empty((1 + 2 * ridges, len(positions)))
        table[0] = positions
        for first, field in enumerate((f"fitted_{name}", f"left_out_{name}"), start=1):
            scores = getattr(self, field)
            if scores is None or len(scores) != ridges * len(positions):
                raise _edited(field, f"`{field}` needs a value for each ridge and position.")
            table[first::2] = np.reshape(scores, (ridges, -1))
        if (table[:, 1:] < table[:, :-1]).any():
            raise _edited(f"left_out_{name}", "Quantiles must not fall.")
        return table


def _edited(name: str, fault: str) -> Refusal:
    return contradiction(f"dataset.{name}", f"{fault} Send the profile unchanged.")
