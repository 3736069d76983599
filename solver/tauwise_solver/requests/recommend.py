"""The body that asks for a recommendation, or for calibration."""

from typing import Annotated

from pydantic import Discriminator, Tag

from tauwise_solver.cost import CostClass
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.questions.scores import ScoresStudy
from tauwise_solver.requests.base import kind_or
from tauwise_solver.requests.dataset import IsotropicInput, SpectrumInput
from tauwise_solver.requests.profile import ProfileInput
from tauwise_solver.requests.scores import ScoresInput
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.study import Isotropic, Proportions, Study

DatasetOrScoresInput = Annotated[
    Annotated[IsotropicInput, Tag("isotropic")]
    | Annotated[SpectrumInput, Tag("spectrum")]
    | Annotated[ProfileInput, Tag("profile")]
    | Annotated[ScoresInput, Tag("scores")],
    Discriminator(
        kind_or("isotropic"),
        custom_error_type="unknown_kind",
        custom_error_message="Input should have the `kind` isotropic, spectrum, profile or scores. "
        "A summary of three or more classes goes to /v1/multiclass",
    ),
]


class RecommendRequest(StudyRequest):
    """A learner trained on a dataset, or a model that is already fitted, and an objective."""

    dataset: DatasetOrScoresInput  # type: ignore[assignment]
    """The training data: `isotropic` (the default kind), `spectrum` or `profile`. Or `scores`, the
    summary of a fitted model, for which `learner` is not needed and changes nothing."""

    def question(self) -> Study | ScoresStudy:
        if isinstance(self.dataset, ScoresInput):
            return ScoresStudy(self.dataset.dataset(), self.resolved_objective())
        return self.study()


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
