"""The model to recommend and what to expect of it: from a fit by `RebalancedClassifier`, or from
a profile where the rows are too many to hold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tauwise import Client, RequestRefused, summarize
from tauwise._typing import Json
from tauwise.sklearn import RebalancedClassifier, choose, linear_estimator
from tauwise.tables.options import AdviceOptions
from tauwise.tables.table import Table

DEFAULT_C = 1.0
"""What scikit-learn trains with when told nothing."""

# A sum of this many is near enough to Gaussian to spare a second fit, made only for comparison.
_FEATURES_FOR_THEORY = 200
_CLASSES = ("minority", "majority")
_UNTUNED = {"C": DEFAULT_C, "class_weight": dict.fromkeys(_CLASSES, 1.0)}
_UNADJUSTED = _UNTUNED | {"C": None, "tau": 1.0, "offsets": dict.fromkeys(_CLASSES, 0.0)}


@dataclass(frozen=True)
class Forecast:
    estimator: Any
    """Not fitted."""
    d: int
    answer: Json
    """Of /v1/recommend, with scores that rise toward the minority, or of /v1/multiclass."""
    question: Json
    """The request that gives it."""
    profile: Json | None
    plain: Json | None = None
    """The learner and errors of training with no advice."""
    scores: Any = None
    """Of the training rows, where a model was fitted."""
    converged: bool = True

    @property
    def balanced_error(self) -> float:
        recommended = self.answer["recommended"]
        return float(recommended.get("threshold", recommended)["errors"]["balanced"])


def forecast_from_fit(X: Any, table: Table, options: AdviceOptions, service: Client) -> Forecast:
    y, objective = table.labels, options.objective()
    groups = table.groups.of_row if table.groups else None

    choice = choose(
        X,
        y,
        service,
        objective=objective,
        loss=options.learner,
        C=None if options.C is None else float(options.C),
        class_weight="auto" if options.C is None else options.class_weight,
        scale=False,
        groups=groups,
    )
    if options.learner == "max_margin" and choice.profile and not choice.tuning:
        # Raises the cause. With rows that cannot be separated, the fit would hardly ever end.
        service.recommend(choice.profile, choice.learner, objective)
    model = RebalancedClassifier(choice, objective=objective, url=service)
    model._fit(X, y, None, groups, None, {})  # its warnings are in the answer
    limit = getattr(model.estimator_, "max_iter", None) or -1
    converged = limit < 0 or model.summary_["method"] != "borrowed" or options.learner == "hinge"

    answer, summary = dict(model.forecast_), model.summary_
    scores = model.estimator_.decision_function(X)
    if len(model.classes_) > 2:
        answer["learner"] = choice.learner
        del answer["logits"]
        question = {"profile": summary}
        return Forecast(
            choice.estimator, X.shape[1], answer, question, choice.profile, None, scores, converged
        )

    if summary["above"] == "majority":
        summary, scores = _turned(summary), -scores
        answer |= {
            **service.recommend(summary, objective=objective),
            "warnings": answer["warnings"],
        }
    answer = _with_theory(answer, choice.tuning, choice.learner)

    def untuned() -> Any:
        if answer["theory_agrees"] and X.shape[1] >= _FEATURES_FOR_THEORY:
            return _untuned_by_theory(choice.profile, options, service)
        default = linear_estimator(options.learner, DEFAULT_C).fit(X, y)
        return service.recommend(summarize(X, y, model=default, groups=groups), objective=objective)

    plain = _plain(answer, options, untuned)
    question = {"dataset": summary, "objective": objective}
    return Forecast(
        choice.estimator, X.shape[1], answer, question, choice.profile, plain, scores, converged
    )


def forecast_from_profile(profile: Json, options: AdviceOptions, service: Client) -> Forecast:
    """For two classes."""
    objective, kind = options.objective(), options.learner
    if options.is_tuned:
        answer = dict(service.tune(profile, {"kind": kind}, objective))
        del answer["search"]
    else:
        learner = options.model_dump(include={"C", "class_weight"}, exclude_none=True)
        learner |= {"kind": kind} | ({"C": None} if options.C == "inf" else {})
        answer = dict(service.recommend(profile, learner, objective))

    answer |= {"theory_agrees": None, "training_change": _change(answer["recommended"])}
    chosen = answer["learner"]
    weights = {
        profile["labels"][role]: float(f"{chosen['class_weight'][role]:.3g}") for role in _CLASSES
    }
    estimator = linear_estimator(
        kind, chosen["C"], None if set(weights.values()) == {1} else weights
    )
    plain = _plain(answer, options, lambda: _untuned_by_theory(profile, options, service))
    question = {"dataset": profile, "learner": chosen, "objective": objective}
    return Forecast(estimator, profile["d"], answer, question, profile, plain)


def _plain(answer: Json, options: AdviceOptions, untuned: Callable[[], Any]) -> Json | None:
    learner = answer["learner"] | (_UNTUNED if options.is_tuned else {})
    try:
        errors = (answer if learner == answer["learner"] else untuned())["errors"]
    except RequestRefused:
        return None  # the default C may have no fit where the best one does
    return {"learner": learner, "errors": errors}


def _untuned_by_theory(profile: Any, options: AdviceOptions, service: Client) -> Any:
    return service.recommend(
        profile, {"kind": options.learner, "C": DEFAULT_C}, options.objective()
    )


def _turned(summary: Json) -> Json:
    """The summary of the negated scores."""
    turned = summary | {"above": "minority"}
    for role in _CLASSES:
        own = summary[role]
        turned[role] = own | {
            "scores": [-score for score in reversed(own["scores"])],
            "positions": [1 - position for position in reversed(own["positions"])],
            "training_mean": own["training_mean"] and -own["training_mean"],
        }
    return turned


def _with_theory(answer: Json, theory: Json | None, learner: Json) -> Json:
    """The fit gives the threshold and the errors. Only the theory knows of training with τ."""
    if theory is None:
        unknown = {"theory_agrees": False, "training_change": None}
        return answer | {"learner": _UNADJUSTED | learner} | unknown

    def filled(own: Json, other: Json) -> Json:
        return {name: other.get(name) if part is None else part for name, part in own.items()}

    own, forecast = answer["recommended"], theory["recommended"]
    return filled(answer, theory) | {
        "recommended": filled(own, forecast),
        "theory_agrees": _agree(own["threshold"], forecast["threshold"]),
        "training_change": _change(forecast),
    }


def _change(recommended: Json) -> Json:
    """The theory's errors for τ compare with its own for the threshold, and not with the fit's."""
    trained, cut = (recommended[way]["errors"] for way in ("training", "threshold"))
    names = (*_CLASSES, "balanced", "objective")
    return {name: (trained[name] or 0) - (cut[name] or 0) for name in names}


def _agree(fitted: Json, forecast: Json) -> bool:
    """Whether the theory, which takes the features as Gaussian, foretold the fit's threshold and
    its error. Where it did not, as with yes-or-no columns, its τ is no better founded."""
    if not (fitted["interval"] and forecast["interval"]):
        return False
    (low, high), (other_low, other_high) = fitted["interval"], forecast["interval"]
    least, most = fitted["errors"]["interval"]["balanced"]
    overlap = max(low, other_low) <= min(high, other_high)
    return bool(overlap and least <= forecast["errors"]["balanced"] <= most)
