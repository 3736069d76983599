"""The advice as a short page for a person. Labels are shown by `repr`, so they stay text."""

import textwrap

from tauwise._typing import Json
from tauwise.report.subgroups import subgroup_lines
from tauwise.results.display import as_text, percent
from tauwise.tables.names import counted, shown

WIDTH = 88

_ERRORS = ("minority", "majority", "balanced")
_MOST_CLASSES_LISTED, _WORST_CLASSES_LISTED = 20, 10


def report(advice: Json) -> str:
    """The output of `tauwise advise`."""
    many, preparation = "shifts" in advice["recommended"], advice["preparation"]
    sections = [] if preparation["as_they_are"] else [_wrapped(preparation["description"])]
    sections += [_wrapped(_about(advice)), *(_multiclass if many else _binary)(advice)]
    if subgroups := advice.get("subgroups"):
        sections.append(as_text(subgroup_lines(subgroups, 1 if many else 4, shown)))
    if likely := [row["place"] for row in advice.get("suspect_rows", ()) if row["chance"] > 0.5]:
        sections += [_wrapped(f"The labels most worth checking include: {', '.join(likely[:5])}.")]
    sections += [_wrapped(f"Warning ({w['code']}): {w['message']}") for w in advice["warnings"]]
    if advice["model"]:
        sections.append(f"--save writes this model. In Python:\n\n{advice['model']['recipe']}")
    return "\n\n".join(sections)


def _about(advice: Json) -> str:
    dataset, labels = advice["dataset"], advice["dataset"]["labels"]
    features = f", {counted(dataset['d'], 'feature')}" if advice["model"] else ""
    if counts := dataset.get("counts"):
        said = f"{sum(counts):,} rows{features}, {len(labels):,} classes. "
        said += f"The rarest is {labels[counts.index(min(counts))]!r}, with {min(counts):,} rows."
    else:
        rare, rows = dataset["n_minority"], dataset["n_minority"] + dataset["n_majority"]
        said = f"{rows:,} rows{features}. "
        said += f"The minority is {labels['minority']!r}, with {rare:,} rows ({rare / rows:.1%})."
    if set_aside := dataset["rows_set_aside"]:
        said += f" Set aside: {counted(set_aside, 'more row')}."
    if groups := dataset["groups"]:
        said += f" The rows fall into {groups['count']:,} groups by {shown(groups['column'])}, "
        said += "and the errors are for new groups."
    if time := dataset["time"]:
        said += f" The errors are for later rows, by {shown(time)}."
    return said


def _binary(advice: Json) -> list[str]:
    """The table of errors, and what to do."""
    labels, threshold = advice["dataset"]["labels"], advice["recommended"]["threshold"]
    ways = {"With the threshold": threshold["errors"]}
    if linear := advice.get("linear"):
        ways = {"This model": threshold["errors"], "With --linear": linear["errors"]}
    if plain := advice["plain"]:
        C = plain["learner"]["C"]
        ways = {f"Plain training{f', C = {C:.3g}' if C else ''}": plain["errors"]} | ways

    headings = *(f"on {shown(labels[role])}" for role in _ERRORS[:2]), "balanced"
    table = [["Expected error (90% interval)", *headings, advice["objective"]["measure"]]]
    for way, errors in ways.items():
        value = "none" if errors["objective"] is None else f"{errors['objective']:.3g}"
        table.append([way, *(_error(errors, name) for name in _ERRORS), value])
    steps, training = _steps(advice, _decision(advice)), advice["recommended"]["training"]
    why_not = ""
    if not training or advice["theory_agrees"] is False:
        why_not = "\nWith τ instead: no forecast, as the theory does not fit these rows."
    elif all(training[name] == advice["learner"][name] for name in ("tau", "class_weight")):
        why_not = "\nWith τ instead: no gain, as the best τ is 1."
    else:
        change = advice["training_change"]
        points = (f"{100 * change[name]:+z5.1f} points" for name in _ERRORS)
        table.append(["With τ instead, in theory", *points, f"{change['objective']:+z.3f}"])
        steps += "\n" + _wrapped(_training(training, labels), "  ")
    if advice["objective"]["kind"] == "balanced_error":
        table = [row[:-1] for row in table]
    return [as_text(table) + (why_not if advice["model"] and not linear else ""), steps]


