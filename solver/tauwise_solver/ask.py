"""The one way in: a question's name and its JSON body, for the JSON answer.

Routes, jobs, commands and `tauwise.InProcess` all come through here. Invalid input, and a question
with no answer, raise `Refusal`.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tauwise_solver.answers.recommendation import Recommendation
from tauwise_solver.benign.classification import judge_classification
from tauwise_solver.benign.regression import judge_regression
from tauwise_solver.cost import Cost, CostClass, Work, share_of
from tauwise_solver.encoding import to_json
from tauwise_solver.multiclass.answer import MulticlassForecast
from tauwise_solver.multiclass.fitted import forecast_fitted
from tauwise_solver.multiclass.model import FittedQuestion, MulticlassQuestion
from tauwise_solver.multiclass.unfitted import forecast_unfitted
from tauwise_solver.questions.calibration import Calibration, calibration, calibration_of_scores
from tauwise_solver.questions.high_imbalance import find_phase
from tauwise_solver.questions.logits import logits
from tauwise_solver.questions.plan import plan
from tauwise_solver.questions.recommend import recommend, recommend_for_scores
from tauwise_solver.questions.sweep import sweep as forecast_sweep
from tauwise_solver.questions.tune import tune
from tauwise_solver.refusal import ProblemDocument, Refusal
from tauwise_solver.requests import benign, high_imbalance, multiclass, study, sweep
from tauwise_solver.requests.base import Request
from tauwise_solver.requests.validation import parse_json, parse_value
from tauwise_solver.simulation.trial import simulation_work
from tauwise_solver.study import ScoresStudy, Study

REQUESTS_PER_PART = 1000


@dataclass(frozen=True)
class Question:
    """A function from one record to another, and the body that describes its argument."""

    request: type[Request]
    solve: Callable[[Any], Any]
    cost_class: Callable[[Any], CostClass] = lambda _: CostClass.LIGHT

    def parse(self, body: bytes) -> Any:
        return parse_json(self.request, body).question()


def _recommend(asked: Study | ScoresStudy) -> Recommendation:
    return recommend(asked) if isinstance(asked, Study) else recommend_for_scores(asked)


def _calibration(asked: Study | ScoresStudy) -> Calibration:
    return calibration(asked) if isinstance(asked, Study) else calibration_of_scores(asked)


def _multiclass(asked: MulticlassQuestion | FittedQuestion) -> MulticlassForecast:
    return forecast_fitted(asked) if isinstance(asked, FittedQuestion) else forecast_unfitted(asked)


QUESTIONS = {
    "recommend": Question(study.RecommendRequest, _recommend, study.cost_class),
    "tune": Question(study.TuneRequest, tune),
    "calibration": Question(study.RecommendRequest, _calibration),
    "logits": Question(study.LogitsRequest, logits, study.logits_cost_class),
    "plan": Question(study.PlanRequest, plan),
    "sweep": Question(sweep.SweepRequest, forecast_sweep, sweep.cost_class),
    "high-imbalance": Question(
        high_imbalance.HighImbalanceRequest, find_phase, high_imbalance.cost_class
    ),
    "multiclass": Question(multiclass.MulticlassRequest, _multiclass, multiclass.cost_class),
    "benign-overfitting/classification": Question(
        benign.BenignClassificationRequest, judge_classification, benign.cost_class
    ),
    "benign-overfitting/regression": Question(
        benign.BenignRegressionRequest, judge_regression, benign.cost_class
    ),
}
BATCH, SIMULATIONS = "recommend/batch", "simulations"
"""These two are asked in parts, and their answers are never cached."""

REQUESTS: dict[str, type[Request]] = {
    **{name: question.request for name, question in QUESTIONS.items()},
    BATCH: study.BatchRequest,
    SIMULATIONS: study.SimulationRequest,
}


def ask(name: str, body: bytes) -> bytes:
    return work_of(name, body).run()


def work_of(name: str, body: bytes) -> Work:
    """Validate the body, and leave the solving to whoever runs the parts."""
    asked = parse_json(REQUESTS[name], body).question()
    if name == BATCH:
        return batch_work(asked, Counter())
    if name == SIMULATIONS:
        return simulation_work(asked)
    question = QUESTIONS[name]
    mebibytes = 32 if question.cost_class(asked) is CostClass.HEAVY else 1
    cost = Cost(1, mebibytes * 2**20, getattr(asked, "seconds", 0))
    return Work(cost, lambda *_: to_json(question.solve(asked)), b"".join)


@dataclass
class Unanswered:
    """Stands in the place of a request that has no answer."""

    problem: ProblemDocument


@dataclass
class BatchAnswer:
    """One result for each request."""

    results: list[Recommendation | Unanswered]
    """In the order of the requests."""


def batch_work(requests: list[object], problems: Counter[str]) -> Work:
    """The work of a `BatchAnswer`. As it runs it counts each code of problem in `problems`."""
    single = QUESTIONS["recommend"]

    def compute(part: int, parts: int) -> bytes:
        # Writing each result at once keeps few objects alive, and the garbage collector idle.
        written = bytearray()
        for request in requests[share_of(len(requests), part, parts)]:
            try:
                written += to_json(single.solve(parse_value(single.request, request).question()))
            except Refusal as refusal:
                problems[refusal.code] += 1
                written += to_json(Unanswered(refusal.document))
            written += b","
        return bytes(written[:-1])

    parts = max(1, math.ceil(len(requests) / REQUESTS_PER_PART))
    cost = Cost(parts, result_bytes=2048 * len(requests))
    return Work(cost, compute, lambda results: b'{"results":[%b]}' % b",".join(results))
