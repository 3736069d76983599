"""What a caller should know before acting on a recommendation."""

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.kernel.batch import Outcome
from tauwise_solver.study import Isotropic, Learner, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import auc_of, separability_threshold
from tauwise_solver.theory.population import Population

FEW_MINORITY_ROWS = 10
CHANCE_AUC = 0.505
# The factor within which n/d is near the separability threshold. A profile only estimates that.
_NEAR_THRESHOLD, _NEAR_ESTIMATED_THRESHOLD = 1.11, 4.0

TAU_FALLS_SHORT = Caveat(
    "tau_falls_short",
    "No τ from 0.001 to 1000 meets the objective as well as the threshold does. Use the threshold.",
)
_FEW_ROWS = Caveat(
    "few_minority_rows",
    f"With fewer than {FEW_MINORITY_ROWS} minority rows, one training set can land far from this "
    "forecast, which is an average over many.",
)
_NEAR_SEPARABILITY = Caveat(
    "near_separability_threshold",
    "n/d is close to the separability threshold. A sample of this size can fall on either side, "
    "and without a penalty the scale of its scores varies widely. A finite C steadies it.",
)
_MAY_COLLAPSE = Caveat(
    "near_degenerate_fit",
    "The hinge is close to ignoring the features (β = 0). On a real sample it may, and then the "
    "threshold puts every row in one class. Use balanced class weights, or the logistic loss.",
)
_NO_SIGNAL = Caveat(
    "no_signal",
    "The features say next to nothing about the labels: the model is no better than guessing, and "
    "no threshold or τ changes that.",
)
_WEIGHTS_IGNORED = Caveat(
    "class_weight_ignored",
    "Class weights change nothing in a hard-margin classifier: they scale a loss that is zero on "
    "every training row. Use τ or the threshold.",
)


def caveats(
    study: Study, population: Population, fit: Outcome, learner: Learner, may_collapse: bool
) -> list[Caveat]:
    dataset, found = study.dataset, []
    estimated = isinstance(dataset, Profile)
    counted = not isinstance(dataset, Isotropic) or dataset.counted
    if counted and dataset.n_minority < FEW_MINORITY_ROWS:
        found.append(_FEW_ROWS)
    if learner.C is None and learner.kind != "square":
        band = _NEAR_ESTIMATED_THRESHOLD if estimated else _NEAR_THRESHOLD
        if 1 / band < population.n / population.d / separability_threshold(fit, population) < band:
            found.append(_NEAR_SEPARABILITY)
    if may_collapse:
        found.append(_MAY_COLLAPSE)
    if auc_of(fit) < CHANCE_AUC and not estimated:
        found.append(_NO_SIGNAL)
    weights = study.learner.class_weight
    weighted = weights == "balanced" or weights.minority != weights.majority
    if learner.kind == "max_margin" and weighted:
        found.append(_WEIGHTS_IGNORED)
    return found
