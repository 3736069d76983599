"""The look that all charts share, and the pieces that they are made of.

Whatever depends on an answer goes in a chart's `datasets` or `title` if it can. The explorer then
moves a chart by swapping its rows, which is far quicker than compiling it again.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Spec = dict[str, Any]
Rows = list[dict[str, Any]]
Scale = Literal["linear", "log"]

PALETTE = {
    "ink": "#1c2430",
    "muted": "#5d6878",
    "grid": "#e4e8ee",
    "paper": "#ffffff",
    # After Okabe and Ito's colours for colour-blind readers, with the green darkened for text.
    "minority": "#d55e00",
    "majority": "#0072b2",
    "advice": "#00795a",
}
"""Each is a parameter of every chart, so that a page can give its own colours."""
INK, MUTED, GRID, PAPER, MINORITY, MAJORITY, ADVICE = ({"expr": name} for name in PALETTE)
SOLID, DASHED, DOTTED = [1, 0], [6, 4], [2, 3]
PLAIN, FINE, COUNT, PERCENT = ".6~g", ".14~g", ",.12~r", ".3~p"
"""Formats of an axis's numbers."""

_TEXT = {"labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 12, "titleFontSize": 12}
_CONFIG = {
    # vl-convert carries the first, Arial's twin. Letters that it lacks come from system fonts.
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    # Vega-Lite would paste titles, and so a caller's labels, into the code of a description.
    "aria": False,
    "view": {"stroke": None},
    "axis": _TEXT
    | {
        "titleFontWeight": "normal",
        "titlePadding": 10,
        "labelPadding": 4,
        "labelOverlap": "greedy",
        "labelSeparation": 8,
        "gridColor": GRID,
        "domainColor": MUTED,
        "tickColor": MUTED,
        "tickCount": 6,
    },
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False},
    "legend": _TEXT
    | {
        "labelColor": INK,
        "titleFontWeight": "normal",
        "orient": "bottom",
        "columnPadding": 16,
        "labelLimit": 260,
        "symbolSize": 300,
        "symbolStrokeWidth": 2.5,
    },
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 16,
        "offset": 14,
        "subtitleColor": MUTED,
        "subtitleFontSize": 12.5,
        "subtitlePadding": 7,
    },
    "line": {"strokeWidth": 2.25, "strokeJoin": "round"},
    "text": {"fontSize": 12, "color": INK},
}
TIP = {"tooltip": {"field": "tip"}}
"""Encodes a row's `tip` as the text to show while the pointer rests on its mark."""
_ROW_HEIGHT = 17
_MOST_READINGS = 80
_LONGEST_LABEL = 30


def chart(title: str, subtitle: str, datasets: Mapping[str, Rows], **view: Any) -> Spec:
    """A whole specification, around a view such as `layer=[…]`."""
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": title, "subtitle": subtitle},
        **({} if "facet" in view else {"width": 640, "height": 320}),
        "padding": 20,
        "background": PAPER,
        "params": [{"name": name, "value": colour} for name, colour in PALETTE.items()],
        "config": _CONFIG,
        "datasets": datasets,
        **view,
    }


def layer(dataset: str, mark: str, encoding: Spec, **look: Any) -> Spec:
    return {"data": {"name": dataset}, "mark": {"type": mark, **look}, "encoding": encoding}


