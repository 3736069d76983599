"""The two classes' scores, and where they are cut."""

import numpy as np

from tauwise_service.charts.parts import (
    ADVICE,
    DASHED,
    MAJORITY,
    MINORITY,
    SOLID,
    Flag,
    Rows,
    Spec,
    along,
    chart,
    figure,
    flag_layers,
    flag_rows,
    layer,
    line,
    number,
    percent,
    series,
    tone,
)
from tauwise_solver.answers.recommendation import Gaussian, Recommendation
from tauwise_solver.questions.logits import ClassLogits, Logits

_DEVIATES = np.linspace(-3.6, 3.6, 91)
_SCORE = along("Score")
_DENSITY = number(
    "y",
    title="Density within the class",
    stack=None,
    scale={"nice": False},
    axis={"labels": False, "grid": False, "titlePadding": 4},
)
_CURVE = {"x": _SCORE, "y": _DENSITY}


def bell_curves(_: object, answer: Recommendation) -> Spec:
    curves: Rows = []
    mistakes: Rows = []
    for name, sign in (("majority", -1), ("minority", 1)):
        bell = _bell(getattr(answer.scores, name), series=name.title(), tone=name)
        curves += bell
        mistakes += [row for row in bell if sign * row["x"] <= 0]

    threshold = answer.recommended.threshold
    flags = [Flag(0, "Cut at 0", "ink")]
    if threshold.value is not None:
        flags.append(Flag(threshold.value, f"Threshold {figure(threshold.value)}", "advice"))
    band = [{"x": ends[0], "x2": ends[1]} for ends in [threshold.interval] if ends]
    span = [row["x"] for row in curves] + [flag.x for flag in flags] + [*(threshold.interval or ())]

    subtitle = f"Cut at 0, it misses {percent(answer.errors.minority)} (dark orange). "
    if threshold.always:
        subtitle += f"No threshold helps: always predict the {threshold.always}."
    else:
        subtitle += f"At the threshold, {percent(threshold.errors.minority)}."
        subtitle += " The band is the threshold's 90% interval." if band else ""
    looks = series({"Minority": (MINORITY, SOLID), "Majority": (MAJORITY, SOLID)})
    return chart(
        "Scores on new data",
        subtitle,
        {"curves": curves, "mistakes": mistakes, "band": band, "flags": flag_rows(flags, span)},
        layer=[
            layer("band", "rect", {"x": _SCORE, "x2": {"field": "x2"}}, color=ADVICE, opacity=0.12),
            layer("curves", "area", _CURVE | {"color": tone()}, opacity=0.1),
            layer("mistakes", "area", _CURVE | {"color": tone()}, opacity=0.4),
            layer("curves", "line", _CURVE | looks),
            *flag_layers(_SCORE),
        ],
    )


def _bell(scores: Gaussian, **fixed: str) -> Rows:
    """With a point at 0 if the curve passes it, where the shading of the errors ends."""
    std = max(scores.std, 1e-12)
    x = scores.mean + std * _DEVIATES
    x = np.union1d(x, np.clip(0, x[0], x[-1]))
    y = np.exp(-0.5 * ((x - scores.mean) / std) ** 2) / (std * np.sqrt(2 * np.pi))
    return line(x.tolist(), y.tolist(), **fixed)


def training_and_test_scores(_: object, answer: Logits) -> Spec:
    rows: dict[str, Rows] = {"training": [], "test": [], "observed": []}
    flags = []
    for name in ("majority", "minority"):
        side: ClassLogits = getattr(answer, name)
        training, test, title = side.training, side.test, name.title()
        rows["training"] += line(
            training.score, training.density, series=f"{title}, training", tone=name
        )
        rows["test"] += line(test.score, test.density, series=f"{title}, new")
        if mass := training.point_mass:
            flags.append(Flag(mass.score, f"{mass.share:.0%} on the margin", name))
        if seen := side.observed:
            bins = zip(seen.edges, seen.edges[1:], seen.density, strict=False)
            rows["observed"] += [{"x": a, "x2": b, "y": y, "tone": name} for a, b, y in bins]
    if answer.threshold is not None:
        flags.append(Flag(answer.threshold, f"Threshold {figure(answer.threshold)}", "advice"))
    span = [row["x"] for part in rows.values() for row in part] + [flag.x for flag in flags]

    looks = series(
        {
            "Minority, training": (MINORITY, SOLID),
            "Minority, new": (MINORITY, DASHED),
            "Majority, training": (MAJORITY, SOLID),
            "Majority, new": (MAJORITY, DASHED),
        }
    )
    bars = _CURVE | {"x2": {"field": "x2"}, "y2": {"datum": 0}, "color": tone()}
    subtitle = "Training pushes its own rows to their side. New rows get no such help."
    return chart(
        "Scores of training rows and of new ones",
        subtitle + (" The bars are the scores that were sent." if rows["observed"] else ""),
        rows | {"flags": flag_rows(flags, span)},
        layer=[
            layer("observed", "rect", bars, opacity=0.25),
            layer("training", "area", _CURVE | {"color": tone()}, opacity=0.18),
            layer("test", "line", _CURVE | looks, strokeWidth=1.5),
            layer("training", "line", _CURVE | looks),
            *flag_layers(_SCORE),
        ],
    )
