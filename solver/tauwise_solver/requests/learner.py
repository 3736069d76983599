"""How the model is trained."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from tauwise_solver.per_class import PerClass
from tauwise_solver.requests.base import Model, contradiction, missing
from tauwise_solver.study import NO_OFFSETS, UNWEIGHTED, Learner, LearnerKind

Penalty = Annotated[float, Field(ge=1e-18, le=1e18)]
MarginRatio = Annotated[float, Field(ge=1e-3, le=1e3)]


class ClassWeights(Model):
    """The weight of each class's rows in the summed loss. They are not normalised."""

    minority: float = Field(ge=1e-9, le=1e9)
    majority: float = Field(ge=1e-9, le=1e9)


class Offsets(Model):
    """Additive margins in score units, as in LDAM and the logit-adjusted loss."""

    minority: float = Field(ge=-50, le=50)
    majority: float = Field(ge=-50, le=50)


Weighting = Annotated[
    Annotated[Literal["balanced"], Tag("named")] | Annotated[ClassWeights, Tag("numbers")],
    Discriminator(lambda value: "named" if isinstance(value, str) else "numbers"),
]


class LearnerInput(Model):
    """A linear classifier with an unpenalised intercept."""

    kind: LearnerKind = "auto"
    """The loss. `auto` is max-margin on separable data, and otherwise unpenalised logistic."""
    C: Penalty | None = None
    """As in scikit-learn: training minimises the summed loss plus |β|²/(2C). The four losses
    require it, and null means no penalty. `auto` and `max_margin` refuse it."""
    tau: MarginRatio = 1.0
    """The margin ratio in training: the minority's margin over the majority's."""
    class_weight: Weighting | None = None
    """`balanced` is n/(2·n_class), as in scikit-learn. By default every row has weight 1."""
    offsets: Offsets | None = None
    """By default there are none."""

    def learner(self) -> Learner:
        if self.kind in ("auto", "max_margin"):
            if self.C is not None:
                raise contradiction(
                    "learner.C",
                    f"`{self.kind}` has no penalty. Leave out `C`, or choose the learner logistic, "
                    "hinge, squared_hinge or square.",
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
        return Learner(
            self.kind,
            C,
            self.tau,
            PerClass(weights.minority, weights.majority)
            if isinstance(weights, ClassWeights)
            else weights or UNWEIGHTED,
            PerClass(offsets.minority, offsets.majority) if offsets else NO_OFFSETS,
        )
