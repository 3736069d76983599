"""What a live model's unlabelled scores say of the prevalence, and of its threshold."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated

import numpy as np

from tauwise._typing import Array
from tauwise._warnings import caveat
from tauwise.constants import CONSTANTS
from tauwise.results.records import expected_of
from tauwise.scored.bodies import Scores, ScoresRequest, asked_of, table_in
from tauwise.scored.class_shares import misfit_of, shares_of
from tauwise.scored.live_model import LiveModel
from tauwise.summary.summarize import scores_in
from tauwise_solver.answers.abstention import Abstention
from tauwise_solver.answers.estimate import Estimate
from tauwise_solver.answers.recommendation import Recommended, ResolvedObjective
from tauwise_solver.caveats import Caveat
from tauwise_solver.multiclass.answer import Shifts
from tauwise_solver.multiclass.fitted import forecast_fitted
from tauwise_solver.multiclass.model import ClassObjective, FittedQuestion
from tauwise_solver.objectives import resolved
from tauwise_solver.requests.base import Label, by_kind, contradiction, missing
from tauwise_solver.study import ScoresStudy
from tauwise_solver.summaries.multiclass import HeldOutLogits
from tauwise_solver.summaries.scores import HeldOutScores, Score

_DRIFTED = Caveat(**caveat("scores_drifted"))


@dataclass
class Watched:
    asked: ScoresStudy | FittedQuestion
    scores: Array
    """In the summary's units."""
    threshold: float


class MonitorRequest(ScoresRequest):
    """A model's summary, and its scores of new rows. Any `prevalence` or `priors` in the objective
    are replaced by the estimate."""

    dataset: Annotated[
        HeldOutScores | HeldOutLogits, by_kind("Send the `summary` that /v1/threshold gave")
    ]
    """The summary of the model's labelled scores."""
    scores: Scores
    """A random sample of the new rows' scores, in the form that the summary was made from."""
    threshold: Score | None = None
    """The threshold in use. Two classes require it."""

    def question(self) -> Watched:
        table, summary = table_in("scores", self.scores), self.dataset
        columns = (1, 2) if summary.kind == "scores" else (len(summary.labels),)
        if table.shape[1] not in columns:
            message = f"A row has {table.shape[1]} scores, and the summary {columns[-1]} classes."
            raise contradiction("scores", message)
        if summary.probabilities and not 0 <= table.min() <= table.max() <= 1:
            message = "The summary is of probabilities, so the scores must lie from 0 to 1."
            raise contradiction("scores", message)
        if summary.kind == "scores" and self.threshold is None:
            raise missing("threshold", "`threshold` is required: give the one that is in use.")
        in_doubt = "prevalence_in_doubt" if summary.kind == "scores" else "shares_in_doubt"
        asked = asked_of(summary.model_copy(update={in_doubt: False}), self.objective)
        scores = scores_in(table, summary.probabilities)
        return Watched(asked, np.ascontiguousarray(scores), self.threshold or 0.0)


@dataclass
class Monitoring:
    """How a model of two classes is doing on new rows. The first four are of the positive class."""

    prevalence: Estimate
    """Its share of the new rows."""
    flag_rate: Estimate
    """The share of the new rows that the threshold in use predicts as it."""
    precision: Estimate | None
    """Its share of those rows; null if neither a new row nor a labelled one would be flagged."""
    recall: Estimate
    """The share of it that is found. That does not change with the prevalence."""
    objective: ResolvedObjective
    recommended: Recommended
    """The threshold that meets the objective now. Its intervals allow for the prevalence's."""
    abstention: Abstention | None
    """Under the objective `accuracy`, the rows to decide now."""
    warnings: list[Caveat]
    """`scores_drifted` says that more than the prevalence has changed."""


@dataclass
class ManyClassMonitoring:
    """How common each of many classes is in new rows."""

    labels: list[Label]
    shares: list[Estimate]
    """Each class's share of the new rows, in the order of `labels`."""
    recommended: Shifts
    """The shifts that meet the objective at those shares."""
    abstention: Abstention | None
    """Under the objective `accuracy`, the rows to decide now."""
    warnings: list[Caveat]
    """`scores_drifted` says that more than the shares has changed."""


def monitor(watched: Watched) -> Monitoring | ManyClassMonitoring:
    if isinstance(watched.asked, FittedQuestion):
        return _of_many(watched.asked, watched.scores)
    return _of_two(LiveModel(watched.asked, watched.scores), watched.threshold)


def _of_many(asked: FittedQuestion, logits: Array) -> ManyClassMonitoring:
    known, even = asked.dataset, np.full(logits.shape[1], 1 / logits.shape[1])
    line = forecast_fitted(FittedQuestion(known, ClassObjective(even, even, even))).calibration
    estimates = shares_of(logits, known, line)
    shares, costs = np.array([each.value for each in estimates]), asked.objective.costs
    weights = even if costs is None else shares * costs / (shares @ costs)
    objective = replace(asked.objective, priors=shares, weights=weights)
    now = forecast_fitted(FittedQuestion(known, objective))
    drifted = abs(misfit_of(logits, known, line, shares)) > CONSTANTS.drift_of_many
    warnings = [_DRIFTED] * drifted + now.warnings
    return ManyClassMonitoring(known.labels, estimates, now.recommended, now.abstention, warnings)


def _of_two(model: LiveModel, in_use: float) -> Monitoring:
    errors, objective = model.errors_at(in_use), model.objective
    expected = expected_of(asdict(errors), objective.positive)
    share, *limits = map(objective.positive_share, model.shares)
    threshold, abstention, warnings = model.recommendation()
    low, high = CONSTANTS.drift_limits
    return Monitoring(
        Estimate(share, *sorted(limits)),
        Estimate(**expected["flag_rate"]),
        None if errors.precision is None else Estimate(**expected["precision"]),
        Estimate(**expected["recall"]),
        resolved(objective, model.shares[0]),
        Recommended(None, threshold, None),
        abstention,
        [_DRIFTED] * (not low < model.mixture.misfit() < high) + warnings,
    )
