"""The options of the file commands, which are also the parameters of the uploads."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from tauwise_solver.requests.base import Options, contradiction
from tauwise_solver.requests.learner import Penalty
from tauwise_solver.requests.objective import Beta, Confidence, Cost, Prevalence, Rate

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
    """Columns to use as features although they look like ids, written likewise."""
    groups: Name | None = None
    """The column that says which rows belong together, such as one patient's."""
    standardize: bool | None = None
    """Whether the numbers are scaled to variance 1 before training. By default they are where
    the columns cannot be used as they are."""
    decimal_comma: bool = False
    """Read the comma in 1,234 as a decimal mark, where the file leaves that unclear."""


class AdviceOptions(FileOptions):
    learner: Literal["logistic", "hinge", "squared_hinge", "square", "max_margin"] = "logistic"
    """The loss to train with: logistic (the default), hinge, squared_hinge, square or
    max_margin."""
    C: Penalty | Literal["inf"] | None = None
    """As in scikit-learn; inf for no penalty. By default the best is chosen."""
    class_weight: Literal["balanced"] | None = None
    """With `C`, train with balanced weights."""
    recall: Rate | None = None
    """Aim to find this share of the positive class."""
    false_positive_rate: Rate | None = None
    """Aim to flag only this share of the other class."""
    precision: Rate | None = None
    """Aim at the most recall, with this share of the flagged rows being positive."""
    cost_ratio: Cost | None = None
    """Aim at the least cost, when a miss costs this many false alarms."""
    f1: bool = False
    """Aim at the best F1 score."""
    fbeta: Beta | None = None
    """Aim at the best F score, when recall matters this many times as much as precision."""
    mcc: bool = False
    """Aim at the best Matthews correlation."""
    positive: Name | None = None
    """The label that the aim and `prevalence` refer to. By default it is the rarer one."""
    prevalence: Prevalence | None = None
    """The positive class's share in deployment, if it is not the file's."""
    confidence: Confidence | None = None
    """The chance that a bound on recall, false positives or precision holds on new data.
    The default is 0.9."""

    @field_validator("C", mode="before")
    @classmethod
    def _spell_infinity(cls, C: object) -> object:
        return "inf" if str(C).lower() in ("inf", "infinity") else C

    @property
    def aims(self) -> dict[str, dict[str, Any]]:
        """The objective that each of the options given asks for."""
        aims: dict[str, dict[str, Any]] = {
            "recall": {"kind": "recall", "at_least": self.recall},
            "false_positive_rate": {
                "kind": "false_positive_rate",
                "at_most": self.false_positive_rate,
            },
            "precision": {"kind": "precision", "at_least": self.precision},
            "cost_ratio": {"kind": "cost", "false_negative": self.cost_ratio, "false_positive": 1},
            "f1": {"kind": "f1"},
            "fbeta": {"kind": "fbeta", "beta": self.fbeta},
            "mcc": {"kind": "mcc"},
        }
        given = {name: getattr(self, name) for name in aims}
        return {
            name: aims[name]
            for name, value in given.items()
            if value is not None and value is not False
        }

    @property
    def is_tuned(self) -> bool:
        """Whether C and the class weights are to be chosen."""
        return self.C is None and self.learner != "max_margin"

    def objective(self) -> dict[str, Any]:
        """As a request has it."""
        shared = self.model_dump(
            include={"positive", "prevalence", "confidence"}, exclude_none=True
        )
        return next(iter(self.aims.values()), {"kind": "balanced_error"}) | shared

    def require_consistent(self) -> None:
        if len(aims := list(self.aims)) > 1:
            raise contradiction(aims[1], f"Give one of {', '.join(f'`{aim}`' for aim in aims)}.")
        if self.learner == "max_margin" and self.C is not None:
            raise contradiction("C", "max_margin has no penalty, so leave out `C`.")
        if self.class_weight and self.C is None:
            message = "`class_weight` needs `C`. Without either, both are chosen."
            raise contradiction("class_weight", message)
