"""From a K-class question to its answer."""

import numpy as np

from tauwise_solver.answers.recommendation import Caveat
from tauwise_solver.multiclass.answer import (
    ClassLogits,
    JointLogits,
    MulticlassErrors,
    MulticlassForecast,
    Shifts,
)
from tauwise_solver.multiclass.decision import best_shifts, confusion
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
from tauwise_solver.multiclass.prox import train
from tauwise_solver.multiclass.question import (
    GaussianClasses,
    MulticlassProfile,
    MulticlassQuestion,
)
from tauwise_solver.questions.caveats import FEW_MINORITY_ROWS

LOGIT_POINTS = 256


def forecast_multiclass(question: MulticlassQuestion) -> MulticlassForecast:
    mixture = mixture_of(question.dataset)
    counts, classes = mixture.counts, len(mixture.counts)
    if question.class_weight == "balanced":
        weights = counts.mean() / counts
    else:
        weights = np.array(question.class_weight or np.ones(classes), dtype=float)
    # For two classes scikit-learn penalises the difference of the two weight vectors.
    limit = solve(mixture, weights, (2 if classes == 2 else 1) / question.C)

    shifts = best_shifts(limit, mixture.spreads)
    as_trained = confusion(limit, mixture.spreads, np.zeros(classes))
    shifted = confusion(limit, mixture.spreads, shifts)
    recommended = Shifts(shifts.tolist(), _errors(shifted, counts), shifted.tolist())
    labels = list(question.dataset.labels)
    by_size = np.argsort(-counts, kind="stable")
    pair = list(question.pair or (by_size[0], by_size[-1]))
    logits = [
        ClassLogits(labels[k], *_logits(limit, k, pair, mixture.spreads[k], weights[k]))
        for k in pair
    ]
    return MulticlassForecast(
        labels=labels,
        errors=_errors(as_trained, counts),
        confusion=as_trained.tolist(),
        recommended=recommended,
        logits=JointLogits([labels[k] for k in pair], logits),
        warnings=_caveats(mixture, recommended.errors),
    )


def mixture_of(dataset: GaussianClasses | MulticlassProfile) -> Mixture:
    if isinstance(dataset, MulticlassProfile):
        # SciPy's optimisers are slow to import, and a starting server should not wait for them.
        from tauwise_solver.multiclass.profile import estimate

        return estimate(dataset)
    classes = len(dataset.counts)
    centring = np.eye(classes) - 1 / classes
    gram = on_eigenvalues(lambda values: values.clip(0), centring @ dataset.gram @ centring)
    counts = np.array(dataset.counts, dtype=float)
    return Mixture(counts, np.ones(classes), np.ones(1), np.array([dataset.d]), gram[None])


def _errors(matrix: Array, counts: Array) -> MulticlassErrors:
    errors = 1 - np.diag(matrix)
    overall = np.average(errors, weights=counts)
    return MulticlassErrors(errors.tolist(), float(errors.mean()), float(overall))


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
        message = (
            "The features may say nothing about the labels: the model cannot be told from "
            "guessing, and no shift changes that."
        )
        found.append(Caveat("no_signal", message))
    return found
