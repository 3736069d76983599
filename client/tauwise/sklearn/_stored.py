"""Opens a `RebalancedClassifier` that an earlier release pickled."""

from typing import Any

import numpy as np

from tauwise.results.answers import as_answer


def migrated(state: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a pickle, as this release names them."""
    state = dict.fromkeys(("pos_label", "cv", "n_jobs", "random_state")) | state
    if "forecast_" in state:
        state = dict.fromkeys(("preparation_", "label_name_")) | state
        state["forecast_"] = as_answer(
            state["forecast_"], state.get("summary_"), state["objective"]
        )
    if (alignment := state.pop("_alignment", None)) is None:
        return state

    # Version 0.1 drew its log-odds against the scores of the exact minimiser.
    slope, offset = state["_log_odds"]
    slope = slope / alignment.scale
    state["_log_odds"] = slope, offset - slope * np.squeeze(alignment.offset)
    state["summary_"] = state["profile_"]
    # It also took the names off a frame before its estimator saw it.
    if "feature_names_in_" in state and "estimator_" in state:
        state["estimator_"].feature_names_in_ = state["feature_names_in_"]
    return state
