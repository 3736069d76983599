"""Thresholds, forecasts, intervals and bounds on real datasets, beside cross-validation's.

    python -m benchmarks.accuracy FOLDER [--draws 20] [--minority 15 50] [--learners others] ...

Each draw trains on a few minority rows and up to 500 majority rows, and tests on the others. It is
answered twice: from a summary of the fitted model, and from a profile with no model. Regret is the
test balanced error at a threshold, less that at the best threshold in hindsight. The gap is the
mean absolute difference between forecast and test class errors. A bound's cost is the test error
of the other class. All are in points.
"""

import pandas as pd

from benchmarks.paired import Figures
from benchmarks.trials import BOUNDS, CONFIDENCE, SUMMARIES, Json, Trial, trials_of

# With fewer, the order statistic that bounds recall does not exist.
_LEAST_ROWS_FOR_BOUNDS = 22
_LEAST_USEFUL_RECALL = 0.05


def figures_of(trial: Trial, summary: str) -> Figures:
    """Empty where the profile was refused."""
    if (ours := trial.threshold(summary)) is None:
        return {}
    figures = trial.figures((ours.errors.minority, ours.errors.majority), trial.outcome(ours))
    platt = trial.figures(trial.five_fold.errors(trial.platt), trial.test.errors(trial.platt))
    figures |= {f"{name}: Platt": value for name, value in platt.items()}
    for name, (value, bounds) in trial.intervals(ours).items():
        figures[f"cover: {name}"] = 100.0 * (bounds is not None and bounds[0] <= value <= bounds[1])
    if trial.summaries["model"]["n_minority"] >= _LEAST_ROWS_FOR_BOUNDS:
        for name, bound in BOUNDS.items():
            threshold = trial.threshold(summary, bound) or ours
            if threshold.errors.minority < 1 - _LEAST_USEFUL_RECALL or name != "precision":
                found = _bound_figures(trial, bound, trial.outcome(threshold))
                figures |= {f"{name}: {measure}": value for measure, value in found.items()}
    return figures


def _bound_figures(trial: Trial, bound: Json, errors: tuple[float, float]) -> Figures:
    if bound["kind"] == "precision":
        found = trial.prevalence * (1 - errors[0])
        flagged = found + (1 - trial.prevalence) * errors[1]
        return {"holds": 100.0 * (found >= bound["at_least"] * flagged)}
    side, allowed = side_and_allowance(bound)
    rival = trial.test.errors(trial.five_fold.order_statistic(side, allowed, CONFIDENCE))
    return {
        "holds": 100.0 * (errors[side] <= allowed),
        "cost": 100 * errors[1 - side],
        "rival holds": 100.0 * (rival[side] <= allowed),
        "rival's cost": 100 * rival[1 - side],
    }


def side_and_allowance(bound: Json) -> tuple[int, float]:
    """For a bound on one class's error, that class (0 for the minority) and its greatest error."""
    return (0, 1 - bound["at_least"]) if bound["kind"] == "recall" else (1, bound["at_most"])


def report(trials: list[Trial], figures: list[Figures]) -> None:
    """By dataset and by family, then the paired differences from Platt."""
    names = pd.MultiIndex.from_tuples([(trial.family, trial.dataset) for trial in trials])
    table = pd.DataFrame(figures, index=names)
    print(f"{table['regret'].isna().sum()} of {len(table)} trials were refused.")
    by_dataset = table.groupby(level=[0, 1], sort=False).mean().droplevel(0)
    means = pd.concat([by_dataset, table.groupby(level=0, sort=False).mean().rename(str.upper)])
    means.loc["ALL"] = table.mean()
    bounds = [column for column in means if column.split(":")[0] in BOUNDS]
    for part in (means.drop(columns=bounds), means[bounds]):
        print(part.to_string(float_format="{:.2f}".format), end="\n\n")
    for measure in ("regret", "gap"):
        differences = (table[measure] - table[f"{measure}: Platt"]).groupby(level=0, sort=False)
        listed = (f"{name} {of.mean():+.2f} ± {of.sem():.2f}" for name, of in differences)
        print(f"{measure}, less Platt's:", ", ".join(listed))


def main() -> None:
    trials = trials_of(__doc__, minority=[15, 50])
    for summary in SUMMARIES:
        print(f"\nFrom a {summary}")
        report(trials, [figures_of(trial, summary) for trial in trials])


if __name__ == "__main__":
    main()
