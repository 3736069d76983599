"""The scikit-learn constructor that trains a learner as precisely as its threshold needs.

Under a strong penalty the scores differ by little, so the default tolerances stop far too soon. The
library installs without the solver and builds the same estimators itself, as a test holds.
"""

import math

from tauwise_solver.kernel.batch import Fit
from tauwise_solver.losses import LearnerKind
from tauwise_solver.study import UNWEIGHTED, Learner, PerClass
from tauwise_solver.theory.population import Population

# The prox parameter beyond which liblinear's primal method stalls on separable rows.
_NEARLY_HARD = 30.0


def estimator_text(
    kind: LearnerKind, learner: Learner, fit: Fit, population: Population
) -> str | None:
    """For labels that are 1 for the minority. `kind` is the learner's, with `auto` resolved."""
    if learner.tau != 1 or learner.offsets.minority or learner.offsets.majority:
        return None
    if kind == "max_margin":
        return 'SVC(kernel="linear", C=1e6)'
    C, weights = learner.C, _class_weight(learner.class_weight)
    if kind == "logistic":
        penalty, stopping = C or 'float("inf")', 'solver="newton-cg", tol=1e-8, max_iter=1000'
        return f"LogisticRegression(C={penalty}{weights}, {stopping})"
    if kind == "square":
        return f"RidgeClassifier(alpha={0.5 / (C or math.inf):.6g}{weights})"
    if kind == "hinge":  # Without a penalty, libsvm would hardly ever finish.
        return f'SVC(kernel="linear", C={C}{weights})' if C else None
    if fit.separable and fit.prox_parameter > _NEARLY_HARD and not population.profile:
        # The dual method needs a scaling of a few rows' lengths, which a profile does not show.
        scaling = 3 * math.sqrt(population.variances @ population.dimensions)
        dual = f"dual=True, intercept_scaling={scaling:.3g}, tol=1e-4, max_iter=100000"
        return f"LinearSVC(C={C}{weights}, {dual})"
    # liblinear penalises the intercept by 1/(C·scaling²), which this scaling makes negligible.
    scaling = float(f"{100 / math.sqrt(min(C or 1, 1)):.1g}")
    return f"LinearSVC(C={C or 1e6}{weights}, dual=False, intercept_scaling={scaling}, tol=1e-8)"


def _class_weight(weights: PerClass | str) -> str:
    if isinstance(weights, str):
        return ', class_weight="balanced"'
    by_label = f"{{0: {weights.majority}, 1: {weights.minority}}}"
    return "" if weights == UNWEIGHTED else f", class_weight={by_label}"
