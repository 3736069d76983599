"""The objective in words, and the model in Python. Users' text is shown by `repr`."""

from typing import Any

from sklearn.compose import ColumnTransformer

from tauwise.sklearn._pipelines import steps_of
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


def recipe_of(options: AdviceOptions) -> str:
    given = options.model_dump(exclude_defaults=True, exclude={"file_name", "by", "report", "save"})
    arguments = [repr(options.file_name), *(f"{name}={value!r}" for name, value in given.items())]
    return (
        "from tauwise.advice.fit_file import fit_file\n\n"
        f"model = fit_file({', '.join(arguments)})\n"
        "print(model.forecast_)"
    )


def estimator_line(estimator: Any, with_scaler: bool) -> str:
    """scikit-learn's own `repr` would shorten a long list of columns."""
    if estimator is None:
        return "RebalancedClassifier()"
    before, last = steps_of(estimator)
    steps = [
        f"ColumnTransformer({step.transformers}, remainder={step.remainder!r})"
        if isinstance(step, ColumnTransformer)
        else repr(step)
        for step in (before if with_scaler else ())
    ]
    line = " ".join(line.strip() for line in repr(last).splitlines())
    return f"make_pipeline({', '.join(steps)}, {line})" if steps else line
