"""Each class's error against its size, before and after the shifts."""

from typing import Any

import numpy as np

from tauwise.charts.labels import percent, printable
from tauwise.charts.parts import COUNT, Chart, Rows, Spec, along, beside, rate
from tauwise_solver.multiclass.answer import MulticlassErrors, MulticlassForecast

_MOST_DOTS = 400
_NAMED_CLASSES = 3
# Up to this many classes are all named, and show no trend.
_FEW_CLASSES = 10
_SERIES = {"As trained": ("minority", "dashed"), "Shifted": ("advice", "solid")}
_WIDTH, _HEIGHT = 640, 320


def error_against_size(_: object, answer: MulticlassForecast) -> Spec:
    """A dot for each class, or for an even sample of very many, and the trend of them all."""
    counts = np.array(answer.counts)
    before, after = answer.errors, answer.recommended.errors
    by_size = np.argsort(counts, kind="stable")
    worst = np.argsort(after.per_class)[::-1]
    worst = worst if len(counts) <= _FEW_CLASSES else worst[:_NAMED_CLASSES]
    shown = np.union1d(by_size[:: -(-len(counts) // _MOST_DOTS)], worst).tolist()

    dots: Rows = []
    trends: Rows = []
    for name, errors in zip(_SERIES, (before, after), strict=True):
        dots += [
            {"x": counts[k], "y": errors.per_class[k], "series": name, "tip": _tip(answer, k)}
            for k in shown
        ]
        trends += [{"x": x, "y": y, "series": name} for x, y in _trend(counts, errors)]
    moves = [{"x": counts[k], "y": before.per_class[k], "y2": after.per_class[k]} for k in shown]

    x = along("Training rows of the class", "log", COUNT)
    x["scale"]["padding"] = 14
    chart, few = Chart(x, rate("Error on new rows"), _SERIES), len(counts) <= 30
    legend = None if trends else {"symbolOpacity": 1}
    chart.encodings["fill"] = {"fill": chart.encodings["series"]["stroke"] | {"legend": legend}}
    chart.add("rule", "x y y2", "moves", moves if few else [], color="grid")
    chart.add("circle", "x y fill tip", "dots", dots, size=60 if few else 26)
    if trends:
        chart.add("line", "x y series", "trends", trends, interpolate="monotone")
    chart.add("text", "x y text", "names", _names(answer, worst), color="advice", **beside(8))
    said = f"Balanced error: {_with_interval(before)} as trained, {_with_interval(after)} shifted."
    return chart.spec(f"The errors of {len(counts):,} classes", said, _WIDTH, _HEIGHT)


def _trend(counts: Any, errors: MulticlassErrors) -> list[tuple[float, float]]:
    """The typical error of the classes near each size, by local linear regression."""
    sizes = np.log(counts)
    if len(counts) <= _FEW_CLASSES or not np.ptp(sizes):
        return []
    grid = np.linspace(sizes.min(), sizes.max(), 25)
    bandwidth = max(np.ptp(sizes) / 10, np.diff(np.sort(sizes)).max() / 2)
    roots = np.exp(-(((grid[:, None] - sizes) / bandwidth) ** 2) / 4)
    # A line is fitted about each size, since a mean would flatten the two ends.
    means = [
        np.polyfit(sizes - size, errors.per_class, 1, w=root)[1]
        for size, root in zip(grid, roots, strict=True)
    ]
    return list(zip(np.exp(grid).tolist(), np.clip(means, 0, 1).tolist(), strict=True))


def _names(answer: MulticlassForecast, worst: Any) -> Rows:
    """The classes that stay worst, less any whose name would run into another's."""
    sizes, errors = np.log(answer.counts), answer.recommended.errors.per_class
    line = 16 / _HEIGHT * max(*errors, *answer.errors.per_class)
    places = (sizes - sizes.min()) / (np.ptp(sizes) or 1)
    names: Rows = []
    taken: list[tuple[float, float, float]] = []
    for k in worst.tolist():
        text, side = f"“{printable(answer.labels[k])}”", 1 if places[k] <= 0.7 else -1
        left, right = sorted((places[k], places[k] + side * (7 * len(text) + 8) / _WIDTH))
        if not any(a < right and left < b and abs(errors[k] - y) < line for a, b, y in taken):
            taken.append((left, right, errors[k]))
            names.append({"x": answer.counts[k], "y": errors[k], "side": side, "text": text})
    return names


def _tip(answer: MulticlassForecast, k: int) -> str:
    rows = f"{answer.counts[k]:,.0f} row{'s' * (answer.counts[k] != 1)}"
    before, after = answer.errors.per_class[k], answer.recommended.errors.per_class[k]
    name = printable(answer.labels[k])
    return f"“{name}”: {rows}\nAs trained {percent(before)}\nShifted {percent(after)}"


def _with_interval(errors: MulticlassErrors) -> str:
    if errors.interval is None:
        return percent(errors.balanced)
    low, high = errors.interval.balanced
    return f"{percent(errors.balanced)} ({low:.1%} to {high:.1%})"
