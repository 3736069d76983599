"""What the recommendation should achieve, and for which class."""

import json
from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Model, invalid, kind_or
from tauwise_solver.requests.profile import Label
from tauwise_solver.study import Classes, ClassName, Objective, ObjectiveKind

Cost = Annotated[float, Field(ge=1e-9, le=1e9)]
Rate = Annotated[float, Field(ge=0, le=1)]
Prevalence = Annotated[float, Field(ge=1e-9, le=1 - 1e-9)]
Confidence = Annotated[float, Field(ge=0.5, le=0.999)]
Beta = Annotated[float, Field(ge=1e-3, le=1e3)]

# With counts this close, which class is the rarer is an accident of the sample.
_NEARLY_EQUAL = 0.8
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

    def objective(self, classes: Classes | None) -> Objective:
        """`classes` is None for a dataset with no labels."""
        positive, prevalence = self._positive(classes), self.prevalence
        if prevalence and positive == "majority":
            prevalence = 1 - prevalence
        return Objective(
            self.kind, prevalence, confidence=self.confidence, positive=positive, **self._terms()
        )

    def _terms(self) -> dict[str, Any]:
        return {}

    def _is_one_sided(self) -> bool:
        return True

    def _positive(self, classes: Classes | None) -> ClassName:
        if self.positive is not None:
            return _class_named(self.positive, classes)
        if classes and (self.prevalence or self._is_one_sided()) and (why := _doubt(classes)):
            raise Refusal(
                "positive_class_needed",
                "objective.positive",
                f"{why}, so it is not clear which class the objective and any prevalence refer to. "
                f"Set `positive` to {_listed(classes)}.",
            )
        return "minority"


class BalancedErrorObjective(_AnyObjective):
    """The least mean of the two class errors."""

    kind: Literal["balanced_error"] = "balanced_error"

    def _is_one_sided(self) -> bool:
        return False


class CostObjective(_AnyObjective):
    """The least expected cost. Only the ratio of the two costs moves the recommendation."""

    kind: Literal["cost"]
    false_negative: Cost
    """The cost of missing a row of the positive class."""
    false_positive: Cost
    """The cost of flagging a row of the other class."""

    def _terms(self) -> dict[str, Any]:
        unit = self.false_positive
        return {"cost_ratio": self.false_negative / unit, "cost_unit": unit}

    def _is_one_sided(self) -> bool:
        return self.false_negative != self.false_positive


class RecallObjective(_AnyObjective):
    """The fewest false positives at a required recall."""

    kind: Literal["recall"]
    at_least: Rate
    """The share of the positive class's rows to find."""

    def _terms(self) -> dict[str, Any]:
        return {"limit": self.at_least}


class FalsePositiveRateObjective(_AnyObjective):
    """The greatest recall within a false-positive rate."""

    kind: Literal["false_positive_rate"]
    at_most: Rate
    """The share of the other class's rows that may be flagged."""

    def _terms(self) -> dict[str, Any]:
        return {"limit": self.at_most}


class PrecisionObjective(_AnyObjective):
    """The greatest recall at a required precision."""

    kind: Literal["precision"]
    at_least: Rate
    """The share of flagged rows that must be of the positive class, at `prevalence`."""

    def _terms(self) -> dict[str, Any]:
        return {"limit": self.at_least}


class F1Objective(_AnyObjective):
    """The greatest F1 score of the positive class."""

    kind: Literal["f1"]


class FBetaObjective(_AnyObjective):
    """The greatest Fβ score of the positive class."""

    kind: Literal["fbeta"]
    beta: Beta
    """How many times as much recall matters as precision."""

    def _terms(self) -> dict[str, Any]:
        return {"beta": self.beta}


class MccObjective(_AnyObjective):
    """The greatest Matthews correlation."""

    kind: Literal["mcc"]

    def _is_one_sided(self) -> bool:
        return False


ObjectiveInput = Annotated[
    Annotated[BalancedErrorObjective, Tag("balanced_error")]
    | Annotated[CostObjective, Tag("cost")]
    | Annotated[RecallObjective, Tag("recall")]
    | Annotated[FalsePositiveRateObjective, Tag("false_positive_rate")]
    | Annotated[PrecisionObjective, Tag("precision")]
    | Annotated[F1Objective, Tag("f1")]
    | Annotated[FBetaObjective, Tag("fbeta")]
    | Annotated[MccObjective, Tag("mcc")],
    Discriminator(
        kind_or("balanced_error"),
        custom_error_type="unknown_kind",
        custom_error_message="Input should have the `kind` balanced_error, cost, recall, "
        "false_positive_rate, precision, f1, fbeta or mcc",
    ),
]


def _class_named(name: Label, classes: Classes | None) -> ClassName:
    """A label counts first, then the same as text, as a command line or a form would send it."""
    spellings: list[tuple[object, object]] = [("minority", "majority")]
    if classes:
        labels = classes.minority, classes.majority
        spellings = [labels, (_text(labels[0]), _text(labels[1])), *spellings]
    for minority, majority in spellings:
        for spelt in (name, _text(name)):
            if spelt in (minority, majority):
                return "minority" if spelt == minority else "majority"
    choices = _listed(classes) if classes else '"minority" or "majority": the dataset has no labels'
    raise invalid("objective.positive", f"There is no class {_shown(name)}. Give {choices}.")


def _doubt(classes: Classes) -> str | None:
    if classes.n_minority >= _NEARLY_EQUAL * classes.n_majority:
        counts = f"{classes.n_minority:,.0f} and {classes.n_majority:,.0f} rows"
        return f"The classes are about as common ({counts})"
    if _text(classes.majority).lower() in _POSITIVE_BY_CUSTOM:
        return f"The label {_shown(classes.majority)} is the commoner one"
    return None


def _text(label: Label) -> str:
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = str(label)
    return text.lower() if text in ("True", "False") else text


def _shown(label: Label) -> str:
    return json.dumps(label, ensure_ascii=False)


def _listed(classes: Classes) -> str:
    return f"{_shown(classes.minority)} or {_shown(classes.majority)}"
