"""From a summary of scores to the distributions that the estimator takes."""

from functools import partial

import numpy as np
from scipy.special import expit

from tauwise_solver import constants
from tauwise_solver.answers.recommendation import Gaussian
from tauwise_solver.estimation.estimate import ScoreDistributions
from tauwise_solver.estimation.smoothing.model import Uncertainty
from tauwise_solver.kernel.problem import Array
from tauwise_solver.summaries.scores import ClassScores, HeldOutScores


def held_out_scores(summary: HeldOutScores) -> ScoreDistributions:
    classes = [np.array([of.scores, of.positions]) for of in (summary.minority, summary.majority)]
    sign, ends = 1.0 if summary.above == "minority" else -1.0, None
    if summary.probabilities:
        # 0 and 1 move outward, so that they have log-odds, next to those of their neighbours.
        every = np.concatenate([of[0] for of in classes])
        ends = [gaps.min(initial=0.01, where=gaps > 1e-300) / 2 for gaps in (every, 1 - every)]
        for of in classes:
            of[0] = _log_odds(of[0], ends) - _log_odds(0.5, ends)
    if sign < 0:
        # A score of exactly 0 goes to the class below, which is here the minority.
        classes = [np.array([1e-300 - of[0, ::-1], 1 - of[1, ::-1]]) for of in classes]
    overfit, shift = _overfit(summary), summary.period_shift
    if shift:  # one standard deviation to either side of the middle, which no outlier sways
        shift *= float(np.mean([np.ptp(np.interp([0.16, 0.84], at, of)) / 2 for of, at in classes]))
    return ScoreDistributions(
        classes[0],
        classes[1],
        (summary.minority.independent_rows, summary.majority.independent_rows),
        Uncertainty(
            overfit,
            constants.SPREAD_PRIOR_ROWS,
            test_noise=1.0,
            shift=shift,
            noise_share=overfit,
            period_minority=summary.minority.period_error,
            period_majority=summary.majority.period_error,
        ),
        warnings=[],
        above=summary.above,
        own_units=partial(_own_units, sign, ends),
    )


def mean_and_std(scores: ClassScores) -> Gaussian:
    values, positions = scores.scores, scores.positions
    # A kept row stands for those nearer to it than to another.
    edges = np.concatenate([[0], (positions[1:] + positions[:-1]) / 2, [1]])
    shares = edges[1:] - edges[:-1]
    mean = float(shares @ values)
    return Gaussian(mean, float(shares @ (values - mean) ** 2) ** 0.5)


def _overfit(summary: HeldOutScores) -> float:
    """Judged by how much further apart training put the classes than new rows will be."""
    minority, majority = summary.minority, summary.majority
    if minority.training_mean is None or majority.training_mean is None:
        return constants.UNKNOWN_OVERFIT
    upper, lower = mean_and_std(minority), mean_and_std(majority)
    gain = (minority.training_mean - majority.training_mean - upper.mean + lower.mean) ** 2
    spread = constants.OVERFIT_OPTIMISM * (upper.std + lower.std) / 2
    return gain / (gain + spread * spread) if gain else 0.0


def _log_odds(probability: Array | float, ends: list[float]) -> Array:
    return np.asarray(np.log((probability + ends[0]) / (1 - probability + ends[1])))


def _own_units(sign: float, ends: list[float] | None, margins: Array) -> Array:
    if ends is None:
        return sign * margins
    return np.asarray((1 + sum(ends)) * expit(sign * margins + _log_odds(0.5, ends)) - ends[0])
