"""What a caller should know before acting on a recommendation."""

import math

from solver.answer import Caveat, Recommendation
from solver.study import Isotropic, Profile, Spectrum, Study

FEW_MINORITY_ROWS = 10
NEAR_THRESHOLD = 0.1
"""How close n/d may come to the separability threshold, as a share of it."""

_TAU_FALLS_SHORT = Caveat(
    "tau_falls_short",
    "No τ from 0.001 to 1000 meets the objective as well as the threshold does. Use the threshold.",
)
_FEW_ROWS = Caveat(
    "few_minority_rows",
    f"With fewer than {FEW_MINORITY_ROWS} minority rows, one training set can land far from this "
    "forecast, which is an average over many.",
)
_NEAR_THRESHOLD = Caveat(
    "near_separability_threshold",
    "n/d is close to the separability threshold. A sample of this size can fall on either side, "
    "and without a penalty the scale of its scores varies widely. A finite C steadies it.",
)
_NO_SIGNAL = Caveat(
    "no_signal",
    "The features may say nothing about the labels: the model cannot be told from guessing, and "
    "no threshold or τ changes that.",
)
_WEIGHTS_IGNORED = Caveat(
    "class_weight_ignored",
    "Class weights change nothing in a hard-margin classifier: they scale a loss that is zero on "
    "every training row. Use τ or the threshold.",
)


def caveats(study: Study, answer: Recommendation) -> list[Caveat]:
    dataset, learner, found = study.dataset, answer.learner, []
    if not answer.recommended.tau.attained:
        found.append(_TAU_FALLS_SHORT)
    counted = not isinstance(dataset, Isotropic) or dataset.counted
    if counted and dataset.n_minority < FEW_MINORITY_ROWS:
        found.append(_FEW_ROWS)
    if learner.C is None and learner.kind != "square" and answer.separability_threshold:
        d = (
            sum(c.dimensions for c in dataset.components)
            if isinstance(dataset, Spectrum)
            else dataset.d
        )
        if abs(dataset.n / d / answer.separability_threshold - 1) < NEAR_THRESHOLD:
            found.append(_NEAR_THRESHOLD)
    if answer.auc < 0.505 or (isinstance(dataset, Profile) and _could_be_chance(answer, dataset)):
        found.append(_NO_SIGNAL)
    weights = study.learner.class_weight
    if learner.kind == "max_margin" and (
        weights == "balanced" or weights.minority != weights.majority
    ):
        found.append(_WEIGHTS_IGNORED)
    return found


def _could_be_chance(answer: Recommendation, profile: Profile) -> bool:
    """Whether random labels would put the class means this far apart one time in fifty or more."""
    minority, majority = answer.scores.minority, answer.scores.majority
    variance = 2 * (minority.std**2 / profile.n_minority + majority.std**2 / profile.n_majority)
    return minority.mean - majority.mean < 2.1 * math.sqrt(variance)
