"""`GET /v1/recommend`, which makes the body of `POST` from a query string."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from tauwise_api.openapi import PROBLEMS, answered_in, described, described_query
from tauwise_api.requests import options_in
from tauwise_api.routers.questions import answered
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.encoding import to_json
from tauwise_solver.losses import LearnerKind
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options
from tauwise_solver.requests.dataset import IsotropicInput
from tauwise_solver.requests.learner import MarginRatio, Penalty

router = APIRouter(prefix="/v1", tags=["Recommendations"], responses=PROBLEMS)


class RecommendQuery(Options, IsotropicInput):
    model_config = Options.model_config

    learner: LearnerKind = "auto"
    """The loss."""
    C: Penalty | Literal["inf"] | None = None
    """As in scikit-learn; `inf` for no penalty. The four losses require it."""
    tau: MarginRatio = 1.0
    """The margin ratio that the model is trained with."""

    def body(self) -> bytes:
        dataset = self.model_dump(exclude={"learner", "C", "tau"})
        learner: dict[str, object] = {"kind": self.learner, "tau": self.tau}
        if self.C is not None:
            learner["C"] = None if self.C == "inf" else self.C
        return to_json({"dataset": dataset, "learner": learner})


@router.get(
    "/recommend",
    summary="The same, from a query string",
    dependencies=[described_query(RecommendQuery)],
    response_model=described(Recommendation),
    responses=answered_in("recommend"),
)
async def recommend_by_query(request: Request) -> Response:
    """The answer of `POST`, for an isotropic dataset and the balanced error, as in
    `?n=10000&d=4000&pi=0.15&signal=1.75`."""
    try:
        return await answered(request, "recommend", options_in(RecommendQuery, request).body())
    except Refusal as refusal:
        parameter = refusal.field.removesuffix(".kind").rpartition(".")[2]
        raise Refusal(refusal.code, parameter, refusal.message) from None
