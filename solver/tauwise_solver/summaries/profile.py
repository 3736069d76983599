"""A real dataset's profile, as `tauwise.summarize` writes it."""

from typing import Annotated, Literal, Self

from pydantic import Field

from tauwise_solver import constants
from tauwise_solver.kernel.problem import Array, Pair
from tauwise_solver.requests.base import Label, Model, Whole, as_array, edited

ClassRows = Whole[Annotated[int, Field(ge=2, le=10**12)]]
Features = Whole[Annotated[int, Field(ge=1, le=10**9)]]
Bounded = Annotated[float, Field(ge=-1e12, le=1e12)]
Curve = Annotated[Array, as_array(Annotated[float, Field(ge=0, le=1e150)], 2, 200)]
SignedCurve = Annotated[Array, as_array(Bounded, 2, 200)]
Places = Annotated[list[Whole[Annotated[int, Field(ge=0)]]], Field(min_length=1, max_length=32)]
Positions = Annotated[Array, as_array(Annotated[float, Field(ge=1e-13, le=1 - 1e-13)], 2, 64)]
Table = Annotated[Array, as_array(Bounded, 2, 2048)]

_CLASSES = ("minority", "majority")
_MOMENTS = ("df", "variance", "skewness", "kurtosis")
_CURVES = ["separation", *(f"{moment}_{name}" for moment in _MOMENTS for name in _CLASSES)]
# Large data are profiled by iteration and from samples, so what must hold exactly holds loosely.
_SLACK = 2.0


class Labels(Model):
    """The two classes' labels in the data, by which an objective can name its positive class."""

    minority: Label
    majority: Label


class Profile(Model):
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

    @property
    def n(self) -> int:
        return self.n_minority + self.n_majority

    @property
    def distinct_rows(self) -> Pair:
        """Without the copies. A few discrete features repeat by nature, and in both classes."""
        copies = self.copies_minority, self.copies_majority
        if self.rank < constants.DISCRETE_RANK and min(copies) > constants.DISCRETE_COPIES:
            copies = 0.0, 0.0
        minority, majority = self.n_minority * (1 - copies[0]), self.n_majority * (1 - copies[1])
        return max(minority, 1.0), max(majority, 1.0)

    def dataset(self) -> Self:
        self._check_curves()
        if self.version > 1:
            self._check_quantiles()
        return self.model_copy(update={"labels": None})  # They are no part of the question.

    def _check_curves(self) -> None:
        """What is true of every scatter matrix."""
        ridge, separation, trace = self.ridge, self.separation, self.trace
        for name in _CURVES:
            if len(getattr(self, name)) != len(ridge):
                raise edited(f"dataset.{name}", f"`{name}` and `ridge` differ in length.")
        if ridge[0] <= 0 or (ridge[1:] <= ridge[:-1]).any():
            raise edited("dataset.ridge", "`ridge` must be positive and must rise.")
        if self.rank > self.d:
            raise edited("dataset.rank", "`rank` exceeds `d`.")
        for name in _CLASSES:
            rows = getattr(self, f"n_{name}")
            if getattr(self, f"df_{name}").max() > min(rows, _SLACK * self.rank):
                raise edited(f"dataset.df_{name}", f"`df_{name}` exceeds the rows or the rank.")
        df = self.df_minority + self.df_majority
        if ((df < trace / _SLACK / (trace + ridge)) | (df * ridge > _SLACK * trace)).any():
            raise edited("dataset.ridge", "No scatter of this `trace` has such degrees of freedom.")
        # The separation falls as the ridge rises, but never faster than in proportion.
        rises = separation[1:] > _SLACK * separation[:-1] + 1e-300
        product = separation * ridge
        if (rises | (product[1:] < product[:-1] / _SLACK - 1e-300)).any():
            raise edited("dataset.separation", "No two class means give this `separation`.")

    def _check_quantiles(self) -> None:
        ridges = self.quantile_ridges
        if ridges is None or ridges != sorted(set(ridges)) or ridges[-1] >= len(self.ridge):
            raise edited("dataset.quantile_ridges", "It must hold rising places in `ridge`.")
        for name in _CLASSES:
            positions = getattr(self, f"positions_{name}")
            if positions is None or (positions[1:] <= positions[:-1]).any():
                raise edited(f"dataset.positions_{name}", "The positions must be there, and rise.")
            for field in (f"fitted_{name}", f"left_out_{name}"):
                scores = getattr(self, field)
                if scores is None or len(scores) != len(ridges) * len(positions):
                    raise edited(
                        f"dataset.{field}", "It needs a value for each ridge and position."
                    )
                table = scores.reshape(len(ridges), -1)
                if (table[:, 1:] < table[:, :-1]).any():
                    raise edited(f"dataset.{field}", "Quantiles must not fall.")
