"""The records of the advice. Their fields and docstrings are the public answer's."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tauwise.tables.names import Use
from tauwise_solver.answers.recommendation import Errors, Recommendation, Recommended, Threshold
from tauwise_solver.multiclass.answer import MulticlassForecast

Label = str | int | float | bool


@dataclass
class ColumnUse:
    name: str
    use: Use
    """`left_out` is tauwise's choice, which a note explains and `keep` may undo."""


@dataclass
class Preparation:
    """How the columns became features. C and the threshold refer to those."""

    standardized: bool
    as_they_are: bool
    """Whether the features are the file's columns, unchanged."""
    description: str
    columns: list[ColumnUse]


@dataclass
class ModelToTrain:
    name: str
    """`the default model`, or a linear one such as `logistic regression`."""
    estimator: str
    """As scikit-learn spells it."""
    negated: bool
    """Whether the threshold is for minus its `decision_function`."""
    recipe: str
    """A few lines of Python that read the file and fit `model`, as `--save` writes it."""


@dataclass
class GroupsUsed:
    column: str
    count: int


@dataclass
class FileDataset:
    d: int
    """The number of features."""
    rows_set_aside: int
    """Rows with no label, or with one that is taken for a slip."""
    groups: GroupsUsed | None
    """With groups, the errors are those on new groups."""
    time: str | None
    """The column of the rows' time. With one, the errors are those on later rows."""


@dataclass
class TwoClasses(FileDataset):
    labels: dict[Literal["minority", "majority"], Label]
    n_minority: int
    n_majority: int


@dataclass
class ManyClasses(FileDataset):
    labels: list[Label]
    counts: list[int]
    """The rows of each class."""


@dataclass
class OfFile:
    model: ModelToTrain | None
    """Null for `scores`."""
    preparation: Preparation
    aim: str
    """The objective in words."""
    notes: list[str]
    """What a person should know about how the file was read."""
    question: dict[str, Any]
    """The body for /v1/recommend or /v1/multiclass that gives this forecast again."""
    profile: dict[str, Any] | None
    """Of the features, to send as the `dataset` of other questions. Null for many classes."""


@dataclass
class Member:
    name: str
    weight: float


@dataclass(kw_only=True)
class WhereTheyApply:
    saved_model: str | None = None
    """With `save`, the fitted model in base 64. Decoded, it is a file for `tauwise predict`."""
    report: str | None = None
    """With `report`, one HTML page that loads nothing else."""
    subgroups: dict[str, dict[str, Any]] | None = None
    """With `by`, each subgroup's `rows` and `positives`, and an estimate with its interval of its
    `balanced_error`, `recall`, `false_positive_rate`, `precision` and `flag_rate`."""
    suspect_rows: list[dict[str, Any]] | None = None
    """Up to 20 rows by their `place` in the file, with the `chance` that their label is wrong."""
    members: list[Member] | None = None
    """The models that the default model averages."""
    linear: dict[str, Any] | None = None
    """The `errors` that its linear member would have alone."""


@dataclass
class PrintedThreshold(Threshold):
    printed: str | None
    """`value`, which is rounded to a hundredth of the scores' spread or finer, as text."""
    printed_interval: tuple[str, str] | None


@dataclass
class RecommendedForFile(Recommended):
    threshold: PrintedThreshold


@dataclass
class PlainTraining:
    learner: dict[str, Any]
    """At the C that was given, or else at scikit-learn's default of 1."""
    errors: Errors
    """Cut at 0."""


@dataclass
class TrainingChange:
    """What `recommended.training` adds to the errors and the objective of the threshold, when the
    theory forecasts both. Its own errors do not compare with those from the fit."""

    minority: float
    majority: float
    balanced: float
    objective: float


@dataclass
class Advice(WhereTheyApply, OfFile, Recommendation):
    """For two labels. A fitted model's scores rise toward the minority."""

    recommended: RecommendedForFile
    dataset: TwoClasses
    plain: PlainTraining | None
    theory_agrees: bool | None
    """Whether the theory foretold this fit's threshold and error. If not, do not rely on
    `recommended.training` or `recommended.tau`. Null where no model was fitted."""
    training_change: TrainingChange | None


@dataclass
class MulticlassAdvice(WhereTheyApply, OfFile, MulticlassForecast):
    """For three labels or more."""

    learner: dict[str, Any] | None
    dataset: ManyClasses
    plain: dict[str, Any] | None = field(default=None, kw_only=True)
    """Beside a linear model whose C was chosen: the `learner` and `errors` of scikit-learn's own
    defaults, a C of 1 with no class weights and no shifts."""
    logits: None = field(default=None, kw_only=True)
    """Never given."""
