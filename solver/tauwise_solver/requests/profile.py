"""A real dataset's profile, as `tauwise.summarize` writes it."""

from dataclasses import fields
from typing import Annotated, Literal

from pydantic import Field

from tauwise_solver.requests.base import Model, Whole, contradiction
from tauwise_solver.summaries import Profile

Label = Annotated[str, Field(max_length=1000)] | bool | int | float
ClassRows = Whole[Annotated[int, Field(ge=2, le=10**12)]]
Features = Whole[Annotated[int, Field(ge=1, le=10**9)]]
Magnitude = Annotated[float, Field(ge=0, le=1e150)]
Curve = Annotated[list[Magnitude], Field(min_length=2, max_length=200)]
SignedCurve = Annotated[list[float], Field(min_length=2, max_length=200)]


class Labels(Model):
    """The two classes' labels in the data. They change nothing in the answer."""

    minority: Label
    majority: Label


class ProfileInput(Model):
    """What `tauwise.summarize` or `POST /v1/profiles` returned, unchanged."""

    kind: Literal["profile"]
    version: Whole[Literal[1]]
    """The version of this format."""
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
    """The grid of ridge values along which the other lists run."""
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

    def dataset(self) -> Profile:
        values = {field.name: getattr(self, field.name) for field in fields(Profile)}
        for name, value in values.items():
            if isinstance(value, list):
                if len(value) != len(self.ridge):
                    raise contradiction(
                        f"dataset.{name}",
                        f"`{name}` and `ridge` differ in length. Send the profile unchanged.",
                    )
                values[name] = tuple(value)
        return Profile(**values)
