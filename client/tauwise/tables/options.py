"""The options of the file commands, which are also the parameters of the uploads."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, create_model, field_validator

from tauwise_solver.losses import LOSSES, LossKind
from tauwise_solver.objectives import OBJECTIVES
from tauwise_solver.requests.base import Options, contradiction
from tauwise_solver.requests.learner import Penalty
from tauwise_solver.requests.objective import Confidence, Prevalence

Name = Annotated[str, Field(max_length=1000)]
Names = Annotated[str, Field(max_length=10_000)]


class TextOptions(Options):
    encoding: str = Field("utf-8", max_length=40, pattern=r"^[\w-]+$")
    """The encoding of a text file, if it is not UTF-8."""


class FileOptions(TextOptions):
    label: Name | None = Field(None, examples=["y"])
    """The column of labels. With no header, its position from 0; in an NPZ file, the array.
    It may be left out for ARFF, LIBSVM and a file with no header, where it is the usual one."""
    exclude: Names | None = None
    """Columns to leave out, separated by commas. Put a name that has a comma in double quotes."""
    keep: Names | None = None
    """Columns to use as features although they look like ids, groups or the time."""
    groups: Name | None = None
    """The column that says which rows belong together, such as one patient's."""
    time: Name | None = None
    """The column that says when each row arose. By default it is the file's only date."""
    standardize: bool | None = None
    """Whether a linear model's numbers are scaled to variance 1. By default they are where their
    units differ widely."""
    decimal_comma: bool = False
    """Read the comma in 1,234 as a decimal mark, where the file leaves that unclear."""


def _objective_options() -> dict[str, Any]:
    """A number for an objective that has terms, and a switch for one that has none."""
    fields: dict[str, Any] = {}
    for definition in OBJECTIVES.values():
        if definition.option:
            name, description = definition.option
            kinds = [annotation | None for annotation, _ in definition.terms.values()] or [bool]
            default = None if definition.terms else False
            fields[name] = kinds[0], Field(default, description=description)
    return fields


if TYPE_CHECKING:
    _WithObjectives = FileOptions
else:
    _WithObjectives = create_model("Options", __base__=FileOptions, **_objective_options())


class AdviceOptions(_WithObjectives):
    linear: bool = False
    """Fit one linear model, which has coefficients, instead of the more accurate default model.
    `learner`, `C` and `standardize` imply it."""
    scores: Names | None = None
    """The column of a model's scores on rows that were new to it, or one for each class in the
    labels' sorted order. No model is then fitted: the threshold is for those scores."""
    by: Name | None = None
    """A column whose values are subgroups, each of which gets its own errors."""
    report: bool = False
    """Also give the page for a reviewer, as `report`."""
    save: bool = False
    """Also give the fitted model, as `saved_model`."""
    file_name: Name = "data.csv"
    """How the printed Python refers to the file."""
    learner: LossKind | None = Field(
        None, description=f"A linear model's loss: {', '.join(LOSSES)}. The default is logistic."
    )
    C: Penalty | Literal["inf"] | None = None
    """As in scikit-learn; inf for no penalty. By default the best is chosen."""
    class_weight: Literal["balanced"] | None = None
    """With `C`, train with balanced weights."""
    positive: Name | None = None
    """The label that the objective and `prevalence` refer to. By default it is the rarer one."""
    prevalence: Prevalence | None = None
    """The positive class's share in deployment, if it is not the file's."""
    confidence: Confidence | None = None
    """The chance that a bound holds on new data. The default is 0.9."""

    @field_validator("C", mode="before")
    @classmethod
    def _spell_infinity(cls, C: object) -> object:
        return "inf" if str(C).lower() in ("inf", "infinity") else C

    @property
    def objectives(self) -> dict[str, dict[str, Any]]:
        """The objective that each of the options given asks for."""
        asked = {}
        for kind, definition in OBJECTIVES.items():
            value = definition.option and getattr(self, definition.option[0])
            if definition.option and value is not None and value is not False:
                terms = zip(definition.terms, [value, 1], strict=False)
                asked[definition.option[0]] = {"kind": kind, **dict(terms)}
        return asked

    @property
    def loss(self) -> LossKind:
        return self.learner or "logistic"

    @property
    def is_linear(self) -> bool:
        return self.linear or (self.learner, self.C, self.standardize) != (None, None, None)

    @property
    def needs_a_fit(self) -> bool:
        """Whether a profile of the rows would not do."""
        return self.save or self.report or self.by is not None

    @property
    def is_tuned(self) -> bool:
        """Whether C and the class weights are to be chosen."""
        return self.C is None and not LOSSES[self.loss].hard

    def objective(self) -> dict[str, Any]:
        """As a request has it."""
        terms = self.model_dump(include={"positive", "prevalence", "confidence"}, exclude_none=True)
        return next(iter(self.objectives.values()), {"kind": "balanced_error"}) | terms

    def require_consistent(self) -> None:
        if len(names := list(self.objectives)) > 1:
            raise contradiction(names[1], f"Give one of {', '.join(f'`{n}`' for n in names)}.")
        if self.scores and (self.is_linear or self.needs_a_fit):
            message = "With `scores` no model is fitted, so none can be chosen, reported or saved."
            raise contradiction("scores", message)
        if LOSSES[self.loss].hard and self.C is not None:
            raise contradiction("C", f"{self.learner} has no penalty, so leave out `C`.")
        if self.class_weight and self.C is None:
            message = "`class_weight` needs `C`. Without either, both are chosen."
            raise contradiction("class_weight", message)
