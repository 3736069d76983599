"""A matrix of labels: each is a problem of two classes, on the rows where it is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from tauwise._client import Client
from tauwise._errors import DataError, RequestRefused, TauwiseError
from tauwise._typing import Array, Codes, Json
from tauwise._warnings import caveat
from tauwise.data.dataset import Dataset, Rows
from tauwise.data.groups import renumbered
from tauwise.data.label_matrix import LabelMatrix
from tauwise.data.labels import Classes
from tauwise.sklearn._decision import BEYOND_ALL_SCORES, Decision, objective_among
from tauwise.sklearn._fitting import Fitting
from tauwise.sklearn._held_out import held_out_by, is_fitted_already, is_frozen, model_of
from tauwise.sklearn._pipelines import steps_of
from tauwise.sklearn._scores import scores_of
from tauwise.sklearn._training import Trained, judged, train

_ONE_FOR_EACH = OneVsRestClassifier | MultiOutputClassifier


@dataclass(frozen=True)
class LabelModels:
    """The fitted estimator of each label. That of a label with no model is None, and scores 0."""

    estimators_: list[Any]

    def decision_function(self, X: Any) -> Array:
        """(rows, labels) Each model's decision function, or else its probability."""
        columns = [0.0 if model is None else scores_of(model, X) for model in self.estimators_]
        return np.column_stack(np.broadcast_arrays(*columns))


def train_labels(
    estimator: Any,
    rows: Rows,
    labels: LabelMatrix,
    objective: Any,
    fitting: Fitting,
    service: Client,
) -> tuple[Any, list[Trained]]:
    """The model of all the labels, and each label's part. One that cannot be handled has
    `{"problem": …}` for its summary and its forecast, and always gets its commoner value."""
    objectives, whole = _objectives(objective, labels), None
    estimators = _estimator_of_each(estimator, len(labels.names), fitting)
    if estimators is None:
        joint = _of_all_labels(rows, labels)
        whole = model_of(estimator, joint, fitting)
        held_out = held_out_by(whole, joint, fitting, frozen=is_frozen(estimator))

    def one(label: int, known: Codes, data: Dataset) -> Trained:
        asked = objective_among(objectives[label], 1, np.unique(data.y))
        if estimators is None:
            own = replace(held_out, scores=held_out.scores[known, label], fitted=None)
            found = judged(whole, own, data, asked, service)
        else:
            try:
                found = train(
                    estimators[label], data, asked, fitting.taking(rows.X, known), service
                )
            except TauwiseError:
                raise
            except ValueError as error:  # such as a search that finds too few rows for its folds
                raise DataError("not_fitted", "estimator", str(error)) from error
        return found.among(known, rows.count)

    found = labels.each(rows, one)
    if all(isinstance(each, dict) for each in found):
        problem = dict(found[0])["problem"]  # type: ignore[arg-type]
        error = RequestRefused if (problem["field"] or "").startswith("objective") else DataError
        raise error(problem["code"], problem["field"], problem["detail"])
    parts = [
        _constant(each, labels.column(label)) if isinstance(each, dict) else each
        for label, each in enumerate(found)
    ]
    return whole if estimators is None else LabelModels([part.model for part in parts]), parts


def _estimator_of_each(estimator: Any, count: int, fitting: Fitting) -> list[Any] | None:
    """None for a model that can only be fitted to all the labels at once, or has been."""
    if estimator is None or isinstance(estimator, str):
        return [estimator] * count
    before, last = steps_of(estimator)

    def after_the_others(inner: Any) -> Any:
        return make_pipeline(*before, inner) if before else inner

    if is_fitted_already(estimator, fitting):
        if not isinstance(last, _ONE_FOR_EACH):
            return None
        return [FrozenEstimator(after_the_others(each)) for each in last.estimators_]
    if isinstance(last, _ONE_FOR_EACH):
        return [after_the_others(last.estimator)] * count
    takes_one = not hasattr(last, "__sklearn_tags__") or get_tags(last).target_tags.single_output
    return [estimator] * count if takes_one else None


def _of_all_labels(rows: Rows, labels: LabelMatrix) -> Dataset:
    """Its classes serve only to spread the folds: a row's is that of its rarest label."""
    Y = (labels.cells == 1).toarray().astype(int)
    strata = renumbered(np.where(Y == 1, Y.sum(axis=0), len(Y)).min(axis=1))
    counts = np.bincount(strata)
    classes = Classes(list(range(len(counts))), counts, strata)
    return Dataset(rows, Y, classes, np.ones(len(Y)), counts, 0, counts / len(Y), False)


def _objectives(objective: Any, labels: LabelMatrix) -> list[Any]:
    """From one for all the labels, a list of them, or a mapping from some labels to theirs."""
    each = [objective] * len(labels.names)
    if isinstance(objective, Sequence) and not isinstance(objective, str):
        each = list(objective)
    elif isinstance(objective, Mapping) and not {"kind", "prevalence"} & set(objective):
        if unknown := [name for name in objective if name not in labels.names]:
            message = f"`objective` names {unknown[0]!r}, which is not a column of y."
            raise DataError("unknown_label", "objective", message)
        each = [objective.get(name) for name in labels.names]
    if len(each) != len(labels.names):
        message = f"Give one objective, or one for each of the {len(labels.names):,} labels."
        raise DataError("bad_shape", "objective", message)
    return each


def _constant(problem: Json, values: Array) -> Trained:
    """The label's commoner value, at about its share of the known rows."""
    share = (np.sum(values == 1) + 0.5) / (np.sum(values >= 0) + 1)
    shift = BEYOND_ALL_SCORES if share > 0.5 else -BEYOND_ALL_SCORES
    decision = Decision(problem, shift, 0.0, float(logit(share)))
    return Trained(None, problem, decision, np.full(len(values), np.nan))


def warnings_of(forecasts: list[Json], labels: LabelMatrix) -> list[Json]:
    """One of each code, naming the labels that it concerns."""
    found: dict[str, tuple[str, list[str]]] = {}
    for name, forecast in zip(labels.names, forecasts, strict=True):
        for each in forecast.get("warnings", [caveat("label_not_handled")]):
            found.setdefault(each["code"], (each["message"], []))[1].append(repr(name))
    return [
        {"code": code, "message": f"Label{'s' * (len(names) > 1)} {', '.join(names)}: {message}"}
        for code, (message, names) in found.items()
    ]
