"""/v1/tune: the best C and class weight."""

from tauwise_api.route import QuestionRoute
from tauwise_service.charts.curves import search_for_C
from tauwise_service.charts.drawing import figures
from tauwise_solver.questions.tune import Tuning, tune
from tauwise_solver.requests.learner import LearnerInput
from tauwise_solver.requests.study import StudyRequest
from tauwise_solver.study import Learner, Objective, Study


class TuneRequest(StudyRequest):
    """A dataset, a kind of learner and an objective."""

    learner: LearnerInput | None = None
    """Its `kind` (logistic for `auto`, the default), `tau` and `offsets` are kept.
    `C` and `class_weight` need not be sent, and are replaced."""

    def question(self) -> Study:
        return Study(
            self.dataset.dataset(),
            self.learner.learner_with(None) if self.learner else Learner(),
            self.objective.objective() if self.objective else Objective(),
        )


ROUTES = [
    QuestionRoute(
        path="/v1/tune",
        tag="Recommendations",
        summary="Choose C and the class weight",
        description="""
            Forecasts every pair on a grid of C and class weights, each at its own recommended
            threshold, and gives the answer of `/v1/recommend` for the best. Ties go to no weights
            and an ordinary C. Pairs that a real optimiser would fit badly are passed over.
        """,
        request=TuneRequest,
        answer=Tuning,
        solve=tune,
        representations=figures(search_for_C),
        examples={
            "Logistic regression on a spiked covariance": {
                "dataset": {
                    "kind": "spectrum",
                    "n": 1000,
                    "n_minority": 50,
                    "components": [
                        {"variance": 25.0, "dimensions": 10, "signal": 3.0},
                        {"variance": 1.0, "dimensions": 490, "signal": 1.2},
                    ],
                }
            },
            "An SVM for the best F1": {
                "dataset": {"n": 2000, "d": 768, "pi": 0.05, "signal": 2.0},
                "learner": {"kind": "hinge"},
                "objective": {"kind": "f1"},
            },
        },
    )
]
