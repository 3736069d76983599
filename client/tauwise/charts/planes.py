"""Charts of a plane: the phases of high imbalance, and two classes' joint logits."""

import numpy as np

from tauwise.charts.classes import error_against_size
from tauwise.charts.labels import figure, printable
from tauwise.charts.parts import Chart, Rows, Spec, along
from tauwise_solver.multiclass.answer import JointLogits, MulticlassForecast, PairLogits
from tauwise_solver.questions.high_imbalance import HighImbalance

_PHASES = {
    "high_signal": ("majority", (0.3, 0.75), ["High signal", "τ is needless"]),
    "moderate_signal": ("advice", (0.8, 0.6), ["Moderate signal", "τ is crucial"]),
    "low_signal": ("minority", (0.8, 0.18), ["Low signal", "no τ helps"]),
}
# The radius that holds 90% of a standard Gaussian in the plane.
_RADIUS = np.sqrt(-2 * np.log(0.1))


def phase_diagram(_: object, answer: HighImbalance) -> Spec:
    corners: Rows = []
    names: Rows = []
    for region in answer.diagram.regions:
        _colour, (x, y), text = _PHASES[region.phase]
        corners += _outline(np.array(region.corners), phase=": ".join(text))
        names.append({"x": x, "y": y, "text": text})
    point = [{"x": at[0], "y": at[1]} for at in [answer.diagram.point] if at]

    if answer.tau_exponent:
        low, high = map(figure, answer.tau_exponent)
        subtitle = f"At the dot both errors vanish with τ = d^r, for r from {low} to {high}."
    elif answer.phase == "low_signal":
        subtitle = "At the dot no τ does better than guessing."
    else:
        subtitle = "The theorem does not say what happens here."
    signal = along("Growth of the signal, b", field="y")
    signal["axis"]["grid"] = False
    chart = Chart(along("Scarcity of the minority, a − c"), signal)
    # A far point squeezes the regions until their names must move to a legend.
    roomy = np.ptp([[row["x"], row["y"]] for row in corners + point], axis=0).max() < 1.4
    colours = {": ".join(text): {"expr": colour} for colour, _, text in _PHASES.values()}
    fill = {
        "field": "phase",
        "scale": {"domain": list(colours), "range": list(colours.values())},
        "legend": None if roomy else {"title": None, "symbolType": "square", "symbolOpacity": 0.25},
    }
    chart.encodings["phase"] = {"fill": fill}
    chart.add("line", "x y order phase", "corners", corners, stroke="paper", fillOpacity=0.18)
    chart.add("text", "x y text", "names", names if roomy else [], fontSize=13, lineHeight=17)
    chart.add("circle", "x y", "point", point, size=140, color="ink", stroke="paper", opacity=1)
    return chart.spec("The phases of high imbalance", subtitle, width=480, height=380)


def many_classes(question: object, answer: MulticlassForecast) -> Spec:
    """Only the theory gives joint logits. A fitted model's classes are drawn by their rows."""
    return _joint_logits(answer.logits) if answer.logits else error_against_size(question, answer)


def _joint_logits(logits: JointLogits) -> Spec:
    points: Rows = []
    rings: Rows = []
    names: Rows = []
    for each, colour in zip(logits.classes, ("majority", "minority"), strict=True):
        points += [{"x": x, "y": y, "tone": colour} for x, y in each.training]
        ring = _ring(each)
        rings += _outline(ring, tone=colour)
        # Each name sits on the far side of its own class: below the first, above the second.
        own = np.vstack([ring, each.training])
        x, y = own[own[:, 1].argmax() if names else own[:, 1].argmin()].tolist()
        text = f"Class {printable(each.label)}"
        names.append({"x": x, "y": y, "dy": -12 if names else 14, "text": text, "tone": colour})

    first, second = (f"Logit of class {printable(label)}" for label in logits.pair)
    axes = along(first), along(second, field="y")
    for axis in axes:
        axis["scale"]["padding"] = 28
    reach = np.array([[row["x"], row["y"]] for row in points + rings])
    low, high = float(reach.min(axis=0).max()), float(reach.max(axis=0).min())
    tie = [{"x": end, "y": end} for end in (low, high) if low < high]
    chart = Chart(*axes)
    chart.add("line", "x y", "tie", tie, color="ink", strokeWidth=1)
    chart.add("circle", "x y tone", "points", points, size=22, opacity=0.55)
    chart.add("line", "x y tone order", "rings", rings, strokeDash="dashed")
    chart.add("text", "x y tone text", "names", names, dy={"expr": "datum.dy"}, fontWeight="bold")
    key = "Dots simulate training rows. Rings hold 90% of new rows. On the line the classes tie."
    return chart.spec("Joint logits of two classes", key, width=480, height=420)


def _ring(logits: PairLogits) -> np.ndarray:
    variances, directions = np.linalg.eigh(logits.covariance)
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    circle = _RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    ring: np.ndarray = logits.mean + (circle * np.sqrt(variances.clip(0))) @ directions.T
    return ring


def _outline(corners: np.ndarray, **fixed: str) -> Rows:
    closed = np.vstack([corners, corners[:1]]).tolist()
    return [{"x": x, "y": y, "order": i, **fixed} for i, (x, y) in enumerate(closed)]
