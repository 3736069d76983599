"""Fit the estimator's constants, and judge each on datasets that were left out of its fitting.

    python -m benchmarks.constants FOLDER [--keep FILE] [--draws 20] ...

Each constant is tried at half and twice its value and, where it can be, switched off. For each
dataset in turn, the value that is best on the other datasets is applied to it. A constant earns
its place if that beats switching it off. The last column is what switching it off costs on the
`reserved` datasets, which never take part in a choice. The compiled code holds the constants, so
each value is tried in a new process, and leaves its machine code in numba's cache.

The loss adds proper scores, in points: the test balanced error, the forecast's gap, the intervals'
Winkler scores, and each bound's pinball loss. No width or caution can game them.
"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from benchmarks.accuracy import side_and_allowance
from benchmarks.trials import BOUNDS, CONFIDENCE, SUMMARIES, Trial, trials_of
from tauwise_solver import constants
from tauwise_solver.warmup import warm_up

MODEL, PROFILE = ("model",), ("profile",)
# For each constant, the summaries that it bears on and the value that switches it off.
FITTED: dict[str, tuple[tuple[str, ...], float | None]] = {
    "USUAL_DISTANCE": (SUMMARIES, None),
    "LOG_DISTANCE_VARIANCE": (SUMMARIES, 100),
    "BOUND_PRIOR_ROWS": (SUMMARIES, 0),
    "SCALE_SMOOTHNESS": (SUMMARIES, 0),
    "BANDWIDTH": (SUMMARIES, None),
    "GAUSSIAN_MISFIT": (SUMMARIES, 1e9),
    "KERNEL_MISFIT": (SUMMARIES, 1e9),
    "COUNTED_SHARE": (SUMMARIES, 1),
    "TEST_ROWS": (SUMMARIES, 1e12),
    "TEST_ROWS_FACTOR": (SUMMARIES, None),
    "THRESHOLD_TIE": (SUMMARIES, None),
    "SPREAD_PRIOR_ROWS": (SUMMARIES, 0),
    "OVERFIT_OPTIMISM": (MODEL, 0),
    "THEORY_DF": (PROFILE, 1e9),
    "OVERFIT_FREEDOM": (PROFILE, 0),
    "THEORY_FREEDOM": (PROFILE, 1e-9),
    "SHIFT_BY_TAILS": (PROFILE, 0),
    "SHIFT_BY_GAP": (PROFILE, 0),
    "VARIANCE_PRIOR_ROWS": (PROFILE, 0),
    "SKEWNESS_KEPT": (PROFILE, 1),
    "MOST_SKEWNESS": (PROFILE, 0),
}
# A distance is a scale, and does not bear doubling.
_FACTORS = {"USUAL_DISTANCE": 1.25}
# Weights that make the parts of the loss about equally sensitive.
_ERROR_WEIGHT, _INTERVAL_WEIGHT, _BOUND_WEIGHT = 3.0, 0.05, 0.1


def loss_of(trial: Trial, summary: str) -> float:
    if (ours := trial.threshold(summary)) is None:
        return 0.0
    figures = trial.figures((ours.errors.minority, ours.errors.majority), trial.outcome(ours))
    loss, intervals = _ERROR_WEIGHT * figures["regret"] + figures["gap"], trial.intervals(ours)
    for name in ("minority", "majority", "balanced", "threshold"):
        value, bounds = intervals[name]
        low, high = bounds or (-np.inf, np.inf)
        if name == "threshold":  # as a rank, since the scores' units differ
            low, value, high = (np.subtract(*trial.test.errors(x)) / 2 for x in (low, value, high))
        loss += 100 * _INTERVAL_WEIGHT * (high - low + 20 * max(low - value, value - high, 0))
    for bound in (BOUNDS["recall"], BOUNDS["false positives"]):
        side, allowed = side_and_allowance(bound)
        excess = trial.outcome(trial.threshold(summary, bound) or ours)[side] / allowed - 1
        loss += 100 * _BOUND_WEIGHT * min(excess * (CONFIDENCE - (excess < 0)), 1)
    return loss


def losses_with(name: str, value: float, trials: list[Trial]) -> pd.Series:
    """The mean for each dataset. It changes the constant for good, so needs its own process."""
    setattr(constants, name, float(value))
    warm_up()
    losses = pd.Series([sum(loss_of(trial, each) for each in FITTED[name][0]) for trial in trials])
    return losses.groupby([trial.dataset for trial in trials]).mean()


def main() -> None:
    trials = trials_of(__doc__, minority=[15, 40])
    reserved = list({trial.dataset for trial in trials if trial.family == "reserved"})
    print(f"{'':22}{'present':>9}{'best':>9}{'gains':>9}{'earns':>9}{'±':>7}{'reserved':>10}")
    for name, (_, off) in FITTED.items():
        value, factor = getattr(constants, name), _FACTORS.get(name, 2)
        tried = {value, value / factor, value * factor, value if off is None else off}
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            runs = {other: pool.submit(losses_with, name, other, trials) for other in tried}
        every = pd.DataFrame({other: run.result() for other, run in runs.items()})
        table = every.drop(index=reserved)
        # A table is one dataset, whether it is scaled or not.
        source = table.index.str.removesuffix("_scaled").str.removesuffix("_flagged")
        chosen = [table[source != left_out].mean().idxmin() for left_out in source]
        judged = [table.loc[key] for key in zip(table.index, chosen, strict=True)]
        without = every[value] * np.nan if off is None else every[off]
        earned, best = without[table.index] - judged, table.mean().idxmin()
        gains, cost = (table[value] - table[best]).mean(), (without - every[value])[reserved].mean()
        figures = f"{gains:9.3f}{earned.mean():9.3f}{earned.sem():7.3f}{cost:10.3f}"
        print(f"{name:22}{value:9.3g}{best:9.3g}{figures}", flush=True)


if __name__ == "__main__":
    main()
