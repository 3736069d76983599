"""The search for C, the learning curve and the reliability diagram."""

import math

from tauwise.charts.labels import figure, percent
from tauwise.charts.parts import COUNT, Chart, Flag, Rows, Spec, along, line, lines, number, rate
from tauwise.charts.scores import scores_on_new_data
from tauwise_solver.questions.calibration import Calibration
from tauwise_solver.questions.plan import Plan
from tauwise_solver.questions.tune import Tuning
from tauwise_solver.study import Study

_STYLES = [("ink", "solid"), ("majority", "dashed"), ("minority", "dotted"), ("muted", "dashed")]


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

    y = rate(search.measure[0].upper() + search.measure[1:]) | {"scale": {"zero": False}}
    chart = Chart(along("Inverse penalty, C", "log"), y, dict(zip(names, _STYLES, strict=False)))
    chart.add("line", "x y series", "eligible", eligible)
    chart.add("line", "x y series", "tried", tried, strokeOpacity=0.25)
    chart.add_flags([flag], search.C)
    chart.add("circle", "x y", "chosen", chosen, size=90, color="advice", opacity=1)
    return chart.spec(
        "The search for C and the class weight",
        "Each at its own recommended threshold. Faint parts are passed over: optimisers fit them "
        "badly.",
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
    chart = Chart(x, rate(target.measure.replace("_", " ").capitalize()))
    band = [{"x": size, "y": low, "y2": high} for size, low, high in ends]
    level = [{"y": target.value, "text": f"Target {figure(100 * target.value)}%"}]
    chart.add("area", "x y y2", "band", band, color="majority", opacity=0.14)
    chart.add("line", "x y", "curve", line(sizes, curve.error), color="majority")
    chart.add("rule", "y", "target", level, color="advice", strokeDash="dashed", strokeWidth=1.5)
    chart.add("text", "y text", "target", level, x=4, dy=-9, align="left", color="advice")
    chart.add_flags(flags, sizes)
    return chart.spec("The learning curve", subtitle)


def reliability_diagram(_: object, answer: Calibration) -> Spec:
    levels = answer.recalibrated.reliability.confidence
    shares = {
        "As trained": answer.as_trained.reliability.frequency,
        "Rebalanced": answer.rebalanced.reliability.frequency,
        "Recalibrated": answer.recalibrated.reliability.frequency,
    }
    styles = {
        "As trained": ("ink", "solid"),
        "Rebalanced": ("minority", "dashed"),
        "Recalibrated": ("advice", "solid"),
        "Perfect": ("muted", "dotted"),
    }
    whole = {"scale": {"domain": [0, 1]}, "axis": {"format": ".0%", "tickCount": 5}}
    x = number("x", title="Confidence that a row is the minority's", **whole)
    chart = Chart(x, number("y", title="The minority's share of such rows", **whole), styles)
    curves = line([0, 1], [0, 1], series="Perfect") + lines(levels, shares)
    chart.add("line", "x y series", "curves", curves)
    headings = [f"The minority's share at a confidence of {level:.0%}" for level in levels]
    chart.add_readings(levels, headings, shares)
    fit = answer.recalibration
    # Under a strong penalty the two terms are huge and all but cancel, so each needs its digits.
    digits = 3 + int(math.log10(max(abs(fit.offset), 1)))
    slope, offset = (f"{value:.{digits}g}" for value in (fit.slope, abs(fit.offset)))
    formula = f"{slope} · score {'-' if fit.offset < 0 else '+'} {offset}".replace("-", "−")
    subtitle = f"The recalibrated probability is sigmoid({formula})."
    return chart.spec("Reliability of the probabilities", subtitle, width=460, height=400)
