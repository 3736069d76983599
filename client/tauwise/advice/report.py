"""The advice as a short page for a person. Labels are shown by `repr`, so they stay text."""

import textwrap

from tauwise._typing import Json
from tauwise.results.display import MEASURES, as_text, percent
from tauwise.tables.names import counted, shown

WIDTH = 88

_ERRORS = ("minority", "majority", "balanced")
_MOST_CLASSES_LISTED, _WORST_CLASSES_LISTED = 20, 10


def report(advice: Json) -> str:
    """The output of `tauwise advise`."""
    many = "shifts" in advice["recommended"]
    preparation = advice["preparation"]
    sections = [] if preparation["as_they_are"] else [_wrapped(preparation["description"])]
    sections += _multiclass(advice) if many else _binary(advice)
    if subgroups := advice.get("subgroups"):
        measures = list(MEASURES)[: 1 if many else 4]
        table = [["Subgroup", "Rows", *(MEASURES[name] for name in measures)]] + [
            [shown(name), f"{each['rows']:,}", *(percent(each[measure]) for measure in measures)]
            for name, each in subgroups.items()
        ]
        sections.append(as_text(table))
    if likely := [row["place"] for row in advice.get("suspect_rows", ()) if row["chance"] > 0.5]:
        sections.append(
            _wrapped(f"The labels most worth checking include: {', '.join(likely[:5])}.")
        )
    sections += [
        _wrapped(f"Warning ({caveat['code']}): {caveat['message']}")
        for caveat in advice["warnings"]
    ]
    if advice["model"]:
        sections.append(f"--save writes this model. In Python:\n\n{advice['model']['recipe']}")
    return "\n\n".join(sections)


def _binary(advice: Json) -> list[str]:
    dataset, threshold = advice["dataset"], advice["recommended"]["threshold"]
    minority, rows = dataset["labels"]["minority"], dataset["n_minority"] + dataset["n_majority"]
    if threshold["always"]:
        cut = f"No threshold helps: always predict {dataset['labels'][threshold['always']]!r}."
    else:
        interval = threshold["printed_interval"]
        bounds = f" (90% interval {interval[0]} to {interval[1]})" if interval else ""
        above = dataset["labels"][threshold["above"]]
        cut = f"Predict {above!r} where the score exceeds the threshold {threshold['printed']}"
        cut += f"{bounds}."
        if model := advice["model"]:
            negated = f"-decision_function(X), negated because {minority!r} sorts first"
            cut += f" The score is {negated if model['negated'] else 'decision_function(X)'}."
    steps = _steps(advice, cut)
    if not _why_no_training(advice):
        steps += "\n" + _wrapped(
            _training(advice["recommended"]["training"], dataset["labels"]), "  "
        )
    size = (
        f"{_size(rows, advice)}. The minority is {minority!r}, with {dataset['n_minority']:,} rows "
        f"({dataset['n_minority'] / rows:.1%}).{_groups(dataset)}"
    )
    return [_wrapped(size), _error_table(advice), steps]


def _error_table(advice: Json) -> str:
    labels, plain = advice["dataset"]["labels"], advice["plain"]
    ways = {"With the threshold": advice["recommended"]["threshold"]["errors"]}
    if linear := advice.get("linear"):
        ways = {"This model": ways["With the threshold"], "With --linear": linear["errors"]}
    if plain:
        C = plain["learner"]["C"]
        ways = {f"Plain training{f', C = {C:.3g}' if C else ''}": plain["errors"]} | ways

    headings = (f"on {shown(labels[role])}" for role in ("minority", "majority"))
    table = [
        ["Expected error (90% interval)", *headings, "balanced", advice["objective"]["measure"]]
    ]
    for way, errors in ways.items():
        value = "none" if errors["objective"] is None else f"{errors['objective']:.3g}"
        table.append([way, *(_error(errors, name) for name in _ERRORS), value])
    if not (why_not := _why_no_training(advice)):
        change = advice["training_change"]
        points = (f"{100 * change[name]:+z5.1f} points" for name in _ERRORS)
        table.append(["With τ instead, in theory", *points, f"{change['objective']:+z.3f}"])
    if advice["objective"]["kind"] == "balanced_error":
        table = [row[:-1] for row in table]
    is_linear = advice["model"] and not linear
    return as_text(table) + (f"\nWith τ instead: {why_not}." if why_not and is_linear else "")


def _why_no_training(advice: Json) -> str | None:
    training, learner = advice["recommended"]["training"], advice["learner"]
    if not training or advice["theory_agrees"] is False:
        return "no forecast, as the theory does not fit these rows"
    if all(training[name] == learner[name] for name in ("tau", "class_weight")):
        return "no gain, as the best τ is 1"
    return None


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
    labels, counts = advice["dataset"]["labels"], advice["dataset"]["counts"]
    trained, shifted = advice["errors"], advice["recommended"]["errors"]
    shifts = advice["recommended"]["shifts"]
    titles = ["Error as trained", "Error with the shifts" if any(shifts) else "Error"]
    linear, plain = advice.get("linear"), advice.get("plain")
    adds_shifts = any(shifts) and not linear
    if other := linear or plain:
        trained = other["errors"]
        titles = [f"Error with {'--linear' if linear else 'plain training'}", "Error of this model"]

    places = list(range(len(labels)))
    if len(labels) > _MOST_CLASSES_LISTED:
        places = sorted(places, key=lambda k: -shifted["per_class"][k])[:_WORST_CLASSES_LISTED]
    table = [["Label", "Rows", *titles, "Shift"]]
    for k in places:
        errors = (f"{way['per_class'][k]:5.1%}" for way in (trained, shifted))
        table.append([shown(labels[k]), f"{counts[k]:,}", *errors, f"{shifts[k]:+}"])
    if unlisted := len(labels) - len(places):
        table.append([f"… {unlisted:,} more, that err less", "", "", "", ""])
    table.append(
        [
            "balanced (90% interval)",
            "",
            _error(trained, "balanced"),
            _error(shifted, "balanced"),
            "",
        ]
    )

    where = "which --json lists in full" if unlisted else "in this order"
    size = (
        f"{_size(sum(counts), advice)}, {len(labels):,} classes. The rarest is "
        f"{labels[counts.index(min(counts))]!r}, with {min(counts):,} rows."
        f"{_groups(advice['dataset'])}"
    )
    target = "its intercept_" if advice["model"] else "the logits"
    shifting = f"Add the shifts, {where}, to {target}, and predict as usual."
    steps = _steps(advice, shifting if adds_shifts else "Predict as usual, with no shifts.")
    columns = [0, 1, *[2] * bool(other or adds_shifts), 3, *[4] * adds_shifts]
    return [_wrapped(size), as_text([[row[k] for k in columns] for row in table]), steps]


def _size(rows: int, advice: Json) -> str:
    return f"{rows:,} rows, {counted(advice['dataset']['d'], 'feature')}"


def _groups(dataset: Json) -> str:
    groups, set_aside = dataset["groups"], dataset["rows_set_aside"]
    said = f" Set aside: {counted(set_aside, 'more row')}." if set_aside else ""
    if groups:
        said += (
            f" The rows fall into {groups['count']:,} groups by {shown(groups['column'])}, "
            "and the errors are for new groups."
        )
    return said + (
        f" The errors are for later rows, by {shown(time)}." if (time := dataset["time"]) else ""
    )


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
    return "\n".join([_wrapped(f"{aim}:"), first, _wrapped(f"2. {decision}", "  ")])


def _error(errors: Json, name: str) -> str:
    low, high = errors["interval"][name] if errors.get("interval") else (None, None)
    return percent({"value": errors[name], "low": low, "high": high})


def _wrapped(text: str, indent: str = "") -> str:
    hanging = indent + ("   " if text[0].isdigit() and indent else "")
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
