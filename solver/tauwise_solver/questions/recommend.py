"""The main question: what will training give, and which recipe, threshold or τ repairs it?"""

import math
from typing import Literal

from tauwise_solver.answers.recommendation import Gaussian, Parameters, Recommendation, Scores
from tauwise_solver.kernel.fit import Fit
from tauwise_solver.losses import LOSSES
from tauwise_solver.objectives import resolved
from tauwise_solver.questions.assessment import assess
from tauwise_solver.questions.caveats import objective_caveats
from tauwise_solver.questions.repairs import Repairs
from tauwise_solver.study import Study
from tauwise_solver.theory.forecast import auc_of, separability_threshold


def recommend(study: Study) -> Recommendation:
    assessed = assess(study, with_tau=True)
    repairs, fit = Repairs(study, assessed), assessed.fit
    recommended = repairs.recommended()
    midpoint, shift, std_minority, std_majority, _, _ = fit.scores
    if LOSSES[assessed.learner.kind].hard:
        parameters = Parameters(fit.rho, midpoint / fit.norm, 1.0, 1 / fit.norm, None)
    else:
        parameters = Parameters(fit.rho, midpoint, fit.norm, None, fit.prox_parameter)
    return Recommendation(
        regime_of(fit),
        finite(separability_threshold(fit, assessed.population)),
        assessed.learner,
        resolved(study.objective, repairs.prevalence),
        parameters,
        Scores(Gaussian(midpoint + shift, std_minority), Gaussian(midpoint - shift, std_majority)),
        assessed.reading.auc if assessed.reading else auc_of(fit),
        repairs.as_trained(),
        recommended,
        assessed.warnings + objective_caveats(study.objective, recommended.threshold.errors),
    )


def regime_of(fit: Fit) -> Literal["separable", "non_separable"]:
    return "separable" if fit.separable else "non_separable"


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
