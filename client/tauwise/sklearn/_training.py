"""The steps from labelled rows to a model with its forecast, for every kind of target."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tauwise._client import Client
from tauwise._errors import UnsupportedEstimator
from tauwise._typing import Array, Codes, Json
from tauwise._warnings import caveat
from tauwise.constants import CONSTANTS
from tauwise.data.dataset import Dataset
from tauwise.data.trends import without_trends
from tauwise.ensemble.model import Ensemble
from tauwise.held_out.record import HeldOut
from tauwise.held_out.softmax.sampling import batches_of
from tauwise.sklearn._choice import Choice, choose_for, profile_of
from tauwise.sklearn._decision import Decision, decide, forecast_of
from tauwise.sklearn._doubts import doubts_about
from tauwise.sklearn._fitting import Fitting, keywords_of
from tauwise.sklearn._held_out import held_out_by, is_fitted_already, is_frozen, model_of
from tauwise.sklearn._later_rows import for_later_rows, with_later_shares
from tauwise.sklearn._pipelines import features_seen, is_linear_head
from tauwise.sklearn._scaling import flag_columns
from tauwise.summary.summarize import summary_of

# In fewer dimensions, rows can lie in a narrow span by nature, and mixtures do little harm.
_LEAST_COLUMNS_TO_MIX = 20


@dataclass(frozen=True)
class Trained:
    model: Any
    summary: Json
    decision: Decision
    held_out_scores: Array
    """On the scale of the decision function."""
    choice: Choice | None = None
    profile: Json | None = None

    def among(self, kept: Codes, rows: int) -> "Trained":
        """Trained on these of so many rows. The others have no held-out score."""
        scores = np.full_like(
            self.held_out_scores, np.nan, shape=(rows, *self.held_out_scores.shape[1:])
        )
        scores[kept] = self.held_out_scores
        return replace(self, held_out_scores=scores)


def is_chosen(estimator: Any) -> bool:
    """Whether tauwise is to choose the model."""
    if isinstance(estimator, str) and estimator != "linear":
        message = f'The estimator is {estimator!r}. Give "linear", a classifier, or None.'
        raise UnsupportedEstimator("unsupported_estimator", "estimator", message)
    return estimator is None or isinstance(estimator, str)


def train(
    estimator: Any,
    data: Dataset,
    objective: Json,
    fitting: Fitting,
    service: Client,
    *,
    profiled: bool = False,
) -> Trained:
    """`profiled` asks for the profile of a linear model's features too."""
    if data.is_binary:  # so that a fault in the objective does not wait for a long fit
        service.recommend(summary_of(data, HeldOut(np.zeros(data.rows.count), "")), None, objective)
    data, trends = with_later_shares(data), list[int]()
    if is_chosen(estimator) or isinstance(estimator, Choice):
        data, trends = without_trends(data)
    chosen, features = choose_for(data) if is_chosen(estimator) else (estimator, None)
    choice = chosen if isinstance(chosen, Choice) else None
    if estimator is None:
        trained = _default(chosen.estimator, data, objective, fitting, service)
    else:
        estimator = choice.estimator if choice else estimator
        has_copies = features is not None and len(data.distinct.positions) < data.rows.count
        model = model_of(estimator, data.merged(features)[0] if has_copies else data, fitting)
        held_out = held_out_by(model, data, fitting, frozen=is_frozen(estimator))
        held_out = for_later_rows(model, held_out, data, fitting)
        trained = judged(model, held_out, data, objective, service)
    if trends:
        trained.decision.forecast["time"]["trend_columns"] = trends

    warnings, profile = trained.decision.forecast["warnings"], choice.profile if choice else None
    if profiled and (features is not None or is_linear_head(trained.model)):
        features = features_seen(trained.model, data.rows.X) if features is None else features
        profile = profile or profile_of(features, data)
        if profile and _has_mixtures(profile, features, data):
            warnings.append(caveat("repeated_rows"))
    weighted = data.rows.sample_weight is not None and not is_fitted_already(estimator, fitting)
    if weighted and not choice and not keywords_of(estimator, {"sample_weight": data.weights}):
        warnings.append(caveat("sample_weight_not_taken"))
    return replace(trained, choice=choice and replace(choice, profile=profile), profile=profile)


def _default(
    linear: Any, data: Dataset, objective: Json, fitting: Fitting, service: Client
) -> Trained:
    """Its forecast names the members, and has beside it what the linear one would give alone."""
    if fitting.fit_params:
        raise TypeError(f"The default model takes no `{next(iter(fitting.fit_params))}` in `fit`.")
    model = Ensemble(linear, n_jobs=fitting.n_jobs, random_state=fitting.seed)
    held_out, alone = model.fit_and_hold_out(data)
    if fitting.cv is not None:
        held_out = held_out_by(model, data, fitting, frozen=False)
    held_out = for_later_rows(model, held_out, data, fitting)
    if held_out.of_all_periods:
        alone = for_later_rows(model.linear_, alone, data, fitting)
    trained = judged(model, held_out, data, objective, service)
    recommended = forecast_of(summary_of(data, alone), objective, service)["recommended"]
    trained.decision.forecast.update(
        members=[{"name": name, "weight": weight} for name, weight in model.weights_.items()],
        linear={"errors": recommended.get("threshold", recommended)["errors"]},
    )
    return trained


def judged(
    model: Any, held_out: HeldOut, data: Dataset, objective: Json, service: Client
) -> Trained:
    summary = summary_of(data, held_out)
    decision = decide(summary, objective, service)
    method = held_out.method
    decision.forecast["method"] = method if method in ("out_of_fold", "given") else "one_fit"
    if data.periods is not None:
        periods, drift = int(data.periods.max()) + 1, held_out.of_all_periods is not None
        decision.forecast["time"] = {"periods": periods, "drift": drift, "trend_columns": []}
    elif data.rows.time is not None:
        decision.forecast["warnings"].append(caveat("time_not_used"))
    if data.is_binary:
        decision.forecast["warnings"] += doubts_about(decision, held_out, data, objective, service)
        return Trained(model, summary, decision, held_out.scores + decision.shift)
    scores = np.empty((data.rows.count, len(data.counts)), np.float32)
    for batch in batches_of(data, np.arange(data.rows.count)):
        scores[batch] = held_out.scores[batch] + decision.shift
    return Trained(model, summary, decision, scores)


def _has_mixtures(profile: Json, features: Any, data: Dataset) -> bool:
    """Exact copies are held out together, but mixtures cannot be traced to their originals."""
    of_minority = data.classes.of_row == data.minority
    patterns = data.rows.repeats.patterns if data.rows.repeats else data.copies
    repeated = 1 - len(np.unique(patterns[of_minority])) / of_minority.sum()
    mixed = profile.get("copies_minority", 0) - repeated
    if profile["d"] < _LEAST_COLUMNS_TO_MIX or mixed <= CONSTANTS.mixed_share:
        return False
    # Mixing leaves fractions in yes/no columns. Without them, the rows are alike by nature.
    return bool(flag_columns(features).mean() <= 0.5)
