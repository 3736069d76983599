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
from tauwise_solver.multiclass.decision import best_shifts, confusion, slope_of
from tauwise_solver.multiclass.fitted import NO_SIGNAL, most_confused
from tauwise_solver.multiclass.fixed_point import solve
from tauwise_solver.multiclass.model import (
    Limit,
    Mixture,
    contrasts,
    normal_points,
    on_eigenvalues,
    square_root,
)
from tauwise_solver.multiclass.pooling import errors_of
from tauwise_solver.multiclass.profile import estimate
from tauwise_solver.multiclass.prox import train
from tauwise_solver.multiclass.question import (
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
    limit = solve(mixture, weights, (2 if classes == 2 else 1) / question.C)

    aim, labels = question.aim, question.dataset.labels
    equal = best_shifts(limit, mixture.spreads)
    slope = slope_of(limit, mixture.spreads)
    shifts = equal + np.log(aim.stakes) / slope
    shifts -= shifts.mean()
    offsets = slope * equal + np.log(aim.priors)
    as_trained = confusion(limit, mixture.spreads, np.zeros(classes))
    shifted = confusion(limit, mixture.spreads, shifts)
    errors = errors_of(1 - np.diag(shifted), aim, None)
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
        errors=errors_of(1 - np.diag(as_trained), aim, None),
        confusion=as_trained.tolist(),
        recommended=Shifts(shifts.tolist(), errors, shifted.tolist(), pairs),
        calibration=SoftmaxCalibration(slope, (offsets - offsets.mean()).tolist()),
        logits=JointLogits([labels[k] for k in pair], logits),
        warnings=_caveats(mixture, errors),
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
    leads = (test @ rivals.T)[None]
    prox = spread * weight * rivals @ limit.prox @ rivals.T
    training = np.insert(train(leads, prox[None], leads)[0], k, 0, axis=1)
    training -= training.mean(axis=1, keepdims=True)
    covariance = covariance[np.ix_(pair, pair)]
    decimals = 2 - int(np.floor(np.log10(np.diag(covariance).min()) / 2))
    return (
        limit.means[k, pair].tolist(),
        covariance.tolist(),
        test[:, pair].round(decimals).tolist(),
        training[:, pair].round(decimals).tolist(),
    )


def _caveats(mixture: Mixture, best: MulticlassErrors) -> list[Caveat]:
    counts, found = mixture.counts, []
    if counts.min() < FEW_MINORITY_ROWS:
        message = (
            f"A class has fewer than {FEW_MINORITY_ROWS} rows, so one training set can land far "
            "from this forecast, which is an average over many."
        )
        found.append(Caveat("few_minority_rows", message))
    if not mixture.means_differ or best.balanced > 0.98 * (1 - 1 / len(counts)):
        found.append(NO_SIGNAL)
    return found
