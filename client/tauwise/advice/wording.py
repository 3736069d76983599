"""The objective in words. Labels are shown by `repr`, so they stay text."""

from typing import Any

from tauwise.tables.options import AdviceOptions
from tauwise_solver.objectives import OBJECTIVES
from tauwise_solver.study import Objective


def aim_of(options: AdviceOptions, answer: dict[str, Any], labels: Any) -> str:
    objective = options.objective()
    if "shifts" in answer["recommended"]:
        return OBJECTIVES[objective["kind"]].wording
    positive = labels[answer["objective"]["positive"]]
    aim = OBJECTIVES[objective["kind"]].wording.format_map(objective | {"positive": positive})
    if objective.keys() & {"at_least", "at_most"}:
        aim += f", with {100 * (options.confidence or Objective().confidence):g}% confidence"
    if options.prevalence:
        aim += f", when {options.prevalence:g} of the rows are {positive!r}"
    return aim