def number(field: str, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def along(title: str, scale: Scale = "linear", format: str = PLAIN, field: str = "x") -> Spec:
    """An axis that spans just its data."""
    span = {"type": scale, "nice": False} | ({"zero": False} if scale == "linear" else {})
    axis = {"format": format}
    if scale == "log":
        # Over a wide range, only the powers of ten keep their labels.
        decades = f"abs(log(peek(domain('{field}')) / domain('{field}')[0])) / LN10"
        is_power = "abs(log(datum.value) / LN10 - round(log(datum.value) / LN10)) < 1e-6"
        axis["labelExpr"] = f"{decades} < 2 || {is_power} ? datum.label : ''"
    return number(field, title=title, scale=span, axis=axis)


def rate(title: str, field: str = "y") -> Spec:
    """An axis of percentages, from 0."""
    return number(field, title=title, axis={"format": PERCENT, "tickCount": 5})


def series(looks: Mapping[str, tuple[Spec, list[int]]]) -> Spec:
    """Encodes each row's `series` as a colour and a dash, with one legend for both."""
    names, (colours, dashes) = list(looks), zip(*looks.values(), strict=True)
    field = {"field": "series", "type": "nominal", "title": None}
    legend = {"symbolType": "stroke", "symbolOpacity": 1}
    return {
        "stroke": field | {"scale": {"domain": names, "range": colours}, "legend": legend},
        "strokeDash": field | {"scale": {"domain": names, "range": dashes}},
    }


def tone() -> Spec:
    """The colour that a row's `tone` names in the palette."""
    scale = {"domain": list(PALETTE), "range": [{"expr": name} for name in PALETTE]}
    return {"field": "tone", "type": "nominal", "scale": scale, "legend": None}


def line(x: Sequence[float], y: Sequence[float | None], **fixed: Any) -> Rows:
    return [{"x": a, "y": b, **fixed} for a, b in zip(x, y, strict=True)]


@dataclass
class Flag:
    """A labelled vertical line."""

    x: float
    text: str
    tone: str = "muted"


def flag_rows(flags: Sequence[Flag], xs: Sequence[float], scale: Scale = "linear") -> Rows:
    """The flags within the span of `xs`, as stairs above the plot, so that no label is crossed."""
    warp = math.log if scale == "log" else float
    low, high = warp(min(xs)), warp(max(xs))
    placed = [((warp(flag.x) - low) / (high - low or 1), flag) for flag in flags]
    placed = [(place, flag) for place, flag in placed if 0 <= place <= 1]
    rightward = sum(place - 0.5 for place, _ in placed) <= 0
    placed.sort(key=lambda pair: pair[0], reverse=rightward)
    rows = []
    for step, (place, flag) in enumerate(placed):
        side = 1 if place < (0.7 if rightward else 0.3) else -1
        rows.append(vars(flag) | {"side": side, "top": -_ROW_HEIGHT * (step + 1)})
    return rows


def flag_layers(x: Spec) -> list[Spec]:
    """Draws the dataset `flags`."""
    encoding, top = {"x": x, "color": tone()}, {"expr": "datum.top"}
    advised = "datum.tone == 'advice'"
    return [
        layer(
            "flags",
            "rule",
            encoding,
            y=top,
            y2="height",
            strokeWidth={"expr": f"{advised} ? 2 : 1"},
        ),
        layer(
            "flags",
            "text",
            encoding | {"text": {"field": "text"}},
            y=top,
            dx={"expr": "6 * datum.side"},
            align={"expr": "datum.side > 0 ? 'left' : 'right'"},
            baseline="top",
            fontWeight={"expr": f"{advised} ? 'bold' : 'normal'"},
        ),
    ]


def reading_rows(
    xs: Sequence[float],
    headings: Sequence[str],
    shares: Mapping[str, Sequence[float | None]],
    scale: Scale = "linear",
) -> Rows:
    """A strip around each of the rising `xs`, whose tip is its heading over the shares there."""
    kept = evenly(len(xs), _MOST_READINGS)
    edges = edges_around([xs[i] for i in kept], scale)
    rows = []
    for i, left, right in zip(kept, edges, edges[1:], strict=False):
        known = {name: share for name, each in shares.items() if (share := each[i]) is not None}
        lines = [f"{name}: {percent(share)}" for name, share in known.items()]
        rows.append({"x": left, "x2": right, "tip": "\n".join([headings[i], *lines])})
    return rows


def reading_layer(x: Spec) -> Spec:
    """Lays the dataset `readings` over the plot, unseen, for the pointer to find."""
    strips = {"x": x, "x2": {"field": "x2"}} | TIP
    return layer("readings", "rect", strips, color=INK, fillOpacity=0) | {"name": "readings"}


def evenly(count: int, most: int) -> list[int]:
    """Up to `most` of `count` places, with both ends."""
    return [round(place) for place in np.linspace(0, count - 1, min(most, count))]


def edges_around(values: Sequence[float], scale: Scale) -> list[float]:
    """The ends of rising values, and the points halfway between neighbours."""
    before, after = np.array(values[:-1]), np.array(values[1:])
    middles = np.sqrt(before * after) if scale == "log" else (before + after) / 2
    return [values[0], *middles.tolist(), values[-1]]


def printable(label: object) -> str:
    """A caller's label, short and without the control characters that XML cannot hold."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 or share == 0 else "under 0.1%"


def figure(value: float) -> str:
    """A number for a label: three digits, or all the whole ones, and a true minus sign."""
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
    return text.replace("-", "−")
