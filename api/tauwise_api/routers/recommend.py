"""/v1/recommend: the forecast and its two repairs."""

from typing import Literal

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from tauwise_api.route import PlainRoute, QuestionRoute
from tauwise_api.validation import parse_query, parse_value
from tauwise_service.charts.drawing import figures
from tauwise_service.charts.scores import bell_curves
from tauwise_service.executors import CostClass
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.kernel.gaussian import cdf
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model
from tauwise_solver.requests.dataset import Auc, Delta, Dimensions, Rows, Share, Signal
from tauwise_solver.requests.learner import MarginRatio, Penalty
from tauwise_solver.requests.study import RecommendRequest
from tauwise_solver.study import Isotropic, LearnerKind, Study


def weigh(study: Study) -> CostClass:
    """Only a hard margin is quick enough for the event loop. `auto` may turn out logistic."""
    dataset, kind = study.dataset, study.learner.kind
    if not isinstance(dataset, Isotropic):
        return CostClass.LIGHT
    # The separability threshold is never below 0.9/Φ(−signal/2), whatever π is.
    separable = kind == "auto" and dataset.n / dataset.d * cdf(-dataset.signal / 2) < 0.9
    return CostClass.INLINE if separable or kind == "max_margin" else CostClass.LIGHT


BY_BODY = QuestionRoute(
    path="/v1/recommend",
    tag="Recommendations",
    summary="Forecast class errors, and recommend a threshold and τ",
    description="""
        Forecasts what training will give: the model's parameters, its scores on new data and its
        class errors. Then recommends two repairs, a threshold and a margin ratio τ, each with its
        own errors. Apply one of them, never both.

        Where no unique fit exists the answer is 422, with the code `not_separable`, `separable`,
        `underdetermined`, `degenerate_fit` or `intercept_undetermined`, and says what to send.
    """,
    request=RecommendRequest,
    answer=Recommendation,
    solve=recommend,
    representations=figures(bell_curves),
    weight=weigh,
    examples={
        "Only the dataset": {"dataset": {"n": 10000, "d": 4000, "pi": 0.15, "signal": 1.75}},
        "Logistic regression that must find 90% of the minority": {
            "dataset": {"n": 5000, "d": 768, "n_minority": 150, "auc": 0.97},
            "learner": {"kind": "logistic", "C": 1.0},
            "objective": {"kind": "recall", "at_least": 0.9},
        },
        "A weighted SVM on a spiked covariance": {
            "dataset": {
                "kind": "spectrum",
                "n": 2000,
                "pi": 0.1,
                "components": [
                    {"variance": 25.0, "dimensions": 10, "signal": 3.0},
                    {"variance": 1.0, "dimensions": 490, "signal": 1.2},
                ],
            },
            "learner": {"kind": "hinge", "C": 0.01, "class_weight": "balanced"},
        },
    },
)


class RecommendQuery(Model):
    n: Rows | None = Field(None, examples=[10000])
    """Training rows of both classes together. Give `n` and `d`, or `delta`."""
    d: Dimensions | None = Field(None, examples=[4000])
    """The number of features."""
    delta: Delta | None = None
    """n/d, in place of `n` and `d`; only for a learner with no `C`."""
    pi: Share | None = Field(None, examples=[0.15])
    """The minority's share of the training rows. Give this or `n_minority`."""
    n_minority: Rows | None = None
    """Training rows of the minority class."""
    signal: Signal | None = Field(None, examples=[1.75])
    """Half the distance between the class means, in noise standard deviations."""
    auc: Auc | None = None
    """In place of `signal`, the area under the ideal classifier's ROC curve."""
    learner: LearnerKind = "auto"
    """The loss."""
    C: Penalty | Literal["inf"] | None = None
    """As in scikit-learn; `inf` for no penalty. The four losses require it."""
    tau: MarginRatio = 1.0
    """The margin ratio that the model is trained with."""

    def question(self) -> Study:
        dataset = self.model_dump(exclude={"learner", "C", "tau"})
        learner: dict[str, object] = {"kind": self.learner, "tau": self.tau}
        if self.C is not None:
            learner["C"] = None if self.C == "inf" else self.C
        return parse_value(RecommendRequest, {"dataset": dataset, "learner": learner}).question()


async def by_query(request: Request) -> Response:
    try:
        question = parse_query(RecommendQuery, request.query_params).question()
        return await BY_BODY.ask(request, question)
    except Refusal as refusal:
        parameter = refusal.field.removesuffix(".kind").rpartition(".")[2]
        raise Refusal(refusal.code, parameter, refusal.message) from None


ROUTES = [
    BY_BODY,
    PlainRoute(
        method="GET",
        path=BY_BODY.path,
        tag=BY_BODY.tag,
        summary="The same, from a query string",
        description="The answer of `POST`, for an isotropic dataset and the balanced error.",
        query=RecommendQuery,
        answer=Recommendation,
        handler=by_query,
    ),
]
