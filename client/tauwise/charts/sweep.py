"""Errors along one input, or over two. A large sweep is thinned to what a figure can show."""

from contextlib import suppress

import numpy as np
import orjson

from tauwise.charts import parts
from tauwise.charts.labels import figure
from tauwise.charts.parts import COUNT, PERCENT, PLAIN, Chart, Flag, Rows, Spec, evenly
from tauwise_solver.answers.sweep import Axis, Sweep
from tauwise_solver.questions.recommend import recommend
from tauwise_solver.questions.sweep import SweepQuestion
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Study

MOST_POINTS, MOST_CELLS_ACROSS = 400, 50
_FEW_POINTS = 15

_NAMES = {
    "pi": "the minority's share, π",
    "n": "training rows, n",
    "n_minority": "minority rows",
    "d": "features, d",
    "delta": "rows per feature, n/d",
    "signal": "the signal",
    "tau": "the margin ratio, τ",
    "C": "the inverse penalty, C",
}
_AS_TRAINED = {
    "minority_error": ("Minority", "minority", "solid"),
    "majority_error": ("Majority", "majority", "solid"),
}
_BALANCED = {
    "balanced_error": ("Balanced", "muted", "solid"),
    "threshold_balanced_error": ("Balanced, at the threshold", "advice", "dashed"),
}
_BY_CLASS = {
    "threshold_minority_error": ("Minority, at the threshold", "minority", "dashed"),
    "threshold_majority_error": ("Majority, at the threshold", "majority", "dashed"),
}
_PANELS = {"balanced_error": "Cut at 0", "threshold_balanced_error": "At the recommended threshold"}


def errors_against_inputs(question: SweepQuestion, answer: Sweep) -> Spec:
    return _heat_map(answer) if len(answer.axes) == 2 else _curves(question.study, answer)


def as_csv(answer: Sweep) -> bytes:
    """Every point, as a table."""
    columns = answer.inputs | {name: c for name, c in vars(answer.columns).items() if c}
    # Ten times as fast as the csv module. Cells are numbers and fixed names, so none needs quoting.
    rows = orjson.dumps([list(columns), *zip(*columns.values(), strict=True)])[2:-2]
    return rows.replace(b"],[", b"\r\n").replace(b"null", b"").replace(b'"', b"") + b"\r\n"


def _curves(study: Study, answer: Sweep) -> Spec:
    axis, balanced = answer.axes[0], study.objective.kind == "balanced_error"
    kept = _thinned(axis, MOST_POINTS)
    xs = [axis.values[i] for i in kept]
    shown = _AS_TRAINED | (_BALANCED if balanced else _BY_CLASS)
    shares = {
        name: [getattr(answer.columns, column)[i] for i in kept]
        for column, (name, _, _) in shown.items()
    }

    flags = [Flag(x, "Separability boundary") for x in answer.boundary[axis.input][:1]]
    if now := answer.base[axis.input]:
        flags.append(Flag(now, f"Now {_shown(axis, now)}", "ink"))
    if axis.input == "tau":
        with suppress(Refusal):
            if tau := recommend(study).recommended.tau:
                flags.append(Flag(tau.value, f"Best τ alone {figure(tau.value)}", "advice"))
    if axis.input == "C" and balanced:
        errors = zip(answer.columns.threshold_balanced_error, axis.values, strict=True)
        fitted = {C: error for error, C in errors if error is not None}
        # The least error at an end of the range is no optimum.
        if fitted and min(fitted) < (best := min(fitted, key=fitted.__getitem__)) < max(fitted):
            flags.append(Flag(best, f"Least error at {figure(best)}", "advice"))

    styles = {name: (colour, dashes) for name, colour, dashes in shown.values()}
    chart = Chart(_axis(axis), parts.rate("Error on new data"), styles)
    chart.encodings["undashed"] = chart.encodings["series"] | {"strokeDash": {"value": [1, 0]}}
    curves = parts.lines(xs, shares)
    dots = curves if len(xs) <= _FEW_POINTS else []
    chart.add("line", "x y series", "curves", curves, invalid="break-paths-show-domains")
    chart.add("point", "x y undashed", "dots", dots, size=14, strokeWidth=3, opacity=1)
    chart.add_flags(flags, xs)
    chart.add_readings(xs, [f"At {_shown(axis, x)}" for x in xs], shares)
    subtitle = "The theory's forecast. Solid lines are for the model cut at 0." + _gaps(answer)
    return chart.spec(f"Errors against {_NAMES[axis.input]}", subtitle)


