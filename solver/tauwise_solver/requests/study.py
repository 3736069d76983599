"""The bodies that describe a study: a dataset, a learner and an objective."""

from typing import Annotated

from pydantic import Field, SkipValidation

from tauwise_solver.cost import CostClass
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.requests.base import Request, Whole, by_kind, contradiction, missing
from tauwise_solver.requests.dataset import DatasetInput, IsotropicInput, SpectrumInput
from tauwise_solver.requests.learner import LearnerInput
from tauwise_solver.requests.objective import ObjectiveInput
from tauwise_solver.simulation.experiment import Experiment
from tauwise_solver.study import Isotropic, Learner, Objective, Proportions, ScoresStudy, Study
from tauwise_solver.summaries.profile import Profile
from tauwise_solver.summaries.scores import HeldOutScores

DatasetOrScores = Annotated[
    IsotropicInput | SpectrumInput | Profile | HeldOutScores,
    by_kind("A summary of three or more classes goes to /v1/multiclass"),
]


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
        if isinstance(dataset, Proportions) and learner.C is not None:
            raise contradiction(
                "dataset.delta",
                "The effect of `C` depends on the number of rows. Give `n` and `d`, not `delta`.",
            )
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
