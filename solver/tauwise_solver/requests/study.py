"""The bodies that describe a study: a dataset, a learner and an objective."""

from typing import Annotated, cast

from pydantic import Field, SkipValidation

from tauwise_solver.cost import CostClass
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.questions.learning_curve import Growth
from tauwise_solver.questions.logits import LogitsQuestion, ObservedScores
from tauwise_solver.questions.plan import PlanQuestion, Target
from tauwise_solver.requests.base import Model, Request, Whole, by_kind, contradiction, missing
from tauwise_solver.requests.dataset import DatasetInput, IsotropicInput, SpectrumInput
from tauwise_solver.requests.learner import LearnerInput
from tauwise_solver.requests.objective import ObjectiveInput
from tauwise_solver.simulation.experiment import Experiment
from tauwise_solver.study import (
    Isotropic,
    Learner,
    Objective,
    Proportions,
    ScoresStudy,
    Study,
    require_rows,
)
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.summaries.scores import HeldOutScores

DatasetOrScores = Annotated[
    IsotropicInput | SpectrumInput | Profile | HeldOutScores,
    by_kind("A summary of three or more classes goes to /v1/multiclass"),
]
Error = Annotated[float, Field(gt=0, lt=1)]


class StudyRequest(Request):
    """Subclass this, add fields, and write `question()` in terms of `study()`."""

    dataset: DatasetInput
    """The training data: `isotropic` (the default kind), `spectrum` or `profile`."""
    learner: LearnerInput | None = None
    """How the model is trained. The default is `auto`; a profile needs an explicit learner."""
    objective: ObjectiveInput | None = None
    """What the recommendation should achieve. The default is the least balanced error."""

    def study(self) -> Study:
        return self.study_with(self.learner.learner() if self.learner else Learner())

    def study_with(self, learner: Learner) -> Study:
        dataset = self.dataset.dataset()
        if isinstance(dataset, Profile) and not (
            self.learner and "kind" in self.learner.model_fields_set
        ):
            raise missing(
                "learner",
                'A profile needs the learner that you will train: {"kind": "logistic", "C": 1.0} '
                "is scikit-learn's LogisticRegression().",
            )
        if learner.C is not None:
            require_rows(dataset, "The effect of `C` depends on the number of rows.")
        return Study(dataset, learner, self.resolved_objective())

    def resolved_objective(self) -> Objective:
        return self.objective.objective(self.dataset) if self.objective else Objective()


class RecommendRequest(StudyRequest):
    """A learner trained on a dataset, or a model that is already fitted, and an objective."""

    dataset: DatasetOrScores  # type: ignore[assignment]
    """The training data: `isotropic` (the default kind), `spectrum` or `profile`. Or `scores`, the
    summary of a fitted model, for which `learner` is not needed and changes nothing."""

    def question(self) -> Study | ScoresStudy:
        if isinstance(self.dataset, HeldOutScores):
            return ScoresStudy(self.dataset.dataset(), self.resolved_objective())
        return self.study()


class BatchRequest(Request):
    """Independent requests."""

    max_bytes = 8 * 2**20

    # Each is validated in its turn, so that a bad one spoils nothing.
    requests: list[SkipValidation[RecommendRequest]] = Field(max_length=10_000)
    """Bodies of `POST /v1/recommend`."""

    def question(self) -> list[object]:
        return list(self.requests)


class TuneRequest(StudyRequest):
    """A dataset, a kind of learner and an objective."""

    learner: LearnerInput | None = None
    """Its `kind` (logistic for `auto`, the default), `tau` and `offsets` are kept.
    `C` and `class_weight` need not be sent, and are replaced."""

    def question(self) -> Study:
        return Study(
            self.dataset.dataset(),
            self.learner.learner_with(None) if self.learner else Learner(),
            self.resolved_objective(),
        )


class SimulationRequest(StudyRequest):
    """The body of `/v1/recommend`, with `n` and `d` rather than `delta`."""

    repeats: Whole[Annotated[int, Field(ge=1, le=10_000)]] = 20
    """How many datasets to draw and fit."""
    seed: Whole[Annotated[int, Field(ge=0, le=2**53 - 1)]] = 0
    """The same seed gives the same result, however many workers share the repeats."""

    def question(self) -> Experiment:
        return Experiment(self.study(), self.repeats, self.seed)


def cost_class(study: Study | ScoresStudy) -> CostClass:
    """Only a hard margin is quick enough for the event loop. `auto` may turn out logistic."""
    dataset = study.dataset
    if isinstance(study, ScoresStudy) or not isinstance(dataset, Isotropic | Proportions):
        return CostClass.LIGHT
    kind = study.learner.kind
    delta = dataset.delta if isinstance(dataset, Proportions) else dataset.n / dataset.d
    # The separability threshold is never below 0.9/Φ(−signal/2), whatever π is.
    separable = kind == "auto" and delta * cdf(-dataset.signal / 2) < 0.9
    return CostClass.INLINE if separable or kind == "max_margin" else CostClass.LIGHT


class LogitsRequest(StudyRequest):
    """A learner trained on a dataset, and optionally the scores that it really gave."""

    max_bytes = 6 * 2**20

    observed: ObservedScores | None = None
    """Training scores to compare with the forecast, up to 100,000 for each class."""

    def question(self) -> LogitsQuestion:
        return LogitsQuestion(self.study(), self.observed)


def logits_cost_class(question: LogitsQuestion) -> CostClass:
    sent = question.observed
    many = sent is not None and len(sent.minority) + len(sent.majority) > 20_000
    return CostClass.HEAVY if many else CostClass.LIGHT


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
