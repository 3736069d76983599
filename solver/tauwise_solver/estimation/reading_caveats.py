"""What a caller should know about a reading of held-out scores, of either kind of summary."""

import math

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.reading import Evidence, Reading
from tauwise_solver.estimation.smoothing.model import REVERSED
from tauwise_solver.objectives import free_class
from tauwise_solver.study import Objective

# Random labels put the class means this many standard errors apart one time in fifty.
_CHANCE = 2.1
_LEAST_USEFUL_RECALL = 0.1
_ALMOST_PERFECT_AUC, _FEW_FOR_PERFECT = 0.998, 100

_MAYBE_NO_SIGNAL = Caveat(
    "no_signal",
    "Random labels can put the classes this far apart, so the scores may say nothing about the "
    "labels. Or the signal is real, and these are too few minority rows to show it.",
)
_REVERSED = Caveat(
    "reversed_scores",
    "The scores rank the classes backwards, by more than chance explains, so no threshold on them "
    "is of use. They must rise toward the later label: negate them, or take the other column of "
    "`predict_proba`. If they are a fitted model's, its training diverged: scale the columns.",
)
_ALMOST_NO_ERROR = Caveat(
    "almost_no_error",
    "These few rows show almost no error. The problem may be that easy, but a column that leaks "
    "the label looks the same, and so do features that were tuned or selected on these labels. "
    "Then the forecast is far too hopeful: check it on rows that the features never saw.",
)


def reading_caveats(
    evidence: Evidence, reading: Reading, objective: Objective, prevalence: float
) -> list[Caveat]:
    found = []
    if reading.significance <= REVERSED:
        found.append(_REVERSED)
    if reading.significance < _CHANCE:
        found.append(_MAYBE_NO_SIGNAL)
    if reading.auc >= _ALMOST_PERFECT_AUC and min(evidence.rows) < _FEW_FOR_PERFECT:
        found.append(_ALMOST_NO_ERROR)
    return found + _unsupported_bound(evidence, reading, objective, prevalence)


def _unsupported_bound(
    evidence: Evidence, reading: Reading, objective: Objective, prevalence: float
) -> list[Caveat]:
    """Where even a cut beyond every row of the bounded class would not show that it holds."""
    free = free_class(objective)
    if free is None or objective.confidence <= 0.5:
        return []
    bounded, rows = (
        ("majority", evidence.rows[1]) if free == "minority" else ("minority", evidence.rows[0])
    )
    allowed = 1 - objective.limit if objective.kind == "recall" else objective.limit
    if objective.kind == "precision":
        share = prevalence if free == "minority" else 1 - prevalence
        found = share * max(1 - getattr(reading.threshold.errors, free), _LEAST_USEFUL_RECALL)
        allowed = found / (1 - share) * (1 - objective.limit) / max(objective.limit, 1e-9)
    if not 0 < allowed < 1:
        return []
    needed = math.ceil(math.log1p(-objective.confidence) / math.log1p(-max(allowed, 1e-15)))
    if rows >= needed - 1e-6:
        return []
    message = (
        f"To show that this bound holds with a confidence of {objective.confidence:g} takes at "
        f"least {needed:,} independent rows of the {bounded} class, and there are {rows:,.0f}. "
        "The threshold rests on a tail that the rows do not reach, so it may cost many errors "
        "and still fail. Collect more rows, or ask for less or for a lower `confidence`."
    )
    return [Caveat("too_few_rows_for_bound", message)]
