"""The look that all charts share, and the pieces that they are made of.

Whatever depends on an answer goes in a chart's `datasets` or `title` if it can. The explorer then
moves a chart by swapping its rows, which is far quicker than compiling it again.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from tauwise.charts.labels import percent

Spec = dict[str, Any]
Rows = list[dict[str, Any]]
Scale = Literal["linear", "log"]
Styles = Mapping[str, tuple[str, str]]
"""For each series, the names of its colour and of its dashes."""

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
_COLOURS = {name: {"expr": name} for name in PALETTE}
_INK, _MUTED, _GRID = (_COLOURS[name] for name in ("ink", "muted", "grid"))
_DASHES = {"solid": [1, 0], "dashed": [6, 4], "dotted": [2, 3]}
PLAIN, FINE, COUNT, PERCENT = ".6~g", ".14~g", ",.12~r", ".3~p"
"""Formats of an axis's numbers."""

_TEXT = {"labelColor": _MUTED, "titleColor": _MUTED, "labelFontSize": 12, "titleFontSize": 12}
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
        "gridColor": _GRID,
        "domainColor": _MUTED,
        "tickColor": _MUTED,
        "tickCount": 6,
    },
    "axisX": {"grid": False},
    "axisY": {"domain": False, "ticks": False},
    "legend": _TEXT
    | {
        "labelColor": _INK,
        "titleFontWeight": "normal",
        "orient": "bottom",
        "columnPadding": 16,
        "labelLimit": 260,
        "symbolSize": 300,
        "symbolStrokeWidth": 2.5,
    },
    "title": {
        "anchor": "start",
        "color": _INK,
        "fontSize": 16,
        "offset": 14,
        "subtitleColor": _MUTED,
        "subtitleFontSize": 12.5,
        "subtitlePadding": 7,
    },
    "line": {"strokeWidth": 2.25, "strokeJoin": "round"},
    "text": {"fontSize": 12, "color": _INK},
}
_TONES = {"domain": list(PALETTE), "range": list(_COLOURS.values())}
_ENCODINGS: Spec = {
    **{name: {name: {"field": name}} for name in ("x2", "y2", "text")},
    "order": {"order": {"field": "order", "type": "quantitative"}},
    "tip": {"tooltip": {"field": "tip"}},
    "tone": {"color": {"field": "tone", "type": "nominal", "scale": _TONES, "legend": None}},
}
"""How each field of a row is shown. A `tone` names a colour, and a `tip` is a tooltip's text."""
_ROW_HEIGHT = 17
_MOST_READINGS = 80


class Flag(NamedTuple):
    """A labelled vertical line."""

    x: float
    text: str
    tone: str = "muted"


