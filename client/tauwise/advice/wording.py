"""The learner and the aim in words. Labels are shown by `repr`, so they stay text."""

from typing import Any

from tauwise.tables.options import AdviceOptions
from tauwise_solver.study import Objective

LEARNER_NAMES = {
    "logistic": "logistic regression",
    "hinge": "linear SVM",
    "squared_hinge": "linear SVM with the squared hinge",
    "square": "ridge classifier",
    "max_margin": "hard-margin linear SVM",
}

_AIMS = {
    "balanced_error": "the least balanced error",
    "cost": "the least cost, a miss of {positive!r} costing {false_negative:g} false alarms",
    "recall": "a recall of at least {at_least:g} on {positive!r}",
    "false_positive_rate": "a false-positive rate of at most {at_most:g} in finding {positive!r}",
    "precision": "a precision of at least {at_least:g} on {positive!r}",
    "f1": "the best F1 score on {positive!r}",
    "fbeta": "the best F{beta:g} score on {positive!r}",
    "mcc": "the best Matthews correlation",
}


def aim_of(options: AdviceOptions, answer: dict[str, Any], labels: Any) -> str:
    objective = options.objective()
    if "shifts" in answer["recommended"]:
        return _AIMS[objective["kind"]]
    positive = labels[answer["objective"]["positive"]]
    aim = _AIMS[objective["kind"]].format_map(objective | {"positive": positive})
    if objective.keys() & {"at_least", "at_most"}:
        aim += f", with {100 * (options.confidence or Objective().confidence):g}% confidence"
    if options.prevalence:
        aim += f", when {options.prevalence:g} of the rows are {positive!r}"
    return aim
