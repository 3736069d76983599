"""The questions behind `tauwise advise`, put to the solver in process or to a service."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

import orjson

import tauwise
from tauwise_solver.per_class import PerClass
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Learner, LearnerKind, Objective, Study
from tauwise_solver.summaries import Profile

Json = dict[str, Any]
Weighting = Literal["balanced"] | None
T = TypeVar("T")

DEFAULT_C = 1.0
"""What scikit-learn trains with when told nothing."""


@dataclass(frozen=True)
class Request:
    """What the user will train, and to what end."""

    kind: LearnerKind
    C: float | None
    """None to have it chosen; infinite for no penalty."""
    class_weight: Weighting
    objective: Objective


class Local:
    """The solver in this process. Its answers pass through JSON, to be exactly a service's."""

    def recommend(self, profile: Json, learner: Json, objective: Objective) -> Json:
        from tauwise_solver.questions.recommend import recommend

        return _as_json(recommend(Study(_record(Profile, profile), _learner(learner), objective)))

    def tune(self, profile: Json, learner: Json, objective: Objective) -> Json:
        from tauwise_solver.questions.tune import tune

        return _as_json(tune(Study(_record(Profile, profile), _learner(learner), objective)))

    def multiclass(self, profile: Json, C: float, class_weight: Weighting) -> Json:
        from tauwise_solver.multiclass.forecast import forecast_multiclass
        from tauwise_solver.multiclass.question import MulticlassProfile, MulticlassQuestion

        question = MulticlassQuestion(_record(MulticlassProfile, profile), C, class_weight)
        return _as_json(forecast_multiclass(question))


class Remote:
    """A running service."""

    def __init__(self, url: str) -> None:
        self._client = tauwise.Client(url)

    def recommend(self, profile: Json, learner: Json, objective: Objective) -> Json:
        return dict(self._client.recommend(profile, learner, _objective_fields(objective)))

    def tune(self, profile: Json, learner: Json, objective: Objective) -> Json:
        return self._client.tune(profile, learner, _objective_fields(objective))

    def multiclass(self, profile: Json, C: float, class_weight: Weighting) -> Json:
        return self._client.multiclass(profile, C=C, class_weight=class_weight)


def advice_for(profile: Json, request: Request, solver: Local | Remote) -> Json:
    """The answer for the learner to train, with `dataset` and, for two classes, `plain`: the
    learner and errors of training with no advice."""
    described = ("labels", "n_minority", "n_majority", "counts", "d")
    dataset = {name: profile[name] for name in described if name in profile}
    if profile["kind"] == "multiclass_profile":
        return {"dataset": dataset} | _multiclass(profile, request, solver)

    learner: Json = {"kind": request.kind}
    if request.kind != "max_margin":
        learner["C"] = None if math.inf == request.C else request.C or DEFAULT_C
    if request.class_weight:
        learner["class_weight"] = request.class_weight

    if request.C is not None or request.kind == "max_margin":
        answer = solver.recommend(profile, learner, request.objective)
        plain: Json | None = answer
    else:
        answer = solver.tune(profile, {"kind": request.kind}, request.objective)
        del answer["search"]
        try:
            plain = solver.recommend(profile, learner, request.objective)
        except (Refusal, tauwise.RequestRefused):
            plain = None  # the default C may have no fit where the best one does
    shown = plain and {name: plain[name] for name in ("learner", "errors")}
    return {"dataset": dataset, "plain": shown} | answer


def _multiclass(profile: Json, request: Request, solver: Local | Remote) -> Json:
    C = request.C or DEFAULT_C
    if request.kind != "logistic" or request.objective != Objective() or math.isinf(C):
        message = (
            f"The file has {len(profile['labels'])} labels: {profile['labels']}. More than two "
            "need logistic regression with a finite C, and the least balanced error as the aim."
        )
        raise Refusal("binary_only", "learner", message)
    answer = solver.multiclass(profile, C, request.class_weight)
    return {"learner": {"kind": "logistic", "C": C, "class_weight": request.class_weight}} | answer


def _record(kind: type[T], values: Json) -> T:
    """The dataclass filled from a profile's fields of the same names."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: _frozen(values[name]) for name in names if name in values})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _learner(values: Json) -> Learner:
    if isinstance(weights := values.get("class_weight"), dict):
        values = values | {"class_weight": PerClass(**weights)}
    return Learner(**values)


def _objective_fields(objective: Objective) -> Json:
    particular: dict[str, Json] = {
        "cost": {"false_negative": objective.cost_ratio, "false_positive": 1.0},
        "recall": {"at_least": objective.limit},
        "false_positive_rate": {"at_most": objective.limit},
    }
    common = {"kind": objective.kind, "prevalence": objective.prevalence}
    return common | particular.get(objective.kind, {})


def _as_json(answer: object) -> Json:
    return dict(orjson.loads(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)))
