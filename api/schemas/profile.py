"""A real dataset's profile, as `tauwise.summarize` writes it."""

from typing import Annotated, Literal

from pydantic import Field

from api.schemas.base import Model, contradiction
from solver.study import Profile

Label = Annotated[str, Field(max_length=1000)] | bool | int | float
Curve = Annotated[list[float], Field(min_length=2, max_length=200)]
CURVES = ("separation", "df_minority", "df_majority", "variance_minority", "variance_majority")


class Labels(Model):
    """The two classes' labels in the data. They change nothing in the answer."""

    minority: Label
    majority: Label


class ProfileInput(Model):
    """What `tauwise.summarize` or `POST /v1/profiles` returned, unchanged."""

    kind: Literal["profile"]
    version: Literal[1]
    """The version of this format."""
    labels: Labels | None = None
    n_minority: int = Field(ge=2, le=10**12)
    """Rows of the minority class."""
    n_majority: int = Field(ge=2, le=10**12)
    """Rows of the majority class."""
    d: int = Field(ge=1, le=10**9)
    """The number of features."""
    trace: float = Field(gt=0)
    """The summed variance of the features within the classes."""
    ridge: Curve
    """The grid of ridge values along which the other lists run."""
    separation: Curve
    df_minority: Curve
    df_majority: Curve
    variance_minority: Curve
    variance_majority: Curve

    def dataset(self) -> Profile:
        curves = {name: tuple(getattr(self, name)) for name in CURVES}
        for name, curve in curves.items():
            if len(curve) != len(self.ridge):
                raise contradiction(
                    f"dataset.{name}",
                    f"`{name}` and `ridge` differ in length. Send the profile unchanged.",
                )
        return Profile(
            n_minority=self.n_minority,
            n_majority=self.n_majority,
            d=self.d,
            trace=self.trace,
            ridge=tuple(self.ridge),
            **curves,
        )
