"""What a caller should know about a forecast that rests on a profile."""

import math

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.estimation.shape import Shape
from tauwise_solver.kernel.batch import Outcome
from tauwise_solver.per_class import PerClass
from tauwise_solver.questions.caveats import CHANCE_AUC
from tauwise_solver.study import Learner
from tauwise_solver.summaries import Profile
from tauwise_solver.theory.forecast import auc_of

_HEAVY_KURTOSIS, _CLUSTERED_KURTOSIS = 4.0, -1.0
_ROWS_TO_SEE_CLUSTERS = 50
_NOTICEABLY_REPEATED = 0.3
_DEFAULT_TOLERANCE = 1e-4

_MAYBE_NO_SIGNAL = Caveat(
    "no_signal",
    "Random labels can put the classes this far apart, so the features may say nothing about the "
    "labels. Or the signal is real, and these are too few minority rows to show it.",
)
_NOT_GAUSSIAN = Caveat(
    "not_gaussian",
    "The scores of a class have heavy tails or fall into clusters, where the theory assumes a bell "
    "curve. The intervals are widened, and small error rates are the least certain. Look for "
    "outliers, or for features that need a logarithm.",
)
_REPEATED_ROWS = Caveat(
    "repeated_rows",
    "Many rows are copies or mixtures of others, as after oversampling. The classes then look "
    "further apart than new rows will, so the forecast may be far too hopeful. Summarise and train "
    "on the original rows, with class weights if need be.",
)
_LOOSE_TOLERANCE = Caveat(
    "loose_tolerance",
    "At this C and feature scale, scikit-learn's default `tol` can stop well short of the optimum "
    "that is forecast here, with scores on another scale. Train with `tol=1e-8`, or use "
    "`RebalancedClassifier`, which corrects for it.",
)


def profile_caveats(profile: Profile, shape: Shape, fit: Outcome, learner: Learner) -> list[Caveat]:
    found = [_MAYBE_NO_SIGNAL] if _could_be_chance(fit, profile) else []
    kurtosis = shape.kurtosis
    classes = ((kurtosis.minority, profile.n_minority), (kurtosis.majority, profile.n_majority))
    if any(
        excess > _HEAVY_KURTOSIS or (excess < _CLUSTERED_KURTOSIS and rows >= _ROWS_TO_SEE_CLUSTERS)
        for excess, rows in classes
    ):
        found.append(_NOT_GAUSSIAN)
    if max(shape.repeated.minority, shape.repeated.majority) > _NOTICEABLY_REPEATED:
        found.append(_REPEATED_ROWS)
    weights = learner.class_weight
    if learner.kind == "logistic" and learner.C and fit.separable and isinstance(weights, PerClass):
        # Only the penalty sets the scale of a separable fit. The optimiser cannot feel it when its
        # gradient, in the largest coordinate and per unit of row weight, is under the tolerance.
        weight = weights.minority * profile.n_minority + weights.majority * profile.n_majority
        if 3 * fit.norm / math.sqrt(profile.d) / (learner.C * weight) < _DEFAULT_TOLERANCE:
            found.append(_LOOSE_TOLERANCE)
    return found


def _could_be_chance(fit: Outcome, profile: Profile) -> bool:
    """Whether random labels would put the class means this far apart one time in fifty or more."""
    variance = fit.std_minority**2 / profile.n_minority + fit.std_majority**2 / profile.n_majority
    return 2 * fit.shift < 2.1 * math.sqrt(2 * variance) or auc_of(fit) < CHANCE_AUC
