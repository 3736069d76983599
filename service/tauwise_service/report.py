"""The advice as a short page for a person. Labels are shown by `repr`, so they stay text."""

import textwrap
from typing import Any

from tauwise_solver.study import Objective

Json = dict[str, Any]

_WIDTH = 88
# Newton's method is blind to the features' units, but factors a square matrix of this many weights.
_MOST_WEIGHTS_FOR_NEWTON = 2000
_STANDARDISE = (
    "The columns' scales differ widely, which slows training and makes the penalty uneven. "
    "It is usually better to train after StandardScaler: for that, ask again with --standardize."
)


def report(
    advice: Json, objective: Objective, *, standardized: bool = False, badly_scaled: bool = False
) -> str:
    """The output of `tauwise advise`."""
    d = advice["dataset"]["d"]
    features = f"{d:,} {'standardised ' if standardized else ''}feature{'s' if d > 1 else ''}"
    if "counts" in advice["dataset"]:
        sections = _multiclass(advice, features, badly_scaled)
    else:
        sections = _binary(advice, objective, features, badly_scaled)
    if badly_scaled and not standardized:
        sections.append(_wrapped(_STANDARDISE))
    sections += [
        _wrapped(f"Warning ({caveat['code']}): {caveat['message']}")
        for caveat in advice.get("warnings", [])
        if caveat["code"] != "tau_falls_short"  # said beside τ
    ]
    return "\n\n".join(sections)


def _binary(advice: Json, objective: Objective, features: str, badly_scaled: bool) -> list[str]:
    dataset, plain = advice["dataset"], advice["plain"]
    minority, majority = dataset["labels"]["minority"], dataset["labels"]["majority"]
    threshold, tau = advice["recommended"]["threshold"], advice["recommended"]["tau"]
    rows = dataset["n_minority"] + dataset["n_majority"]

    table = [["Expected error (90% interval)", f"on {minority!r}", f"on {majority!r}", "balanced"]]
    if plain:
        table.append([f"Plain training{_penalty(plain['learner'])}", *_errors(plain["errors"])])
    table.append(["With the threshold", *_errors(threshold["errors"])])
    table.append(["With τ instead", *_errors(tau["errors"])])

    if threshold["always"]:
        cut = f"2. No threshold helps: always predict {dataset['labels'][threshold['always']]!r}."
    else:
        interval = threshold["interval"]
        bounds = f" (90% interval {interval[0]:.3g} to {interval[1]:.3g})" if interval else ""
        cut = (
            f"2. Predict {minority!r} where the score exceeds the threshold "
            f"{threshold['value']:.4g}{bounds}. The score is {_score(minority, majority)}."
        )
    verdict = "does as well" if tau["attained"] else "does less well"
    steps = [
        f"1. Train {_estimator(advice, minority, majority, badly_scaled)}.",
        cut,
        f"Training with the margin ratio τ = {tau['value']:.3g} and cutting at 0 {verdict}. "
        "Use the threshold or τ, never both.",
    ]
    return [
        _wrapped(
            f"{rows:,} rows, {features}. The minority is {minority!r}, with "
            f"{dataset['n_minority']:,} rows ({dataset['n_minority'] / rows:.1%})."
        ),
        _aligned(table),
        "\n".join([f"For {_aim(objective)}:", *(_wrapped(step, "  ") for step in steps)]),
    ]


def _multiclass(advice: Json, features: str, badly_scaled: bool) -> list[str]:
    labels, counts = advice["dataset"]["labels"], advice["dataset"]["counts"]
    plain, shifts = advice["errors"], advice["recommended"]["shifts"]
    shifted, learner = advice["recommended"]["errors"], advice["learner"]

    table = [["Label", "Rows", "Error, plain training", "Error, with the shifts", "Shift"]]
    for label, count, before, after, shift in zip(
        labels, counts, plain["per_class"], shifted["per_class"], shifts, strict=True
    ):
        table.append(
            [repr(label), f"{count:,}", f"{before:5.1%}", f"{after:5.1%}", f"{shift:+.4g}"]
        )
    table.append(["balanced", "", f"{plain['balanced']:5.1%}", f"{shifted['balanced']:5.1%}", ""])

    optimiser = _optimiser(advice["dataset"]["d"] * len(labels), badly_scaled)
    weights = ', class_weight="balanced"' if learner["class_weight"] else ""
    return [
        _wrapped(
            f"{sum(counts):,} rows, {features}, {len(labels)} classes. "
            f"The rarest is {labels[counts.index(min(counts))]!r}."
        ),
        _aligned(table),
        "For the least balanced error:\n"
        f"  1. Train LogisticRegression(C={learner['C']:.6g}, {optimiser}{weights}).\n"
        "  2. Add the shifts, in this order, to its intercept_, and predict as usual.",
    ]


def _aim(objective: Objective) -> str:
    aim = {
        "balanced_error": "the least balanced error",
        "cost": f"the least cost, a miss costing {objective.cost_ratio:g} false alarms",
        "recall": f"a recall of at least {objective.limit:g}",
        "false_positive_rate": f"a false-positive rate of at most {objective.limit:g}",
        "f1": "the best F1 score",
    }[objective.kind]
    return f"{aim}, at a prevalence of {objective.prevalence:g}" if objective.prevalence else aim


def _estimator(advice: Json, minority: Any, majority: Any, badly_scaled: bool) -> str:
    """The learner as scikit-learn spells it."""
    learner = advice["learner"]
    C = learner["C"]
    penalty = f"C={C:.6g}" if C else 'C=float("inf")'
    name, *arguments = {
        "logistic": [
            "LogisticRegression",
            penalty,
            _optimiser(advice["dataset"]["d"], badly_scaled),
        ],
        "hinge": ["SVC", 'kernel="linear"', penalty],
        "max_margin": ["SVC", 'kernel="linear"', penalty],
        "squared_hinge": ["LinearSVC", penalty, "intercept_scaling=100", "max_iter=10000"],
        "square": ["RidgeClassifier", f"alpha={1 / (2 * C) if C else 0:.6g}"],
    }[learner["kind"]]
    if any(caveat["code"] == "loose_tolerance" for caveat in advice["warnings"]):
        arguments.append("tol=1e-8")
    weights = learner["class_weight"]
    if (weights["minority"], weights["majority"]) != (1, 1):
        pairs = f"{minority!r}: {weights['minority']:.3g}, {majority!r}: {weights['majority']:.3g}"
        arguments.append(f"class_weight={{{pairs}}}")
    return f"{name}({', '.join(arguments)})"


def _optimiser(weights: int, badly_scaled: bool) -> str:
    """What LogisticRegression needs to converge: its default stops after 100 steps."""
    newton = badly_scaled and weights <= _MOST_WEIGHTS_FOR_NEWTON
    return 'solver="newton-cholesky"' if newton else "max_iter=10000"


def _score(minority: Any, majority: Any) -> str:
    if minority > majority:
        return "decision_function(X)"
    return f"-decision_function(X), negated because {minority!r} sorts first"


def _penalty(learner: Json) -> str:
    return f", C = {learner['C']:.3g}" if learner["C"] else ""


def _errors(errors: Json) -> list[str]:
    cells = []
    for name in ("minority", "majority", "balanced"):
        cell = f"{errors[name]:5.1%}"
        if errors["interval"]:
            low, high = errors["interval"][name]
            cell += f" ({100 * low:.1f}-{100 * high:.1f})"
        cells.append(cell)
    return cells


def _aligned(table: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def _wrapped(text: str, indent: str = "") -> str:
    hanging = indent + ("   " if text[0].isdigit() and indent else "")
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
