"""Compile or load the kernels, so that no request has to wait for them."""

import numpy as np

from tauwise_solver.estimation.estimate import ScoreDistributions, estimate
from tauwise_solver.estimation.predicted import NO_QUANTILES
from tauwise_solver.estimation.smoothing.model import Uncertainty
from tauwise_solver.estimation.smoothing.predict import POINTS, predict_scores
from tauwise_solver.kernel.compilation import stop_interpreting
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.study import Isotropic, Learner, Objective, Study


def warm_up() -> None:
    stop_interpreting()
    recommend(Study(Isotropic(n=100, n_minority=10, d=200, signal=1), Learner(), Objective()))
    # A profile's steps, called without one, since fitting its spectrum imports much of SciPy.
    rows, points = (2.0, 2.0), np.empty((2, 2, POINTS))
    theory, learner = ((1.0,) * 4, (0.0, 0.0), rows), (0.0,) * 11
    predict_scores(*theory, learner, NO_QUANTILES, np.empty(0), 0.0, 0.0, 1.0, points)
    scores = ScoreDistributions(points[0], points[1], rows, Uncertainty(0.0, 0.0, 0.0), [])
    estimate(scores, Objective(), 0.5)
