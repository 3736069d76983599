"""Fit the estimator's constants, and judge each on datasets that were left out of its fitting.

    python -m benchmarks.constants FOLDER [--keep FILE] [--draws 20] ...

Each constant is tried at half and twice its value and, where it can be, switched off. For each
dataset in turn, the value that is best on the other datasets is applied to it. A constant earns
its place if that beats switching it off. The last table gives the figures of `benchmarks.accuracy`
with every constant chosen so. The `reserved` datasets never take part in a choice.

The loss adds proper scores, in points: the test balanced error, the forecast's gap, the intervals'
Winkler scores, and each bound's pinball loss. No width or caution can game them.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from benchmarks.accuracy import figures_of, report
from benchmarks.trials import BOUNDS, SUMMARIES, Trial, trials_of
from tauwise_solver.estimation.constants import CONSTANTS, Constants
from tauwise_solver.study import Objective

MODEL, PROFILE = ("model",), ("profile",)
# For each constant, the summaries that it bears on and the value that switches it off.
FITTED: dict[str, tuple[tuple[str, ...], float | None]] = {
    "usual_distance": (SUMMARIES, None),
    "log_distance_variance": (SUMMARIES, 100),
    "scale_smoothness": (SUMMARIES, 0),
    "bandwidth": (SUMMARIES, None),
    "gaussian_misfit": (SUMMARIES, 1e9),
    "kernel_misfit": (SUMMARIES, 1e9),
    "tail_rows": (SUMMARIES, 1e9),
    "tail_counts": (SUMMARIES, 0),
    "counted_share": (SUMMARIES, 1),
    "recount_rows": (SUMMARIES, 1e12),
    "recount_factor": (SUMMARIES, None),
    "rival_luck": (SUMMARIES, None),
    "spread_prior_rows": (SUMMARIES, 0),
    "overfit_optimism": (MODEL, 0),
    "theory_df": (PROFILE, 1e9),
    "overfit_freedom": (PROFILE, 0),
    "theory_freedom": (PROFILE, 1e-9),
    "shift_by_tails": (PROFILE, 0),
    "shift_by_gap": (PROFILE, 0),
    "shift_by_dissent": (PROFILE, 0),
    "variance_prior_rows": (PROFILE, 0),
    "skewness_kept": (PROFILE, 1),
    "most_skewness": (PROFILE, 0),
    "farthest_skewed": (PROFILE, 1e9),
}
# A distance is a scale, and does not bear doubling.
_FACTORS = {"usual_distance": 1.25}
# Weights that make the parts of the loss about equally sensitive.
_ERROR_WEIGHT, _INTERVAL_WEIGHT, _BOUND_WEIGHT = 3.0, 0.05, 0.1


def changed(values: Mapping[str, float]) -> Constants:
    inner = {name: float(x) for name, x in values.items() if hasattr(CONSTANTS.smoothing, name)}
    outer = {name: float(x) for name, x in values.items() if name not in inner}
    return CONSTANTS._replace(smoothing=CONSTANTS.smoothing._replace(**inner), **outer)  # type: ignore[arg-type]


def loss_of(trial: Trial, summary: str, constants: Constants) -> float:
    evidence = trial.evidence(summary, constants)
    if evidence is None:
        return 0.0
    ours = trial.threshold(evidence, Objective(), constants)
    figures = trial.figures((ours.errors.minority, ours.errors.majority), trial.outcome(ours))
    loss = _ERROR_WEIGHT * figures["regret"] + figures["gap"]
    for name, (value, bounds) in trial.intervals(ours).items():
        low, high = bounds or (-np.inf, np.inf)
        if name == "threshold":  # as a rank, since the scores' units differ
            low, value, high = (np.subtract(*trial.test.errors(x)) / 2 for x in (low, value, high))
        loss += 100 * _INTERVAL_WEIGHT * (high - low + 20 * max(low - value, value - high, 0))
    for side, bound in enumerate((BOUNDS["recall"], BOUNDS["false positives"])):
        allowed = bound.limit if side else 1 - bound.limit
        excess = trial.outcome(trial.threshold(evidence, bound, constants))[side] / allowed - 1
        loss += 100 * _BOUND_WEIGHT * min(excess * (bound.confidence - (excess < 0)), 1)
    return loss


def losses_of(trials: list[Trial], summary: str, constants: Constants) -> pd.Series:
    """The mean for each dataset."""
    losses = pd.Series([loss_of(trial, summary, constants) for trial in trials])
    return losses.groupby([trial.dataset for trial in trials]).mean()


def main() -> None:
    trials = trials_of(__doc__, minority=[15, 40])
    fitting = [trial for trial in trials if trial.family != "reserved"]
    present = {summary: losses_of(fitting, summary, CONSTANTS) for summary in SUMMARIES}
    # A table is one dataset, whether it is scaled or not.
    source = present["model"].index.str.removesuffix("_scaled").str.removesuffix("_flagged")
    chosen: dict[str, dict[str, float]] = {trial.dataset: {} for trial in trials}
    print(f"{'':22}{'present':>9}{'best':>9}{'gains':>9}{'earns':>9}{'±':>7}")
    for name, (summaries, off) in FITTED.items():
        value = getattr(
            CONSTANTS.smoothing if hasattr(CONSTANTS.smoothing, name) else CONSTANTS, name
        )
        factor = _FACTORS.get(name, 2)
        table = pd.DataFrame({value: sum(present[summary] for summary in summaries)})
        for other in {value / factor, value * factor, value if off is None else off} - {value}:
            table[other] = sum(losses_of(fitting, s, changed({name: other})) for s in summaries)
        for dataset, left_out in zip(table.index, source, strict=True):
            chosen[dataset][name] = table[source != left_out].mean().idxmin()
        judged = pd.Series({key: table.loc[key, chosen[key][name]] for key in table.index})
        earned = table[off] - judged if off is not None else judged * np.nan
        best = table.mean().idxmin()
        gains = (table[value] - table[best]).mean()
        print(
            f"{name:22}{value:9.3g}{best:9.3g}{gains:9.3f}{earned.mean():9.3f}{earned.sem():7.3f}",
            flush=True,
        )
    constants = {dataset: changed(values) for dataset, values in chosen.items()}
    for summary in SUMMARIES:
        print(f"\nFrom a {summary}, with each dataset left out of the fitting")
        report(trials, [figures_of(trial, summary, constants[trial.dataset]) for trial in trials])


if __name__ == "__main__":
    main()
