"""The body that asks for the best C and class weight."""

from tauwise_solver.requests.learner import LearnerInput
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.study import Learner, Study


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
