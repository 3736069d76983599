"""The forecast and its repairs: singly, from a query string, in batches, and tuned."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from tauwise.charts.representations import JSON, media_types
from tauwise_api.dependencies import Owner, PrefersJob, Running, options_in
from tauwise_api.openapi import (
    PROBLEMS,
    DescribedAs,
    accepted_as_job,
    answered_in,
    described,
    described_query,
    with_examples,
)
from tauwise_api.route import QuestionRoute, accepted, add_question, answered
from tauwise_service.answering import answer_batch
from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.ask import BATCH, BatchAnswer
from tauwise_solver.encoding import to_json
from tauwise_solver.losses import LearnerKind
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options
from tauwise_solver.requests.batch import BatchRequest
from tauwise_solver.requests.dataset import Auc, Delta, Dimensions, Rows, Share, Signal
from tauwise_solver.requests.learner import MarginRatio, Penalty

router = APIRouter(prefix="/v1", tags=["Recommendations"], responses=PROBLEMS)

add_question(
    router,
    "recommend",
    summary="Forecast class errors, and recommend a threshold and τ",
    description="""
        Forecasts what training will give: the model's parameters, its scores on new data and its
        class errors. Then recommends repairs, each with its own errors: a threshold, a recipe to
        train with (τ, class weights and offsets), and the best τ alone. Apply only one of them.

        For the summary of a fitted model or of scores, send no `learner`. The threshold is then in
        that model's own units, and what only the theory can give is null.

        Where no unique fit exists the answer is 422, with the code `not_separable`, `separable`,
        `underdetermined`, `degenerate_fit` or `intercept_undetermined`, and says what to send.
    """,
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


class RecommendQuery(Options):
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
    responses=answered_in(media_types("recommend")),
)
async def recommend_by_query(request: Request) -> Response:
    """The answer of `POST`, for an isotropic dataset and the balanced error."""
    try:
        return await answered(request, "recommend", options_in(RecommendQuery, request).body())
    except Refusal as refusal:
        parameter = refusal.field.removesuffix(".kind").rpartition(".")[2]
        raise Refusal(refusal.code, parameter, refusal.message) from None


BATCH_EXAMPLES = {
    "Two sample sizes": {
        "requests": [
            {"dataset": {"n": 1000, "d": 500, "pi": 0.1, "signal": 2.0}},
            {"dataset": {"n": 4000, "d": 500, "pi": 0.1, "signal": 2.0}},
        ]
    }
}


async def recommend_batch(
    body: Annotated[bytes, DescribedAs(BatchRequest), with_examples(BATCH_EXAMPLES)],
    as_job: PrefersJob,
    resources: Running,
    owner: Owner,
) -> Response:
    """Each result is the answer of `POST /v1/recommend`, or `{problem}` where that request
    is invalid or has no answer. Batches are not cached.
    """
    if as_job:
        return await accepted(resources, BATCH, body, owner)
    return Response(await answer_batch(resources, body), media_type=JSON)


router.add_api_route(
    f"/{BATCH}",
    recommend_batch,
    methods=["POST"],
    name=BATCH,
    summary="Up to 10,000 recommendations at once",
    response_model=described(BatchAnswer),
    responses=accepted_as_job(BatchAnswer),
    route_class_override=QuestionRoute,
)

add_question(
    router,
    "tune",
    summary="Choose C and the class weight",
    description="""
        Forecasts every pair on a grid of C and class weights, each at its own recommended
        threshold, and gives the answer of `/v1/recommend` for the best. Ties go to no weights
        and an ordinary C. Pairs that a real optimiser would fit badly are passed over.
    """,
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