class Chart:
    """Layers of marks on one pair of axes."""

    def __init__(self, x: Spec, y: Spec, series: Styles | None = None) -> None:
        self.encodings = _ENCODINGS | {"x": {"x": x}, "y": {"y": y}}
        self.layers: list[Spec] = []
        self._datasets: dict[str, Rows] = {}
        self._scale: Scale = x["scale"].get("type", "linear")
        if series:
            self.encodings["series"] = _series(series)

    def add(self, mark: str, fields: str, dataset: str, rows: Rows, **style: Any) -> None:
        """Draw a mark for each row, from the `fields` that are named, such as "x y tone".

        `style` has Vega-Lite's properties of the mark. Colours and dashes may be given by name.
        """
        encoding = {
            key: how for name in fields.split() for key, how in self.encodings[name].items()
        }
        named: Spec = _COLOURS | _DASHES
        style = {key: named.get(str(value), value) for key, value in style.items()}
        self._datasets[dataset] = rows
        self.layers.append(
            {"data": {"name": dataset}, "mark": {"type": mark, **style}, "encoding": encoding}
        )

    def add_flags(self, flags: Sequence[Flag], xs: Sequence[float]) -> None:
        """Those within the span of `xs`, as stairs above the plot, so that no label is crossed."""
        warp = math.log if self._scale == "log" else float
        low, high = warp(min(xs)), warp(max(xs))
        placed = [((warp(flag.x) - low) / (high - low or 1), flag) for flag in flags]
        placed = [(place, flag) for place, flag in placed if 0 <= place <= 1]
        rightward = sum(place - 0.5 for place, _ in placed) <= 0
        placed.sort(key=lambda pair: pair[0], reverse=rightward)
        rows = []
        for step, (place, flag) in enumerate(placed):
            side = 1 if place < (0.7 if rightward else 0.3) else -1
            rows.append(flag._asdict() | {"side": side, "top": -_ROW_HEIGHT * (step + 1)})
        top, advised = {"expr": "datum.top"}, "datum.tone == 'advice'"
        width = {"expr": f"{advised} ? 2 : 1"}
        self.add("rule", "x tone", "flags", rows, y=top, y2="height", strokeWidth=width)
        font = {"baseline": "top", "fontWeight": {"expr": f"{advised} ? 'bold' : 'normal'"}}
        self.add("text", "x tone text", "flags", rows, y=top, **beside(6), **font)

    def add_readings(
        self, xs: Sequence[float], headings: Sequence[str], shares: Mapping[str, Any]
    ) -> None:
        """An unseen strip around each of the rising `xs`, whose tooltip gives the shares there."""
        kept = evenly(len(xs), _MOST_READINGS)
        edges = edges_around([xs[i] for i in kept], self._scale)
        rows = []
        for i, left, right in zip(kept, edges, edges[1:], strict=False):
            texts = [f"{name}: {percent(s[i])}" for name, s in shares.items() if s[i] is not None]
            rows.append({"x": left, "x2": right, "tip": "\n".join([headings[i], *texts])})
        self.add("rect", "x x2 tip", "readings", rows, color="ink", fillOpacity=0)
        self.layers[-1]["name"] = "readings"

    def spec(self, title: str, subtitle: str, width: int = 640, height: int = 320) -> Spec:
        """The whole Vega-Lite specification."""
        return {
            "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
            "title": {"text": title, "subtitle": subtitle},
            "width": width,
            "height": height,
            "padding": 20,
            "background": _COLOURS["paper"],
            "params": [{"name": name, "value": colour} for name, colour in PALETTE.items()],
            "config": _CONFIG,
            "datasets": self._datasets,
            "layer": self.layers,
        }


def beside(gap: int) -> Spec:
    """The style of a text that stands on its row's `side`, 1 or −1, of its point."""
    align = "datum.side > 0 ? 'left' : 'right'"
    return {"dx": {"expr": f"{gap} * datum.side"}, "align": {"expr": align}}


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


def _series(styles: Styles) -> Spec:
    """Encodes each row's `series` as a colour and a dash, with one legend for both."""
    colours = {"domain": list(styles), "range": [_COLOURS[name] for name, _ in styles.values()]}
    dashes = {"domain": list(styles), "range": [_DASHES[name] for _, name in styles.values()]}
    field = {"field": "series", "type": "nominal", "title": None}
    legend = {"symbolType": "stroke", "symbolOpacity": 1}
    return {
        "stroke": field | {"scale": colours, "legend": legend},
        "strokeDash": field | {"scale": dashes},
    }


def line(x: Sequence[float], y: Sequence[float | None], **fixed: Any) -> Rows:
    return [{"x": a, "y": b, **fixed} for a, b in zip(x, y, strict=True)]


def lines(x: Sequence[float], ys: Mapping[str, Sequence[float | None]]) -> Rows:
    """The rows of several series."""
    return [row for name, y in ys.items() for row in line(x, y, series=name)]


def evenly(count: int, most: int) -> list[int]:
    """Up to `most` of `count` places, with both ends."""
    return [round(place) for place in np.linspace(0, count - 1, min(most, count))]


def edges_around(values: Sequence[float], scale: Scale) -> list[float]:
    """The ends of rising values, and the points halfway between neighbours."""
    before, after = np.array(values[:-1]), np.array(values[1:])
    middles = np.sqrt(before * after) if scale == "log" else (before + after) / 2
    return [values[0], *middles.tolist(), values[-1]]
