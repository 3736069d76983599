"""What a caller should know before acting on a recommendation."""

from dataclasses import replace

from tauwise_solver.answers.recommendation import Caveat, Errors
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import shortfall
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import UNWEIGHTED, Learner, Objective, Proportions, Study
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import auc_of, forecast, may_collapse, separability_threshold
from tauwise_solver.theory.population import Population
from tauwise_solver.theory.recipe import is_fragile

FEW_MINORITY_ROWS = 10
CHANCE_AUC = 0.505
# The factor within which n/d is near the separability threshold. A profile only estimates that.
_NEAR_THRESHOLD, _NEAR_ESTIMATED_THRESHOLD = 1.11, 4.0
# Two models are in effect one if their mean scores differ by less than this share of a spread.
_SAME_MODEL = 0.05

_PRECISION_OUT_OF_REACH = Caveat(
    "precision_out_of_reach",
    "At this prevalence the model reaches that precision only by finding under 1% of the positive "
    "rows, if at all. Ask for less, or for the best `fbeta` with a `beta` below 1.",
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
_FRAGILE = Caveat(
    "near_degenerate_fit",
    "With many more rows than features and one class outweighing the other, a hinge on real data "
    "often ignores the features (β = 0), or nearly, and the threshold then does far worse than "
    "forecast. Use `recommended.training`, balanced class weights, or the logistic loss.",
)
_NO_SIGNAL = Caveat(
    "no_signal",
    "The features say next to nothing about the labels: the model is no better than guessing, and "
    "no threshold or τ changes that.",
)
_WEIGHTS_IGNORED = Caveat(
    "class_weight_ignored",
    "Class weights change nothing in a hard-margin classifier: they scale a loss that is zero on "
    "every training row. Use `recommended.training` or the threshold.",
)
_WEIGHTS_IN_EFFECT_IGNORED = Caveat(
    "class_weight_ignored",
    "These class weights change next to nothing: the rows are separable and C is so large that the "
    "soft margin is in effect hard. Use `recommended.training` or the threshold, or a smaller C.",
)


def caveats(study: Study, population: Population, fit: Fit, learner: Learner) -> list[Caveat]:
    """`learner` is the study's, resolved."""
    dataset, loss, found = study.dataset, LOSSES[learner.kind], []
    estimated = isinstance(dataset, Profile)
    if not isinstance(dataset, Proportions) and dataset.n_minority < FEW_MINORITY_ROWS:
        found.append(_FEW_ROWS)
    if learner.C is None and loss.monotone:
        band = _NEAR_ESTIMATED_THRESHOLD if estimated else _NEAR_THRESHOLD
        if 1 / band < population.n / population.d / separability_threshold(fit, population) < band:
            found.append(_NEAR_SEPARABILITY)
    if may_collapse(population, learner):
        found.append(_MAY_COLLAPSE)
    elif estimated and is_fragile(population, learner, fit.separable):
        found.append(_FRAGILE)
    if auc_of(fit) < CHANCE_AUC and not estimated:
        found.append(_NO_SIGNAL)
    weights = study.learner.class_weight
    if isinstance(weights, str) or weights.minority != weights.majority:
        if loss.hard:
            found.append(_WEIGHTS_IGNORED)
        elif loss.has_margin and fit.separable and _in_effect_hard(population, learner, fit):
            found.append(_WEIGHTS_IN_EFFECT_IGNORED)
    return found


def objective_caveats(objective: Objective, at_threshold: Errors) -> list[Caveat]:
    hardly_any = objective.kind == "precision" and shortfall(at_threshold, objective) > 0.99
    return [_PRECISION_OUT_OF_REACH] if hardly_any else []


def _in_effect_hard(population: Population, learner: Learner, fit: Fit) -> bool:
    """Whether the hard margin gives this model too, and so does the learner with no weights."""
    scores = fit.scores
    for other in (
        replace(learner, kind="max_margin", C=None),
        replace(learner, class_weight=UNWEIGHTED),
    ):
        try:
            midpoint, shift, *_ = forecast(population, other, Objective()).scores
        except Refusal:
            return False
        moved = abs(midpoint - scores.midpoint) + abs(shift - scores.shift)
        if moved > _SAME_MODEL * scores.std_majority:
            return False
    return True
