"""The body that asks for the distributions of training and test scores."""

from tauwise_solver.cost import CostClass
from tauwise_solver.questions.logits import LogitsQuestion, ObservedScores
from tauwise_solver.requests.study import StudyRequest


class LogitsRequest(StudyRequest):
    """A learner trained on a dataset, and optionally the scores that it really gave."""

    max_bytes = 6 * 2**20

    observed: ObservedScores | None = None
    """Training scores to compare with the forecast, up to 100,000 for each class."""

    def question(self) -> LogitsQuestion:
        return LogitsQuestion(self.study(), self.observed)


def cost_class(question: LogitsQuestion) -> CostClass:
    sent = question.observed
    many = sent is not None and len(sent.minority) + len(sent.majority) > 20_000
    return CostClass.HEAVY if many else CostClass.LIGHT
