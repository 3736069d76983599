"""How the model is trained."""

from typing import Annotated, Literal

from pydantic import Field

from tauwise_solver.kernel.problem import GREATEST_WEIGHT
from tauwise_solver.losses import PENALISED, LearnerKind
from tauwise_solver.requests.base import Model, by_type, contradiction, invalid, missing
from tauwise_solver.study import NO_OFFSETS, UNWEIGHTED, Learner, PerClass

Penalty = Annotated[float, Field(ge=1e-18, le=1e18)]
MarginRatio = Annotated[float, Field(ge=1e-3, le=1e3)]
Weight = Annotated[float, Field(ge=1e-9, le=GREATEST_WEIGHT)]


class ClassWeights(Model):
    """The weight of each class's rows in the summed loss. They are not normalised."""

    minority: Weight
    majority: Weight


class Offsets(Model):
    """Additive margins in score units, as in LDAM and the logit-adjusted loss.

    Their sum may be at most 100 either way. Their difference only moves the intercept.
    """

    minority: float = Field(ge=-1e12, le=1e12)
    majority: float = Field(ge=-1e12, le=1e12)


class LearnerInput(Model):
    """A linear classifier with an unpenalised intercept."""

    kind: LearnerKind = "auto"
    """The loss. `auto` is max-margin on separable data, and otherwise unpenalised logistic."""
    C: Penalty | None = None
    """As in scikit-learn: training minimises the summed loss plus |β|²/(2C). The four losses
    require it, and null means no penalty. `auto` and `max_margin` refuse it."""
    tau: MarginRatio = 1.0
    """The margin ratio in training: the minority's margin over the majority's."""
    class_weight: Annotated[Literal["balanced"] | ClassWeights, by_type(str)] | None = None
    """`balanced` is n/(2·n_class), as in scikit-learn. By default every row has weight 1."""
    offsets: Offsets | None = None
    """By default there are none."""
    estimator: str | None = None
    """Ignored. It is accepted so that an answer's `learner` can be sent back as it is."""

    def learner(self) -> Learner:
        if self.kind not in PENALISED:
            if self.C is not None:
                raise contradiction(
                    "learner.C",
                    f"`{self.kind}` has no penalty. Leave out `C`, or choose one of "
                    f"{', '.join(PENALISED)}.",
                )
        elif "C" not in self.model_fields_set:
            raise missing(
                "learner.C",
                f"`{self.kind}` needs `C`: a number as in scikit-learn, whose default is 1, or "
                "null (inf in a query string) for no penalty.",
            )
        return self.learner_with(self.C)

    def learner_with(self, C: float | None) -> Learner:
        """For routes that choose C themselves, and so do not require it."""
        weights, offsets = self.class_weight, self.offsets
        if offsets and abs(offsets.minority + offsets.majority) > 100 + 1e-3:
            raise invalid("learner.offsets", "The two offsets may add up to at most ±100.")
        return Learner(
            self.kind,
            C,
            self.tau,
            PerClass(weights.minority, weights.majority)
            if isinstance(weights, ClassWeights)
            else weights or UNWEIGHTED,
            PerClass(offsets.minority, offsets.majority) if offsets else NO_OFFSETS,
        )
