"""The body that asks how many rows a target error takes."""

from typing import Annotated, cast

from pydantic import Field

from tauwise_solver.questions.learning_curve import Growth
from tauwise_solver.questions.plan import PlanQuestion, Target
from tauwise_solver.requests.base import Model, contradiction, missing
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.study import Objective

Error = Annotated[float, Field(gt=0, lt=1)]


class TargetInput(Model):
    """The greatest error to accept: `balanced_error`, or one or both of the class errors."""

    balanced_error: Error | None = None
    minority: Error | None = None
    """With `majority` too, the threshold is the one that just meets this, in place of the
    objective's, and the plan's measure is the majority's error there."""
    majority: Error | None = None
    minority_error: Error | None = None
    """Another name for `minority`."""
    majority_error: Error | None = None
    """Another name for `majority`."""

    def of_class(self, name: str) -> float | None:
        short, long = getattr(self, name), getattr(self, f"{name}_error")
        if short and long:
            raise contradiction(f"target.{name}_error", f"It means `{name}`. Give one of the two.")
        return cast(float | None, short or long)


class PlanRequest(StudyRequest):
    """A study, and the error that it should reach at the recommended threshold."""

    target: TargetInput
    grow: Growth = "both"
    """`both` keeps the minority's share. `minority` keeps the majority's rows, and stops there."""

    def question(self) -> PlanQuestion:
        study, target = self.study(), self.target
        minority, majority = target.of_class("minority"), target.of_class("majority")
        if target.balanced_error:
            if minority or majority:
                raise contradiction("target", "Give `balanced_error` or class errors, not both.")
            return PlanQuestion(study, Target("balanced_error", target.balanced_error), self.grow)
        if minority and majority:
            if study.objective.kind != "balanced_error":
                message = "Two class errors fix the threshold. Give one, or leave out the `kind`."
                raise contradiction("objective.kind", message)
            terms = {"at_least": 1 - minority}
            study.objective = Objective("recall", terms, study.objective.prevalence, confidence=0.5)
        if majority:
            return PlanQuestion(study, Target("majority_error", majority), self.grow)
        if minority:
            return PlanQuestion(study, Target("minority_error", minority), self.grow)
        raise missing("target", "Give `balanced_error`, `minority` or `majority`.")
