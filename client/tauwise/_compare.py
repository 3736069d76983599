"""Comparing estimators that were fitted to the same rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tauwise._errors import DataError, UnsupportedEstimator
from tauwise.results.answers import Answer


def compare(models: Mapping[str, Any], objective: Any = None) -> Answer:
    """Which model is the best, whether the others are really worse, and what the best will give.

    It pairs the models' held-out scores, and fits nothing. The threshold in the answer is on the
    scale of the best one's `decision_function`.

    Args:
        models: by name, `RebalancedClassifier`s that were fitted to the same rows in the same
            order. Their columns may differ.
        objective: what to compare them by. By default it is their own, which they must share.
    """
    if len(models) < 2:
        raise DataError("bad_shape", "models", "Give at least two models to compare.")
    for name, model in models.items():
        if not hasattr(model, "_held_out") or model._has_many_labels:
            message = (
                f"{name!r} is not a RebalancedClassifier that this version has fitted to one "
                "column of labels. `Client.compare` takes the held-out scores of any models."
            )
            raise UnsupportedEstimator("unsupported_estimator", "models", message)
    (first_name, first), *others = models.items()
    rows, aim = first._held_out, first._resolved_objective(objective)
    for name, model in others:
        for field in ("labels", "weights", "groups", "time"):
            if not np.array_equal(getattr(rows, field), getattr(model._held_out, field)):
                message = f"{first_name!r} and {name!r} were fitted with different {field}."
                raise DataError("bad_shape", "models", f"{message} Fit all to the same rows.")
        if objective is None and model._resolved_objective() != aim:
            message = f"{first_name!r} and {name!r} have different objectives. Give `objective`."
            raise DataError("contradictory_fields", "objective", message)

    scores = {str(name): model._held_out.scores for name, model in models.items()}
    unknown = [np.isnan(each).reshape(len(each), -1).any(axis=1) for each in scores.values()]
    kept = ~np.any(unknown, axis=0) & (rows.labels >= 0)
    present = np.unique(rows.labels[kept])
    # Which rows are copies depends on the columns, so the model with the fewest sets is followed.
    sets = [each for model in models.values() if (each := model._held_out.together) is not None]
    with first._nearest_service() as service:
        answer: Answer = service.compare(
            {name: s[kept] if s.ndim == 1 else s[kept][:, present] for name, s in scores.items()},
            first.classes_[rows.labels[kept]],
            groups=min(sets, key=np.max)[kept] if sets else None,
            weights=None if rows.weights is None else rows.weights[kept],
            objective=aim,
            cross_validated=any(model.forecast_["method"] != "given" for model in models.values()),
        )
    return answer
