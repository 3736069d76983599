"""Compile or load the kernels, so that no request has to wait for them."""

import numpy as np

from tauwise_solver.estimation.smoothing.foresee import POINTS, foresee
from tauwise_solver.kernel.compilation import stop_interpreting
from tauwise_solver.questions.scores import ScoresStudy, recommend
from tauwise_solver.study import Isotropic, Learner, Objective, Study
from tauwise_solver.summaries import ClassScores, HeldOutScores


def warm_up() -> None:
    stop_interpreting()
    recommend(Study(Isotropic(n=100, n_minority=10, d=200, signal=1), Learner(), Objective()))
    pair = ClassScores(2.0, (0.0, 1.0), (0.25, 0.75), None)
    recommend(ScoresStudy(HeldOutScores(2, 2, 0.5, "minority", False, pair, pair), Objective()))
    # A profile's own step, called without one, since fitting its spectrum imports much of SciPy.
    none, points = np.empty((0, 0)), np.empty((2, 2, POINTS))
    foresee((0.0, 1.0, 1.0, 1.0, 0.0, 0.0), (2.0, 2.0), 0.0, (0.0,) * 12, none, none, 0.0, points)
