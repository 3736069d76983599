"""The answer for a model that is yet to be fitted, from the K-class equations."""

import numpy as np
import scipy

from tauwise_solver import constants
from tauwise_solver.caveats import caveats
from tauwise_solver.kernel.problem import Array
from tauwise_solver.multiclass import answer, model
from tauwise_solver.multiclass.decision import SEARCH_POINTS, best_shifts, confusion, slope_of
from tauwise_solver.multiclass.fitted import most_confused
from tauwise_solver.multiclass.fixed_point import solve
from tauwise_solver.multiclass.model import GaussianClasses, MulticlassQuestion
from tauwise_solver.multiclass.pooling import errors_of
from tauwise_solver.multiclass.profile import estimate, overlap_of
from tauwise_solver.multiclass.prox import Leverage, train
from tauwise_solver.requests.base import Label
from tauwise_solver.summaries.multiclass import MulticlassProfile

LOGIT_POINTS = 256


def forecast_unfitted(question: MulticlassQuestion) -> answer.MulticlassForecast:
    mixture = mixture_of(question.dataset)
    counts, classes = mixture.counts, len(mixture.counts)
    if question.class_weight == "balanced":
        weights = counts.mean() / counts
    else:
        weights = np.array(question.class_weight or np.ones(classes), dtype=float)
    # For two classes scikit-learn penalises the difference of the two weight vectors.
    penalty = (2 if classes == 2 else 1) / question.C
    limit = solve(mixture, weights, penalty)
    equal = best_shifts(limit, mixture.spreads)
    overlap, spreads = None, mixture.spreads
    if isinstance(question.dataset, MulticlassProfile):
        overlap = overlap_of(
            question.dataset,
            mixture,
            penalty / np.mean(counts * weights),  # a class's curvature is at most about its size
            lambda excess: 1 - confusion(limit, excess * spreads, equal, SEARCH_POINTS).diagonal(),
        )
        spreads = overlap.excess * spreads

    objective, labels = question.objective, question.dataset.labels
    slope = slope_of(limit, spreads)
    shifts = equal + np.log(objective.weights) / slope
    shifts -= shifts.mean()
    offsets = slope * equal + np.log(objective.priors)

    def judged(shifts: Array) -> tuple[Array, answer.MulticlassErrors]:
        matrix = confusion(limit, spreads, shifts)
        if overlap is None:
            return matrix, errors_of(1 - matrix.diagonal(), objective, None)
        matrix, pooled = overlap.correct(matrix, counts)
        return matrix, pooled.answer(objective)

    (as_trained, trained_errors), (shifted, errors) = judged(np.zeros(classes)), judged(shifts)
    by_size = np.argsort(-counts, kind="stable")
    pair = list(question.pair or (by_size[0], by_size[-1]))
    logits = [_logits(limit, labels[k], k, pair, mixture.spreads[k], weights[k]) for k in pair]
    pairs = most_confused(scipy.sparse.coo_array(shifted), labels)
    guessing = errors.balanced > constants.CHANCE_ERROR * (1 - 1 / classes)
    return answer.MulticlassForecast(
        labels=labels,
        counts=counts.tolist(),
        errors=trained_errors,
        confusion=as_trained.tolist(),
        recommended=answer.Shifts(shifts.tolist(), errors, shifted.tolist(), pairs),
        calibration=answer.SoftmaxCalibration(slope, (offsets - offsets.mean()).tolist()),
        logits=answer.JointLogits([labels[k] for k in pair], logits),
        warnings=caveats(
            few_minority_rows=counts.min() < constants.FEW_ROWS,
            overlap_unmeasured=overlap and overlap.measured is None,
            no_signal=not mixture.means_differ or (objective.costs is None and guessing),
        ),
    )


def mixture_of(dataset: GaussianClasses | MulticlassProfile) -> model.Mixture:
    if isinstance(dataset, MulticlassProfile):
        return estimate(dataset)
    classes = len(dataset.counts)
    centring = np.eye(classes) - 1 / classes
    gram = model.on_eigenvalues(lambda values: values.clip(0), centring @ dataset.gram @ centring)
    return model.Mixture(
        dataset.counts, np.ones(classes), np.ones(1), np.array([dataset.d]), gram[None]
    )


def _logits(
    limit: model.Limit, label: Label, k: int, pair: list[int], spread: float, weight: float
) -> answer.PairLogits:
    """For class k: the mean and covariance of the pair's logits, and test and training points."""
    classes = len(limit.means)
    covariance, differences = spread * limit.covariance, model.contrasts(classes)[k]
    noise = model.normal_points(LOGIT_POINTS, classes) @ model.square_root(covariance)
    test = limit.means[k] + noise
    relative = (differences @ test.T)[:, None]
    prox = Leverage.nearest((spread * weight * differences @ limit.prox @ differences.T)[None])
    training = np.insert(train(relative, prox, relative)[:, 0].T, k, 0, axis=1)
    training -= training.mean(axis=1, keepdims=True)
    covariance = covariance[np.ix_(pair, pair)]
    decimals = 2 - int(np.floor(np.log10(np.diag(covariance).min()) / 2))
    return answer.PairLogits(
        label,
        limit.means[k, pair].tolist(),
        covariance.tolist(),
        test[:, pair].round(decimals).tolist(),
        training[:, pair].round(decimals).tolist(),
    )