def _heat_map(answer: Sweep) -> Spec:
    across, up = answer.axes
    cells = [
        {"x": x, "x2": x2, "y": y, "y2": y2, "at": i * len(up.values) + j}
        for i, x, x2 in _strips(across)
        for j, y, y2 in _strips(up)
    ]
    base = {"x": answer.base[across.input], "y": answer.base[up.input]}
    inside = all(
        value and min(axis.values) <= value <= max(axis.values)
        for axis, value in zip(answer.axes, base.values(), strict=True)
    )
    boundary, rows = _boundary(answer), []
    for column, panel in _PANELS.items():
        errors = getattr(answer.columns, column)
        rows += [c | {"part": "cell", "panel": panel, "error": errors[c["at"]]} for c in cells]
        rows += [point | {"part": "boundary", "panel": panel} for point in boundary]
        rows += [base | {"part": "now", "panel": panel}] * inside

    plane = {"x": _axis(across), "y": _axis(up, "y")}
    for name, axis in plane.items():
        # Cells with no fit are not drawn, and must not shrink the plane.
        axis["scale"]["domain"] = [cells[0][name], cells[-1][f"{name}2"]]
    legend = {"format": PERCENT, "orient": "right", "gradientLength": 270}
    scale = {"scheme": "yellowgreenblue"}
    fitted = any(row.get("error") is not None for row in rows)
    colour = parts.number("error", title="Error", legend=legend if fitted else None, scale=scale)
    chart = Chart(**plane)
    chart.encodings["error"] = {"fill": colour}
    # An outline of a cell's own colour closes the hairline gaps between cells.
    outline = {"expr": "scale('fill', datum.error)"}
    chart.add("rect", "x y x2 y2 error", "cell", [], stroke=outline, strokeWidth=0.8)
    chart.add("line", "x y order", "boundary", [], color="ink", strokeWidth=4)
    chart.add("line", "x y order", "boundary", [], color="white", strokeWidth=2)
    chart.add("circle", "x y", "now", [], size=90, color="white", stroke="ink", opacity=1)

    notes = ["The line is the separability boundary."] * bool(boundary)
    notes += ["The dot is the request's own point."] * inside
    spec = chart.spec("Balanced error on new data", " ".join(notes) + _gaps(answer), 310, 300)
    return _in_panels(spec, rows)


def _in_panels(spec: Spec, rows: Rows) -> Spec:
    """Vega-Lite facets only one dataset, so each layer picks its `part` out of all the rows."""
    panel = {key: spec.pop(key) for key in ("layer", "width", "height")}
    for layer in panel["layer"]:
        layer["transform"] = [{"filter": {"field": "part", "equal": layer.pop("data")["name"]}}]
    header = {"title": None, "labelColor": {"expr": "ink"}, "labelFontSize": 13, "labelPadding": 6}
    return spec | {
        "datasets": {"rows": rows},
        "data": {"name": "rows"},
        "facet": {"column": {"field": "panel", "sort": list(_PANELS.values()), "header": header}},
        "spacing": 28,
        "spec": panel | {"view": {"fill": {"expr": "grid"}}},
    }


def _thinned(axis: Axis, most: int) -> list[int]:
    """The places of up to `most` of the axis's values, rising, with both ends."""
    _, places = np.unique(axis.values, return_index=True)
    return [int(places[pick]) for pick in evenly(len(places), most)]


def _strips(axis: Axis) -> list[tuple[int, float, float]]:
    """Each value's place, and the edges of its cells: halfway to its neighbours."""
    kept = _thinned(axis, MOST_CELLS_ACROSS)
    values = [float(axis.values[i]) for i in kept]
    if len(kept) == 1:
        return [(kept[0], 0.9 * values[0], 1.1 * values[0] or 1)]
    edges = parts.edges_around(values, axis.scale)
    return list(zip(kept, edges, edges[1:], strict=False))


def _boundary(answer: Sweep) -> Rows:
    """Ordered along the axis that it crosses more of, since it may be upright."""
    points = np.array([answer.boundary[axis.input] for axis in answer.axes])
    if not points.size:
        return []
    crossed = [
        np.ptp(np.searchsorted(np.sort(axis.values), values)) / len(axis.values)
        for axis, values in zip(answer.axes, points, strict=True)
    ]
    order = points[np.argmax(crossed)].argsort()
    order = order[evenly(len(order), MOST_POINTS)]
    return [{"x": x, "y": y, "order": i} for i, (x, y) in enumerate(points.T[order].tolist())]


def _axis(axis: Axis, field: str = "x") -> Spec:
    name = _NAMES[axis.input].removeprefix("the ")
    format = {"pi": PERCENT, "n": COUNT, "n_minority": COUNT, "d": COUNT}.get(axis.input, PLAIN)
    return parts.along(name[0].upper() + name[1:], axis.scale, format, field)


def _shown(axis: Axis, value: float) -> str:
    return f"{figure(100 * value)}%" if axis.input == "pi" else figure(value)


def _gaps(answer: Sweep) -> str:
    status = answer.columns.status
    failed = len(status) - status.count("ok")
    return f" There is no fit at {failed:,} of the {len(status):,} points." if failed else ""
