"""The body that asks for a recommendation, or for calibration."""

from tauwise_solver.cost import CostClass
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.study import Isotropic, Study


class RecommendRequest(StudyRequest):
    """A learner trained on a dataset and judged by an objective."""

    def question(self) -> Study:
        return self.study()


def cost_class(study: Study) -> CostClass:
    """Only a hard margin is quick enough for the event loop. `auto` may turn out logistic."""
    dataset, kind = study.dataset, study.learner.kind
    if not isinstance(dataset, Isotropic):
        return CostClass.LIGHT
    # The separability threshold is never below 0.9/Φ(−signal/2), whatever π is.
    separable = kind == "auto" and dataset.n / dataset.d * cdf(-dataset.signal / 2) < 0.9
    return CostClass.INLINE if separable or kind == "max_margin" else CostClass.LIGHT
