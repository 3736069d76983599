"""What the recommendation should achieve, and for which class."""

import json
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, create_model

from tauwise_solver import constants
from tauwise_solver.objectives import OBJECTIVES
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Label, Model, by_kind, invalid, shares_needed
from tauwise_solver.study import ClassName, Objective, ObjectiveKind
from tauwise_solver.summaries.profile import Labels
from tauwise_solver.summaries.scores import HeldOutScores

Prevalence = Annotated[float, Field(ge=1e-9, le=1 - 1e-9)]
Confidence = Annotated[float, Field(ge=0.5, le=0.999)]

_POSITIVE_BY_CUSTOM = {"1", "1.0", "+1", "true", "yes"}


class _AnyObjective(Model):
    kind: ObjectiveKind
    positive: Label | None = None
    """The class that recall, precision, F scores, costs and `prevalence` refer to: a label of the
    summary, or `minority` or `majority`. The default is the minority, unless that is in doubt."""
    prevalence: Prevalence | None = None
    """The positive class's share in deployment. The default is its share in training."""
    confidence: Confidence = 0.9
    """The chance that `at_least` or `at_most` holds on new data; 0.5 aims at the bound itself.
    It has no effect on an isotropic or a spectrum dataset, which is given exactly."""

    def objective(self, dataset: Any) -> Objective:
        """With its positive class settled, from the dataset's labels if it has any."""
        definition, labels = OBJECTIVES[self.kind], getattr(dataset, "labels", None)
        if self.kind == "accuracy" and not isinstance(dataset, HeldOutScores):
            raise scores_needed()
        terms = {name: getattr(self, name) for name in definition.terms}
        positive = "minority" if self.positive is None else _class_named(self.positive, labels)
        matters = self.prevalence or not definition.is_symmetric(**terms)
        if self.positive is None and labels and matters:
            _require_clear_positive(labels, dataset.n_minority, dataset.n_majority)
        in_doubt = getattr(dataset, "prevalence_in_doubt", False) and not self.prevalence
        if in_doubt and definition.criterion(0.1, **terms) != definition.criterion(0.2, **terms):
            raise shares_needed("prevalence")
        objective = Objective(self.kind, terms, None, self.confidence, positive)
        objective.prevalence = self.prevalence and objective.positive_share(self.prevalence)
        return objective


def scores_needed() -> Refusal:
    message = "Abstention needs a fitted model. Send the summary of its held-out scores."
    return invalid("objective.kind", message)


def _model_of(kind: ObjectiveKind) -> type[Model]:
    definition = OBJECTIVES[kind]
    fields: dict[str, Any] = {"kind": (Literal[kind], kind if kind == Objective.kind else ...)}
    for name, (annotation, description) in definition.terms.items():
        fields[name] = annotation, Field(description=description)
    name = f"{kind.title().replace('_', '')}Objective"
    return create_model(name, __base__=_AnyObjective, __doc__=definition.description, **fields)


if TYPE_CHECKING:
    ObjectiveInput = _AnyObjective
else:
    ObjectiveInput = Annotated[reduce(or_, map(_model_of, OBJECTIVES)), by_kind()]


def _class_named(name: Label, labels: Labels | None) -> ClassName:
    """A label counts first, then the same as text, as a command line or a form would send it."""
    spellings: list[tuple[object, object]] = [("minority", "majority")]
    if labels:
        pair = labels.minority, labels.majority
        spellings = [pair, (_text(pair[0]), _text(pair[1])), *spellings]
    for minority, majority in spellings:
        for spelt in (name, _text(name)):
            if spelt in (minority, majority):
                return "minority" if spelt == minority else "majority"
    choices = _listed(labels) if labels else '"minority" or "majority": the dataset has no labels'
    raise invalid("objective.positive", f"There is no class {_shown(name)}. Give {choices}.")


def _require_clear_positive(labels: Labels, n_minority: int, n_majority: int) -> None:
    if n_minority >= constants.NEARLY_EQUAL_CLASSES * n_majority:
        why = f"The classes are about as common ({n_minority:,} and {n_majority:,} rows)"
    elif _text(labels.majority).lower() in _POSITIVE_BY_CUSTOM:
        why = f"The label {_shown(labels.majority)} is the commoner one"
    else:
        return
    raise Refusal(
        "positive_class_needed",
        "objective.positive",
        f"{why}, so it is not clear which class the objective and any prevalence refer to. "
        f"Set `positive` to {_listed(labels)}.",
    )


def _text(label: Label) -> str:
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = str(label)
    return text.lower() if text in ("True", "False") else text


def _shown(label: Label) -> str:
    return json.dumps(label, ensure_ascii=False)


def _listed(labels: Labels) -> str:
    return f"{_shown(labels.minority)} or {_shown(labels.majority)}"
