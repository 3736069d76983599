"""A matrix of labels: a model and a threshold for each, from one batch of requests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import _safe_indexing, check_array, indexable

from tauwise._client import Client
from tauwise._errors import DataError, RequestRefused
from tauwise._typing import Array, Json
from tauwise.data.features import features_of
from tauwise.data.groups import codes_of, joined
from tauwise.data.label_matrix import LabelMatrix, label_matrix_of
from tauwise.data.labels import Classes
from tauwise.sklearn._binary import BEYOND_ALL_SCORES, Cut, cut_of, summary_of
from tauwise.sklearn._estimators import linear_estimator
from tauwise.sklearn._multiclass import usual_C
from tauwise.sklearn._scaling import columns_to_scale, scaler_of
from tauwise.sklearn._scores import scores_of, steps_of
from tauwise.sklearn._training import Training, one_fit_suffices
from tauwise.summary.multilabel import (
    each_label,
    summarize_label_models,
    summarize_label_scores,
    summarize_labels,
)

# Summaries of some ten kilobytes each must fit in the 8 MiB of a batch.
_REQUESTS_IN_A_BATCH = 700
# The candidates for a label's C, as multiples of the usual one.
_MULTIPLES_OF_C = (0.01, 0.03, 0.1, 0.3, 1.0, 10.0)


@dataclass(frozen=True)
class LabelModels:
    """The fitted estimator of each label. That of a label with no model is None, and scores 0."""

    estimators_: list[Any]

    def decision_function(self, X: Any) -> Array:
        """(rows, labels) Each model's decision function, or else its probability."""
        columns = [0.0 if model is None else scores_of(model, X) for model in self.estimators_]
        return np.column_stack(np.broadcast_arrays(*columns))

    def line(self, line_of: Callable[[Any], tuple[Array, Array]]) -> tuple[Array, Array]:
        """The coefficients and intercepts of all the labels, given those of any one model."""
        lines = [None if model is None else line_of(model) for model in self.estimators_]
        blank = 0 * next(line for line in lines if line)[0], np.zeros(1)
        coefficients, intercepts = zip(*(line or blank for line in lines), strict=True)
        return np.vstack(coefficients), np.concatenate(intercepts)


@dataclass(frozen=True)
class MultilabelFit:
    """A label is 1 where its score s exceeds its threshold, and has log-odds slope·s + offset."""

    estimator: Any
    summaries: list[Json]
    forecasts: list[Json]
    """A label that could not be handled has `{"problem": …}`, and always gets its usual value."""
    thresholds: Array
    slopes: Array
    offsets: Array
    warnings: list[Json]
    """One of each code, naming the labels that it concerns."""


def fit_multilabel(training: Training) -> MultilabelFit:
    labels = label_matrix_of(training.y, _rows_in(training.X))
    objectives = _objectives(training.objective, labels)
    if isinstance(training.estimator, FrozenEstimator):
        estimator, summaries = _frozen(training, labels)
    elif training.estimator is None:
        estimator, summaries = _chosen(training, labels)
    else:
        estimator, summaries = _fitted(training, labels)

    requests = [
        None if "problem" in summary else {"dataset": summary, "objective": objective}
        for summary, objective in zip(summaries, objectives, strict=True)
    ]
    forecasts, cuts = [], []
    for label, answer in enumerate(_answers(training.service, requests)):
        if answer is None or "problem" in answer:
            problem = (answer or summaries[label])["problem"]
            forecasts.append(labels.problem(label, **problem) if answer else summaries[label])
            cuts.append(_constant(labels.column(label)))
        else:
            by_folds = summaries[label]["method"] == "out_of_fold"
            forecasts.append(answer | {"method": "out_of_fold" if by_folds else "one_fit"})
            cuts.append(cut_of(answer, _calibration(answer), summaries[label]))
    if all("problem" in forecast for forecast in forecasts):
        problem = forecasts[0]["problem"]
        error = RequestRefused if any(requests) else DataError
        raise error(problem["code"], problem["field"], problem["detail"])
    thresholds, slopes, offsets = np.array([[c.threshold, c.slope, c.offset] for c in cuts]).T
    warnings = _warnings(forecasts, labels)
    return MultilabelFit(estimator, summaries, forecasts, thresholds, slopes, offsets, warnings)


