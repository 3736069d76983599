"""/v1/calibration: how good the model's probabilities are, and how to repair them."""

from tauwise_api.route import QuestionRoute
from tauwise_service.charts.curves import reliability_diagram
from tauwise_service.charts.drawing import figures
from tauwise_solver.questions.calibration import Calibration, calibration
from tauwise_solver.requests.study import RecommendRequest

ROUTES = [
    QuestionRoute(
        path="/v1/calibration",
        summary="Forecast miscalibration, and calibrate the score",
        description="""
            Gives the Brier score, calibration error, confidence error and reliability diagram of
            sigmoid(score): as trained, after rebalancing, and after `recalibration`, the slope and
            offset that make the score a probability at the objective's `prevalence`.
        """,
        request=RecommendRequest,
        answer=Calibration,
        solve=calibration,
        representations=figures(reliability_diagram),
        examples={
            "A max-margin classifier": {"dataset": {"n": 1000, "d": 500, "pi": 0.1, "signal": 1.0}},
            "Trained on even classes, deployed at 20%": {
                "dataset": {"n": 1000, "d": 300, "pi": 0.5, "signal": 1.2},
                "learner": {"kind": "logistic", "C": 1.0},
                "objective": {"prevalence": 0.2},
            },
        },
    )
]