def _decision(advice: Json) -> str:
    labels, threshold = advice["dataset"]["labels"], advice["recommended"]["threshold"]
    if threshold["always"]:
        return f"No threshold helps: always predict {labels[threshold['always']]!r}."
    interval = threshold["printed_interval"]
    bounds = " (90% interval {} to {})".format(*interval) if interval else ""
    said = f"Predict {labels[threshold['above']]!r} where the score exceeds the threshold "
    said += f"{threshold['printed']}{bounds}."
    if model := advice["model"]:
        negated = f"-decision_function(X), negated because {labels['minority']!r} sorts first"
        said += f" The score is {negated if model['negated'] else 'decision_function(X)'}."
    return said


def _training(training: Json, labels: Json) -> str:
    def by_label(values: Json) -> str:
        return " and ".join(f"{values[role]:.6g} for {labels[role]!r}" for role in labels)

    parts = [f"the margin ratio τ = {training['tau']:.6g}"]
    if len(set(training["class_weight"].values())) > 1:
        parts.append(f"class weights of {by_label(training['class_weight'])}")
    if any(training["offsets"].values()):
        parts.append(f"offsets of {by_label(training['offsets'])}")
    penalty = f"at C = {training['C']:.6g}" if training["C"] else "with no penalty"
    return (
        f"Or, with tauwise.torch.RebalancedLoss or the like, train the {training['loss']} loss "
        f"{penalty} with {', '.join(parts)}, and cut at 0. Use the threshold or τ, never both."
    )


def _multiclass(advice: Json) -> list[str]:
    """The table of errors, and what to do."""
    labels, counts = advice["dataset"]["labels"], advice["dataset"]["counts"]
    own, shifts = advice["recommended"]["errors"], advice["recommended"]["shifts"]
    linear, ways = advice.get("linear"), {"Error": own}
    if adds_shifts := any(shifts) and not linear:
        ways = {"Error as trained": advice["errors"], "Error with the shifts": own}
    if other := linear or advice.get("plain"):
        title = f"Error with {'--linear' if linear else 'plain training'}"
        ways = {title: other["errors"], "Error of this model": own}

    places = list(range(len(labels)))
    if len(labels) > _MOST_CLASSES_LISTED:
        places = sorted(places, key=lambda k: -own["per_class"][k])[:_WORST_CLASSES_LISTED]
    table = [["Label", "Rows", *ways, "Shift"]]
    for k in places:
        errors = (f"{way['per_class'][k]:5.1%}" for way in ways.values())
        table.append([shown(labels[k]), f"{counts[k]:,}", *errors, f"{shifts[k]:+}"])
    if unlisted := len(labels) - len(places):
        table.append([f"… {unlisted:,} more, that err less", *[""] * (len(ways) + 2)])
    table += [["balanced (90% interval)", "", *(_error(w, "balanced") for w in ways.values()), ""]]
    if not adds_shifts:
        table = [row[:-1] for row in table]
        return [as_text(table), _steps(advice, "Predict as usual, with no shifts.")]
    where = "which --json lists in full" if unlisted else "in this order"
    target = "its intercept_" if advice["model"] else "the logits"
    shifting = f"Add the shifts, {where}, to {target}, and predict as usual."
    return [as_text(table), _steps(advice, shifting)]


def _steps(advice: Json, decision: str) -> str:
    model, aim = advice["model"], f"For {advice['aim']}"
    if not model:
        return _wrapped(f"{aim}: {decision}")
    if members := advice.get("members"):
        shares = ", ".join(f"{each['name']} {each['weight']:.0%}" for each in members)
        return _wrapped(
            f"{aim}, use this model's predictions. It averages these members: {shares}."
        )
    own = advice["preparation"]["as_they_are"] or model["estimator"].startswith("make_pipeline")
    # The estimator stays on one line, so that it can be copied.
    first = f"  1. Train {model['estimator']}{'' if own else ' on the prepared columns'}."
    return "\n".join([_wrapped(f"{aim}:"), first, _wrapped(decision, "  2. ")])


def _error(errors: Json, name: str) -> str:
    low, high = errors["interval"][name] if errors.get("interval") else (None, None)
    return percent({"value": errors[name], "low": low, "high": high})


def _wrapped(text: str, start: str = "") -> str:
    indent = " " * len(start)
    return textwrap.fill(
        text, WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )
