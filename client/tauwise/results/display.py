"""An answer as a short table, in text and in HTML. Labels are shown by `repr`, so stay text."""

import html
import math
import reprlib
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tauwise.results.printing import printed_threshold
from tauwise.results.records import expected_of

Lines = list[list[str]]
"""The cells of each line. A line of one cell runs across the table."""

MOST_LINES, WIDTH = 30, 100
_WORST_CLASSES, _RAREST_CLASSES = 8, 3
MEASURES = {
    "balanced_error": "Balanced error",
    "recall": "Recall",
    "false_positive_rate": "False-positive rate",
    "precision": "Precision",
    "flag_rate": "Rows flagged",
}


def percent(estimate: Mapping[str, Any] | None) -> str:
    """The interval is rounded outward, so that it never looks empty."""
    if not estimate or estimate["value"] is None:
        return "none"
    if estimate["low"] is None:
        return f"{estimate['value']:.1%}"
    low, high = math.floor(1000 * estimate["low"]) / 10, math.ceil(1000 * estimate["high"]) / 10
    return f"{estimate['value']:.1%} ({low} to {high})"


def lines_of(answer: Mapping[str, Any], labels: Any = None) -> Lines:
    recommended = answer.get("recommended") or {}
    if "errors" in answer and "threshold" in recommended:
        lines = _two_classes(answer, labels)
    elif "prevalence" in answer and "threshold" in recommended:
        lines = _monitored(answer, labels)
    elif "shares" in answer:
        classes = zip(answer["labels"], answer["shares"], strict=True)
        lines = [["Class", "Share of the new rows (90% interval)"]]
        for label, share in sorted(classes, key=lambda pair: -pair[1]["value"]):
            lines.append([reprlib.repr(label), percent(share)])
    elif "shifts" in recommended:
        lines = _many_classes(answer)
    else:
        lines = list(_fields({k: v for k, v in answer.items() if k != "warnings"}))
    if rule := answer.get("abstention"):
        lines += _abstaining(rule, labels)
    if "candidates" in answer:
        lines = _shortened(_compared(answer), MOST_LINES // 2) + lines
    if members := answer.get("members"):
        shares = ", ".join(f"{each['name']} {each['weight']:.0%}" for each in members)
        lines.append([f"The model is an average of its members: {shares}."])
    if time := answer.get("time"):
        how = (
            "The data drift, so it is judged on the later half"
            if time["drift"]
            else "It is judged on each"
        )
        lines.append([f"The forecast is for later rows. {how} of {time['periods']} periods."])
    said = [f"Warning ({each['code']}): {each['message']}" for each in answer.get("warnings", ())]
    said += [f"Note: {note}" for note in answer.get("notes", ())]
    warnings = [[line] for each in said for line in textwrap.wrap(each, WIDTH, max_lines=3)]
    warnings = _shortened(warnings, MOST_LINES // 2)
    return _shortened(lines, MOST_LINES - len(warnings)) + warnings


def lines_of_each(answers: Sequence[Any]) -> Lines:
    def line(place: int, answer: Any) -> list[str]:
        if "problem" in answer:
            return [f"{place}: {answer['problem']['code']}"]
        return [str(place), *(percent(answer.expected[name]) for name in list(MEASURES)[:4])]

    heading = ["", *list(MEASURES.values())[:4]]
    shown = [line(*each) for each in enumerate(answers[: MOST_LINES - 2])]
    more = [[f"… and {len(answers) - len(shown):,} more"]] if len(answers) > len(shown) else []
    return [heading, *shown, *more]


def _ways(answer: Mapping[str, Any], title: str, errors: Any) -> dict[str, Any]:
    """The recommended decision's errors, beside those that it is to be compared with."""
    if linear := answer.get("linear"):
        return {"This model": errors, "The linear model alone": linear["errors"]}
    return {"As trained": answer["errors"], title: errors}


def _two_classes(answer: Mapping[str, Any], labels: Any) -> Lines:
    recommended, positive = answer["recommended"], answer["objective"]["positive"]
    threshold, training = recommended["threshold"], recommended.get("training")
    ways = _ways(answer, "With the threshold", threshold["errors"])
    ways |= {"With the recipe": training["errors"]} if training else {}
    expected = [expected_of(errors, positive) for errors in ways.values()]
    decision = _rule(threshold, min(s["std"] for s in answer["scores"].values()), labels)
    share, intervals = answer["objective"]["prevalence"], threshold["errors"]["interval"]
    lines = [
        [f"The positive class is {_named(positive, labels)}, at {share:.1%} of rows."],
        ["Expected (90% interval)" if intervals else "Expected", *ways],
        *([title, *(percent(way[name]) for way in expected)] for name, title in MEASURES.items()),
        [decision],
    ]
    if training:
        recipe = (
            "Or train with τ = {tau:.4g}, class weights {class_weight[minority]:.4g} and "
            "{class_weight[majority]:.4g}, offsets {offsets[minority]:.4g} and "
            "{offsets[majority]:.4g}."
        )
        lines.append([recipe.format(**training)])
    return lines


def _named(role: str, labels: Any) -> str:
    return reprlib.repr(labels[role]) if labels else f"the {role}"


def _rule(threshold: Mapping[str, Any], spread: float, labels: Any) -> str:
    if threshold["always"]:
        return f"No threshold helps: always predict {_named(threshold['always'], labels)}."
    value = printed_threshold(threshold["value"], spread)
    return f"Predict {_named(threshold['above'], labels)} where the score exceeds {value}."


def _monitored(answer: Mapping[str, Any], labels: Any) -> Lines:
    positive, threshold = answer["objective"]["positive"], answer["recommended"]["threshold"]
    expected = expected_of(threshold["errors"], positive)
    low, high = threshold["interval"] or (0, 0)
    rule = _rule(threshold, high - low, labels)
    if (probability := answer["recommended"].get("probability")) is not None:  # `tauwise predict`
        rule = f"flag the rows whose probability exceeds {probability:.4g}."
    return [
        [f"The prevalence of {_named(positive, labels)} is {percent(answer['prevalence'])}."],
        ["Expected (90% interval)", "At the threshold in use", "At the recommended one"],
        *(
            [MEASURES[name], percent(answer[name]), percent(expected[name])]
            for name in ("flag_rate", "precision", "recall")
        ),
        [f"Recommended now: {rule}"],
    ]


def _abstaining(rule: Mapping[str, Any], labels: Any) -> Lines:
    if not rule["accuracy"]:
        return [["No row is accepted."]]
    if rule["between"] is None:
        how = f"Accept a row whose best class leads by {rule['margin']:.4g} or more."
    elif rule["between"][0] == rule["between"][1]:
        how = "Accept every row."
    else:
        ends = zip(("above", "up to"), rule["between"], strict=True)
        band = " and ".join(f"{side} {end:.6g}" for side, end in ends if end is not None)
        how = f"Pass to a person the scores {band}."
    lines = [[how], ["Abstention", "Accepted", "Right, of those"]]
    lines.append(["All rows", percent(rule["accepted"]), percent(rule["accuracy"])])
    for each in rule["classes"][:_RAREST_CLASSES]:
        name = _named(each["label"], labels) if rule["between"] else reprlib.repr(each["label"])
        lines.append([name, percent(each["accepted"]), percent(each["recall"])])
    return lines


def _compared(answer: Mapping[str, Any]) -> Lines:
    lines = [["Candidate", f"Its {answer['measure']} less the best's"]]
    candidates = answer["candidates"].items()
    for name, each in sorted(candidates, key=lambda pair: abs(pair[1]["difference"]["value"])):
        verdict = "worse" if each["worse"] else "not clearly worse"
        found = "{value:+.3f} ({low:+.3f} to {high:+.3f})".format_map(each["difference"])
        cells = ["the best", ""] if name == answer["best"] else [found, verdict]
        lines.append([reprlib.repr(name), *cells])
    lines[0].append("")
    return lines


def _many_classes(answer: Mapping[str, Any]) -> Lines:
    titled = _ways(answer, "With the shifts", answer["recommended"]["errors"])
    ways, labels = titled.values(), answer["labels"]
    errors = answer["recommended"]["errors"]["per_class"]
    worst = sorted(range(len(labels)), key=lambda k: -errors[k])[:_WORST_CLASSES]
    unlisted = len(labels) - len(worst)
    return [
        [f"Expected error of {len(labels):,} classes", *titled],
        ["Balanced", *(percent(expected_of(way, None).balanced_error) for way in ways)],
        *(
            [reprlib.repr(labels[k]), *(f"{way['per_class'][k]:.1%}" for way in ways)]
            for k in worst
        ),
        *([[f"… and {unlisted:,} classes that err less"]] if unlisted else []),
    ]


def _fields(fields: Mapping[str, Any], prefix: str = "") -> Iterator[list[str]]:
    """Any other answer, with its deepest fields last."""
    nested = {name: value for name, value in fields.items() if isinstance(value, Mapping)}
    for name, value in fields.items():
        if name in nested and set(value) == {"value", "low", "high"}:
            yield [prefix + name, percent(nested.pop(name))]
        elif name not in nested and value is not None:
            yield [
                prefix + name,
                f"{value:.4g}" if isinstance(value, float) else reprlib.repr(value),
            ]
    for name, value in nested.items():
        yield from _fields(value, f"{prefix}{name}.")


def _shortened(lines: Lines, most: int) -> Lines:
    return lines if len(lines) <= most else [*lines[: most - 1], ["… dict(answer) has the rest"]]


def as_text(lines: Lines) -> str:
    table = [line for line in lines if len(line) > 1]
    widths = [max(map(len, column)) for column in zip(*table, strict=False)]
    return "\n".join("  ".join(map(str.ljust, line, [*widths, 0])).rstrip() for line in lines)


def as_html(lines: Lines) -> str:
    def row(line: list[str]) -> str:
        span = max(map(len, lines)) if len(line) == 1 else 1
        cell = f'<td colspan="{span}" style="text-align:left">{{}}</td>'
        return f"<tr>{''.join(cell.format(html.escape(text)) for text in line)}</tr>"

    return f"<table>{''.join(map(row, lines))}</table>"