def _rows_in(X: Any) -> int:
    return int(X.shape[0] if hasattr(X, "shape") else len(X))


def _objectives(objective: Any, labels: LabelMatrix) -> list[Json]:
    """From one for all the labels, a list of them, or a mapping from some labels to theirs."""
    each = [objective] * len(labels.names)
    if isinstance(objective, Sequence):
        each = list(objective)
    elif objective and all(isinstance(value, Mapping) for value in objective.values()):
        if unknown := [name for name in objective if name not in labels.names]:
            message = f"`objective` names {unknown[0]!r}, which is not a column of y."
            raise DataError("unknown_label", "objective", message)
        each = [objective.get(name) for name in labels.names]
    if len(each) != len(labels.names):
        message = f"Give one objective, or one for each of the {len(labels.names):,} labels."
        raise DataError("bad_shape", "objective", message)
    return [{"positive": 1, **(given or {})} for given in each]


def _fitted(
    training: Training, labels: LabelMatrix, estimators: list[Any] | None = None
) -> tuple[LabelModels, list[Json]]:
    """Fit a copy of the estimator, or of each of these, to the rows where its label is known."""
    given, (X,) = training.estimator, indexable(training.X)
    if isinstance(given, OneVsRestClassifier | MultiOutputClassifier):
        given = given.estimator
    models: list[Any] = [None] * len(labels.names)

    def rows_of(label: int, known: Array, of_row: Array) -> Training:
        weights, groups = training.sample_weight, training.groups
        return replace(
            training,
            estimator=estimators[label] if estimators else given,
            X=X if len(known) == labels.cells.shape[0] else _safe_indexing(X, known),
            y=of_row,
            sample_weight=None if weights is None else weights[known],
            groups=None if groups is None else codes_of(groups[known], len(known)),
        )

    def fit(label: int, known: Array, classes: Classes) -> Json:
        rows = rows_of(label, known, classes.of_row)
        try:
            models[label] = model = rows.fit()
        except ValueError as error:  # such as a search that finds too few rows for its folds
            raise DataError("not_fitted", "estimator", str(error)) from error
        shared = one_fit_suffices(model) and not steps_of(model)[0]
        return {} if shared else summary_of(rows, model)

    summaries = each_label(labels, fit)
    if {} in summaries:
        last_steps = [None if model is None else steps_of(model)[1] for model in models]
        shared = _from_one_fit(training, X, labels, last_steps)
        summaries = [own or other for own, other in zip(summaries, shared, strict=True)]
    return LabelModels(models), summaries


def _frozen(training: Training, labels: LabelMatrix) -> tuple[Any, list[Json]]:
    model = training.fit()
    before, last = steps_of(model)
    one_for_each = isinstance(last, OneVsRestClassifier | MultiOutputClassifier)
    inner = last.estimators_ if one_for_each else [last]
    linear = [each for each in inner if hasattr(each, "coef_")]
    if not (linear and one_fit_suffices(make_pipeline(*before, linear[0]))):
        return model, _by_folds(training, labels, model)
    X = training.X
    for step in before:
        X = step.transform(X)
    if one_for_each:
        each = [each if hasattr(each, "coef_") else None for each in inner]
        model = LabelModels(
            [one and make_pipeline(*before, one) for one in each] if before else each
        )
    return model, _from_one_fit(training, X, labels, last)


def _by_folds(training: Training, labels: LabelMatrix, model: Any) -> list[Json]:
    """From copies of a model that is fitted to all the labels at once."""
    cells = np.column_stack([labels.column(label) for label in range(len(labels.names))])
    training = replace(training, y=(cells == 1).astype(int))
    units = joined(training.groups, training.copies())
    return summarize_label_scores(
        training.out_of_fold(model, units),
        labels,
        groups=units,
        sample_weight=training.sample_weight,
        method="out_of_fold",
    )


