"""Charts of a plane: the phases of high imbalance, and two classes' joint logits."""

import numpy as np

from tauwise.charts.classes import error_against_size
from tauwise.charts.parts import (
    ADVICE,
    DASHED,
    INK,
    MAJORITY,
    MINORITY,
    PAPER,
    Rows,
    Spec,
    along,
    chart,
    figure,
    layer,
    number,
    printable,
    tone,
)
from tauwise_solver.multiclass.answer import ClassLogits, JointLogits, MulticlassForecast
from tauwise_solver.questions.high_imbalance import HighImbalance

_PHASES = {
    "high_signal": (MAJORITY, (0.3, 0.75), ["High signal", "τ is needless"]),
    "moderate_signal": (ADVICE, (0.8, 0.6), ["Moderate signal", "τ is crucial"]),
    "low_signal": (MINORITY, (0.8, 0.18), ["Low signal", "no τ helps"]),
}
# The radius that holds 90% of a standard Gaussian in the plane.
_RADIUS = np.sqrt(-2 * np.log(0.1))
_TEXT = {"text": {"field": "text"}}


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
    plane = {
        "x": along("Scarcity of the minority, a − c"),
        "y": along("Growth of the signal, b", field="y"),
    }
    plane["y"]["axis"]["grid"] = False
    # A far point squeezes the regions until their names must move to a legend.
    roomy = np.ptp([[row["x"], row["y"]] for row in corners + point], axis=0).max() < 1.4
    colours = {": ".join(text): colour for colour, _, text in _PHASES.values()}
    fill = {
        "field": "phase",
        "scale": {"domain": list(colours), "range": list(colours.values())},
        "legend": None if roomy else {"title": None, "symbolType": "square", "symbolOpacity": 0.25},
    }
    regions = plane | {"order": number("order"), "fill": fill}
    return chart(
        "The phases of high imbalance",
        subtitle,
        {"corners": corners, "names": names if roomy else [], "point": point},
        width=480,
        height=380,
        layer=[
            layer("corners", "line", regions, stroke=PAPER, fillOpacity=0.18),
            layer("names", "text", plane | _TEXT, fontSize=13, lineHeight=17),
            layer("point", "circle", plane, size=140, color=INK, stroke=PAPER, opacity=1),
        ],
    )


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
    plane = {"x": along(first), "y": along(second, field="y")}
    for axis in plane.values():
        axis["scale"]["padding"] = 28
    reach = np.array([[row["x"], row["y"]] for row in points + rings])
    low, high = float(reach.min(axis=0).max()), float(reach.max(axis=0).min())
    tie = [{"x": end, "y": end} for end in (low, high) if low < high]
    toned = plane | {"color": tone()}
    return chart(
        "Joint logits of two classes",
        "Dots simulate training rows. Rings hold 90% of new rows. On the line the classes tie.",
        {"points": points, "rings": rings, "names": names, "tie": tie},
        width=480,
        height=420,
        layer=[
            layer("tie", "line", plane, color=INK, strokeWidth=1),
            layer("points", "circle", toned, size=22, opacity=0.55),
            layer("rings", "line", toned | {"order": number("order")}, strokeDash=DASHED),
            layer("names", "text", toned | _TEXT, dy={"expr": "datum.dy"}, fontWeight="bold"),
        ],
    )


def _ring(logits: ClassLogits) -> np.ndarray:
    variances, directions = np.linalg.eigh(logits.covariance)
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    circle = _RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    ring: np.ndarray = logits.mean + (circle * np.sqrt(variances.clip(0))) @ directions.T
    return ring


def _outline(corners: np.ndarray, **fixed: str) -> Rows:
    closed = np.vstack([corners, corners[:1]]).tolist()
    return [{"x": x, "y": y, "order": i, **fixed} for i, (x, y) in enumerate(closed)]
