"""A dataset, a learner and an objective: the part of a body that most questions share."""

from tauwise_solver.requests.base import Request, contradiction, missing, shares_needed
from tauwise_solver.requests.dataset import DatasetInput
from tauwise_solver.requests.learner import LearnerInput
from tauwise_solver.requests.objective import ObjectiveInput
from tauwise_solver.study import Classes, Learner, Objective, Proportions, Study
from tauwise_solver.summaries import Profile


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
        """With its positive class settled, from the dataset's labels if it has any."""
        if self.objective is None:
            return Objective()
        sent, classes = self.dataset, None
        if sent.kind != "isotropic" and sent.kind != "spectrum" and sent.labels:
            labels = sent.labels.minority, sent.labels.majority
            classes = Classes(*labels, sent.n_minority, sent.n_majority)
        objective = self.objective.objective(classes)
        depends = objective.kind not in ("balanced_error", "recall", "false_positive_rate")
        if depends and not objective.prevalence and getattr(sent, "prevalence_in_doubt", False):
            raise shares_needed("prevalence")
        return objective
