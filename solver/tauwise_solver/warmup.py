"""Compile or load the kernel, so that no request has to wait for it."""

from tauwise_solver.questions.recommend import recommend
from tauwise_solver.study import Isotropic, Learner, Objective, Study


def warm_up() -> None:
    recommend(Study(Isotropic(n=100, n_minority=10, d=200, signal=1), Learner(), Objective()))