def _chosen(training: Training, labels: LabelMatrix) -> tuple[LabelModels, list[Json]]:
    """Logistic regressions with balanced weights, each at the C that its profile favours."""
    X = check_array(training.X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name="X")
    columns = columns_to_scale(X, forced=False)
    scaler = scaler_of(X, columns).fit(X) if len(columns) else None
    X = scaler.transform(X) if scaler else X
    usual = usual_C(X, training.sample_weight)
    candidates = [float(f"{usual * multiple:.2g}") for multiple in _MULTIPLES_OF_C]
    requests = [
        None
        if "problem" in profile
        else {
            "dataset": profile,
            "learner": {"kind": "logistic", "C": C, "class_weight": "balanced"},
        }
        for profile in summarize_labels(features_of(X), labels)
        for C in candidates
    ]
    answers = _answers(training.service, requests)
    auc = np.reshape([(answer or {}).get("auc", 0.0) for answer in answers], (-1, len(candidates)))
    # A rare label's forecast is noisy, so what suits the other labels counts as much as its own.
    best = (auc + auc.mean(axis=0)).argmax(axis=1)
    chosen = [candidates[place] if auc.any() else usual for place in best]
    estimators = [linear_estimator("logistic", C, "balanced") for C in chosen]
    fitted, summaries = _fitted(replace(training, X=X), labels, estimators)
    if scaler:
        fitted = LabelModels(
            [model and make_pipeline(scaler, model) for model in fitted.estimators_]
        )
    return fitted, summaries


def _from_one_fit(training: Training, X: Any, labels: LabelMatrix, model: Any) -> list[Json]:
    return summarize_label_models(
        features_of(X), labels, model, groups=training.groups, sample_weight=training.sample_weight
    )


def _answers(service: Client, requests: list[Json | None]) -> list[Json | None]:
    """None for None."""
    asked = [request for request in requests if request]
    starts = range(0, len(asked), _REQUESTS_IN_A_BATCH)
    batches = (service.recommend_batch(asked[at : at + _REQUESTS_IN_A_BATCH]) for at in starts)
    answers = (answer for batch in batches for answer in batch)
    return [request and next(answers) for request in requests]


def _calibration(answer: Json) -> Json:
    """As /v1/calibration would give it for bell-shaped scores, at no further request."""
    minority, majority = answer["scores"]["minority"], answer["scores"]["majority"]
    variance = (minority["std"] ** 2 + majority["std"] ** 2) / 2
    slope = (minority["mean"] - majority["mean"]) / max(variance, 1e-12)
    objective = answer["objective"]
    share = objective["prevalence"]
    prevalence = share if objective["positive"] == "minority" else 1 - share
    offset = logit(prevalence) - slope * (minority["mean"] + majority["mean"]) / 2
    return {"recalibration": {"slope": slope, "offset": offset}, "prevalence": prevalence}


def _constant(values: Array) -> Cut:
    """The label's commoner value, at about its share of the known rows."""
    share = (np.sum(values == 1) + 0.5) / (np.sum(values >= 0) + 1)
    return Cut(-BEYOND_ALL_SCORES if share > 0.5 else BEYOND_ALL_SCORES, 0.0, float(logit(share)))


def _warnings(forecasts: list[Json], labels: LabelMatrix) -> list[Json]:
    found: dict[str, tuple[str, list[str]]] = {}
    for name, forecast in zip(labels.names, forecasts, strict=True):
        caveats = forecast.get("warnings", [])
        if "problem" in forecast:
            message = "No threshold was found, so the commoner value is always predicted."
            caveats = [{"code": "label_not_handled", "message": f"{message} See `forecast_`."}]
        for caveat in caveats:
            found.setdefault(caveat["code"], (caveat["message"], []))[1].append(repr(name))
    return [
        {"code": code, "message": f"Label{'s' * (len(names) > 1)} {', '.join(names)}: {message}"}
        for code, (message, names) in found.items()
    ]
