"""The search for C, the learning curve and the reliability diagram."""

import math

from tauwise.charts.parts import (
    ADVICE,
    COUNT,
    DASHED,
    DOTTED,
    INK,
    MAJORITY,
    MINORITY,
    MUTED,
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
    rate,
    reading_layer,
    reading_rows,
    series,
)
from tauwise.charts.scores import scores_on_new_data
from tauwise_solver.questions.calibration import Calibration
from tauwise_solver.questions.plan import Plan
from tauwise_solver.questions.tune import Tuning
from tauwise_solver.study import Study

_WEIGHT_LOOKS = [(INK, SOLID), (MAJORITY, DASHED), (MINORITY, DOTTED), (MUTED, DASHED)]


def search_for_C(study: Study, answer: Tuning) -> Spec:
    if (search := answer.search) is None:
        return scores_on_new_data(study, answer)
    names = [curve.name.replace("_", " ").capitalize() for curve in search.curves]
    tried: Rows = []
    eligible: Rows = []
    for name, curve in zip(names, search.curves, strict=True):
        tried += line(search.C, curve.loss, series=name)
        trusted = [y if ok else None for y, ok in zip(curve.loss, curve.eligible, strict=True)]
        eligible += line(search.C, trusted, series=name)
    C = search.C[search.chosen_point]
    chosen = [{"x": C, "y": search.curves[search.chosen_curve].loss[search.chosen_point]}]
    flag = Flag(C, f"C = {figure(C)}, {names[search.chosen_curve].lower()}", "advice")

    x = along("Inverse penalty, C", "log")
    y = rate(search.measure[0].upper() + search.measure[1:]) | {"scale": {"zero": False}}
    drawn = {"x": x, "y": y} | series(dict(zip(names, _WEIGHT_LOOKS, strict=False)))
    return chart(
        "The search for C and the class weight",
        "Each at its own recommended threshold. Faint parts are passed over: optimisers fit them "
        "badly.",
        {"tried": tried, "eligible": eligible, "chosen": chosen}
        | {"flags": flag_rows([flag], search.C, "log")},
        layer=[
            layer("eligible", "line", drawn),
            layer("tried", "line", drawn, strokeOpacity=0.25),
            *flag_layers(x),
            layer("chosen", "circle", {"x": x, "y": y}, size=90, color=ADVICE, opacity=1),
        ],
    )


def learning_curve(_: object, answer: Plan) -> Spec:
    curve, target = answer.curve, answer.target
    counted = "n" if answer.grow == "both" else "n_minority"
    sizes: list[float] = getattr(curve, counted)
    ends = zip(sizes, curve.low or (), curve.high or (), strict=False)
    flags = []
    if answer.present:
        now = getattr(answer.present, counted)
        flags.append(Flag(now, f"Now {figure(now)}", "ink"))
    if needed := getattr(answer, counted):
        flags.append(Flag(needed, f"Reached at {figure(needed)}", "advice"))

    subtitle = "At the recommended threshold. "
    subtitle += "" if answer.attainable else "No size reaches the target. "
    subtitle += f"The floor is {percent(answer.floor)}."
    subtitle += " The band is a 90% interval." if curve.low else ""
    x = along("Training rows, n" if answer.grow == "both" else "Minority rows", "log", COUNT)
    y = rate(target.measure.replace("_", " ").capitalize())
    band, label = {"x": x, "y": y, "y2": {"field": "y2"}}, {"y": y, "text": {"field": "text"}}
    return chart(
        "The learning curve",
        subtitle,
        {
            "curve": line(sizes, curve.error),
            "band": [{"x": size, "y": low, "y2": high} for size, low, high in ends],
            "target": [{"y": target.value, "text": f"Target {figure(100 * target.value)}%"}],
            "flags": flag_rows(flags, sizes, "log"),
        },
        layer=[
            layer("band", "area", band, color=MAJORITY, opacity=0.14),
            layer("curve", "line", {"x": x, "y": y}, color=MAJORITY),
            layer("target", "rule", {"y": y}, color=ADVICE, strokeDash=DASHED, strokeWidth=1.5),
            layer("target", "text", label, x=4, dy=-9, align="left", color=ADVICE),
            *flag_layers(x),
        ],
    )


def reliability_diagram(_: object, answer: Calibration) -> Spec:
    curves = line([0, 1], [0, 1], series="Perfect")
    confidences = {
        "As trained": answer.as_trained,
        "Rebalanced": answer.rebalanced,
        "Recalibrated": answer.recalibrated,
    }
    levels = answer.recalibrated.reliability.confidence
    shares = {name: each.reliability.frequency for name, each in confidences.items()}
    for name, frequency in shares.items():
        curves += line(levels, frequency, series=name)
    headings = [f"The minority's share at a confidence of {level:.0%}" for level in levels]
    looks = {
        "As trained": (INK, SOLID),
        "Rebalanced": (MINORITY, DASHED),
        "Recalibrated": (ADVICE, SOLID),
        "Perfect": (MUTED, DOTTED),
    }
    whole = {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "tickCount": 5}}
    x = number("x", title="Confidence that a row is the minority's", **whole)
    y = number("y", title="The minority's share of such rows", **whole)
    fit = answer.recalibration
    # Under a strong penalty the two terms are huge and all but cancel, so each needs its digits.
    digits = 3 + int(math.log10(max(abs(fit.offset), 1)))
    slope, offset = (f"{value:.{digits}g}" for value in (fit.slope, abs(fit.offset)))
    formula = f"{slope} · score {'-' if fit.offset < 0 else '+'} {offset}".replace("-", "−")
    return chart(
        "Reliability of the probabilities",
        f"The recalibrated probability is sigmoid({formula}).",
        {"curves": curves, "readings": reading_rows(levels, headings, shares)},
        width=460,
        height=400,
        layer=[layer("curves", "line", {"x": x, "y": y} | series(looks)), reading_layer(x)],
    )
