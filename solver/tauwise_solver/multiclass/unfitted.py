"""The answer for a model that is yet to be fitted, from the K-class equations."""

import numpy as np
from scipy import sparse

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.multiclass.answer import (
    ClassLogits,
    JointLogits,
    MulticlassErrors,
    MulticlassForecast,
    Shifts,
    SoftmaxCalibration,
)
from tauwise_solver.multiclass.decision import SEARCH_POINTS, best_shifts, confusion, slope_of
from tauwise_solver.multiclass.fitted import NO_SIGNAL, most_confused
from tauwise_solver.multiclass.fixed_point import solve
from tauwise_solver.multiclass.model import (
    Array,
    Limit,
    Mixture,
    contrasts,
    normal_points,
    on_eigenvalues,
    square_root,
)
from tauwise_solver.multiclass.overlap import Overlap, overlap_of
from tauwise_solver.multiclass.pooling import errors_of
from tauwise_solver.multiclass.profile import estimate
from tauwise_solver.multiclass.prox import Leverage, train
from tauwise_solver.multiclass.question import (
    Aim,
    GaussianClasses,
    MulticlassProfile,
    MulticlassQuestion,
)
from tauwise_solver.questions.caveats import FEW_MINORITY_ROWS

LOGIT_POINTS = 256


def forecast_unfitted(question: MulticlassQuestion) -> MulticlassForecast:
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
            penalty / np.mean(counts * weights),  # a class's stiffness is at most about its size
            lambda excess: 1 - confusion(limit, excess * spreads, equal, SEARCH_POINTS).diagonal(),
        )
        spreads = overlap.excess * spreads

    aim, labels = question.aim, question.dataset.labels
    slope = slope_of(limit, spreads)
    shifts = equal + np.log(aim.stakes) / slope
    shifts -= shifts.mean()
    offsets = slope * equal + np.log(aim.priors)

    def judged(shifts: Array) -> tuple[Array, MulticlassErrors]:
        matrix = confusion(limit, spreads, shifts)
        if overlap is None:
            return matrix, errors_of(1 - matrix.diagonal(), aim, None)
        matrix, pooled = overlap.correct(matrix, counts)
        return matrix, pooled.answer(aim)

    (as_trained, trained_errors), (shifted, errors) = judged(np.zeros(classes)), judged(shifts)
    by_size = np.argsort(-counts, kind="stable")
    pair = list(question.pair or (by_size[0], by_size[-1]))
    logits = [
        ClassLogits(labels[k], *_logits(limit, k, pair, mixture.spreads[k], weights[k]))
        for k in pair
    ]
    pairs = most_confused(sparse.coo_array(shifted), labels)
    return MulticlassForecast(
        labels=list(labels),
        counts=counts.tolist(),
        errors=trained_errors,
        confusion=as_trained.tolist(),
        recommended=Shifts(shifts.tolist(), errors, shifted.tolist(), pairs),
        calibration=SoftmaxCalibration(slope, (offsets - offsets.mean()).tolist()),
        logits=JointLogits([labels[k] for k in pair], logits),
        warnings=_caveats(mixture, errors, aim, overlap),
    )


def mixture_of(dataset: GaussianClasses | MulticlassProfile) -> Mixture:
    if isinstance(dataset, MulticlassProfile):
        return estimate(dataset)
    classes = len(dataset.counts)
    centring = np.eye(classes) - 1 / classes
    gram = on_eigenvalues(lambda values: values.clip(0), centring @ dataset.gram @ centring)
    return Mixture(dataset.counts, np.ones(classes), np.ones(1), np.array([dataset.d]), gram[None])


def _logits(
    limit: Limit, k: int, pair: list[int], spread: float, weight: float
) -> tuple[list[float], list[list[float]], list[list[float]], list[list[float]]]:
    """For class k: the mean and covariance of the pair's logits, and test and training points."""
    classes = len(limit.means)
    covariance, rivals = spread * limit.covariance, contrasts(classes)[k]
    test = limit.means[k] + normal_points(LOGIT_POINTS, classes) @ square_root(covariance)
    leads = (rivals @ test.T)[:, None]
    prox = Leverage.nearest((spread * weight * rivals @ limit.prox @ rivals.T)[None])
    training = np.insert(train(leads, prox, leads)[:, 0].T, k, 0, axis=1)
    training -= training.mean(axis=1, keepdims=True)
    covariance = covariance[np.ix_(pair, pair)]
    decimals = 2 - int(np.floor(np.log10(np.diag(covariance).min()) / 2))
    return (
        limit.means[k, pair].tolist(),
        covariance.tolist(),
        test[:, pair].round(decimals).tolist(),
        training[:, pair].round(decimals).tolist(),
    )


def _caveats(
    mixture: Mixture, best: MulticlassErrors, aim: Aim, overlap: Overlap | None
) -> list[Caveat]:
    counts, found = mixture.counts, []
    if counts.min() < FEW_MINORITY_ROWS:
        message = (
            f"A class has fewer than {FEW_MINORITY_ROWS} rows, so one training set can land far "
            "from this forecast, which is an average over many."
        )
        found.append(Caveat("few_minority_rows", message))
    if overlap and overlap.measured is None:
        message = (
            "This profile does not say how far real classes overlap, so the errors may be several "
            "times those forecast. Summarise the data again, or fit the model and give it too."
        )
        found.append(Caveat("overlap_unmeasured", message))
    guessing = aim.costs is None and best.balanced > 0.98 * (1 - 1 / len(counts))
    if guessing or not mixture.means_differ:
        found.append(NO_SIGNAL)
    return found
