"""The two classes' scores, and the thresholds on them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.special import ndtr

from tauwise._typing import Array
from tauwise.charts.labels import percent
from tauwise.charts.parts import FINE, Chart, Flag, Rows, Spec, along, line, number
from tauwise.results.printing import printed_threshold
from tauwise_solver.answers.recommendation import Gaussian, Recommendation
from tauwise_solver.questions.logits import ClassLogits, Distribution, Logits
from tauwise_solver.study import ScoresStudy, Study
from tauwise_solver.summaries.scores import ClassScores, HeldOutScores

_CLASSES = ("majority", "minority")
_DEVIATES = np.linspace(-3.6, 3.6, 91)
_READINGS = 80
# A class's real scores are drawn from these quantiles, so that no outlier sets the scale.
_LEVELS = np.linspace(0.0025, 0.9975, 200)
_SMOOTH_POINTS = 161
_SCORE = along("Score", format=FINE)
_DENSITY = number(
    "y",
    title="Density within the class",
    stack=None,
    scale={"nice": False},
    axis={"labels": False, "grid": False, "titlePadding": 4},
)


@dataclass
class _Curve:
    """A distribution at rising scores."""

    x: Array
    density: Array
    below: Array
    """The share of rows below each score."""

    def share_below(self, scores: Array) -> Array:
        return np.interp(scores, self.x, self.below, left=0, right=1)


def scores_on_new_data(study: Study | ScoresStudy, answer: Recommendation) -> Spec:
    """The real scores where there are any, and otherwise the theory's Gaussians."""
    held_out = study.dataset if isinstance(study, ScoresStudy) else None
    assert answer.scores, "every kind of dataset gives them"
    threshold = answer.recommended.threshold
    default = 0.5 if held_out and held_out.probabilities else 0.0
    spread = min(answer.scores.minority.std, answer.scores.majority.std)
    if held_out:
        curves = _smoothed(held_out, default)
    else:
        curves = {name: _gaussian(getattr(answer.scores, name)) for name in _CLASSES}
    sides = {name: 1 if name == threshold.above else -1 for name in _CLASSES}

    drawn: Rows = []
    for name, curve in curves.items():
        drawn += line(curve.x.tolist(), curve.density.tolist(), series=name.title(), tone=name)
    mistakes = [row for row in drawn if sides[row["tone"]] * (row["x"] - default) <= 0]

    as_trained = Flag(default, f"Cut at {default:g}", "ink")
    advised = []
    if (value := threshold.value) is not None:
        # Rounding must not carry the threshold past a score that many rows share.
        room = 100 * _distance_to_ties(value, held_out) if held_out else spread
        advised = [_threshold_flag(value, min(spread, room))]
    flags, span = _within_reach([as_trained, *advised], curves.values(), threshold.interval)
    ends = np.clip(threshold.interval, *span).tolist() if threshold.interval else None
    band = [{"x": ends[0], "x2": ends[1]}] if ends else []

    chart = Chart(_SCORE, _DENSITY, {name.title(): (name, "solid") for name in _CLASSES[::-1]})
    chart.add("rect", "x x2", "band", band, color="advice", opacity=0.12)
    chart.add("area", "x y tone", "curves", drawn, opacity=0.1)
    chart.add("area", "x y tone", "mistakes", mistakes, opacity=0.4)
    chart.add("line", "x y series", "curves", drawn)
    chart.add_flags(flags, span)
    grid = np.linspace(*span, _READINGS)
    below = {name: curve.share_below(grid) for name, curve in curves.items()}
    wrong = {name: share if sides[name] > 0 else 1 - share for name, share in below.items()}
    shares = {"Minority missed": wrong["minority"], "Majority flagged": wrong["majority"]}
    _add_readings(chart, grid, "Held-out rows, cut at" if held_out else "Cut at", shares, spread)

    subtitle = as_trained.text + ("" if as_trained in flags else " (off the chart)")
    subtitle += f", it misses {percent(answer.errors.minority)} of the minority. "
    if threshold.always:
        subtitle += f"No threshold helps: always predict the {threshold.always}."
    else:
        where = "" if advised[0] in flags else " (off the chart)"
        subtitle += f"At the threshold{where}, {percent(threshold.errors.minority)}."
        subtitle += " The band is its 90% interval." if ends else ""
    title = "Scores of held-out rows, smoothed" if held_out else "Scores on new data"
    return chart.spec(title, subtitle)


def training_and_test_scores(_: object, answer: Logits) -> Spec:
    rows: dict[str, Rows] = {"training": [], "new": [], "observed": []}
    curves: dict[str, _Curve] = {}
    flags = []
    for name in _CLASSES:
        side: ClassLogits = getattr(answer, name)
        for part, scores in (("training", side.training), ("new", side.test)):
            title = f"{name.title()}, {part}"
            rows[part] += line(scores.score, scores.density, series=title, tone=name)
            curves[title] = _integrated(scores)
        if mass := side.training.point_mass:
            flags.append(Flag(mass.score, f"{mass.share:.0%} on the margin", name))
        if seen := side.observed:
            bins = zip(seen.edges, seen.edges[1:], seen.density, strict=False)
            rows["observed"] += [{"x": a, "x2": b, "y": y, "tone": name} for a, b, y in bins]
    spread = min(answer.minority.test.std, answer.majority.test.std)
    if (value := answer.threshold) is not None:
        flags.append(_threshold_flag(value, spread))
    flags, span = _within_reach(flags, curves.values())

    titles = sorted(curves, reverse=True)
    styles = product(("minority", "majority"), ("solid", "dashed"))
    chart = Chart(_SCORE, _DENSITY, dict(zip(titles, styles, strict=True)))
    chart.encodings["from_0"] = {"y2": {"datum": 0}}
    chart.add("rect", "x x2 y from_0 tone", "observed", rows["observed"], opacity=0.25)
    chart.add("area", "x y tone", "training", rows["training"], opacity=0.18)
    chart.add("line", "x y series", "test", rows["new"], strokeWidth=1.5)
    chart.add("line", "x y series", "training", rows["training"])
    chart.add_flags(flags, span)
    grid = np.linspace(*span, _READINGS)
    shares = {title: curves[title].share_below(grid) for title in titles}
    _add_readings(chart, grid, "Rows below", shares, spread)
    subtitle = "Training pushes its own rows to their side. New rows get no such help."
    subtitle += " The bars are the scores that were sent." if rows["observed"] else ""
    return chart.spec("Scores of training rows and of new ones", subtitle)


def _gaussian(scores: Gaussian) -> _Curve:
    std = max(scores.std, 1e-12)
    x = _with_point_at(0, scores.mean + std * _DEVIATES)
    deviates = (x - scores.mean) / std
    return _Curve(x, _normal_density(deviates) / std, ndtr(deviates))


def _smoothed(held_out: HeldOutScores, default: float) -> dict[str, _Curve]:
    """Gaussian kernels at each class's quantiles, of Silverman's width, keep skew and clusters."""
    classes: dict[str, ClassScores] = {name: getattr(held_out, name) for name in _CLASSES}
    quantiles = {name: np.interp(_LEVELS, c.positions, c.scores) for name, c in classes.items()}
    # Tied scores have no width of their own.
    narrowest = np.ptp(list(quantiles.values())) / 100 or 1
    curves = {}
    for name, kept in classes.items():
        centres = quantiles[name]
        scale = min(centres.std(), np.ptp(np.percentile(centres, [25, 75])) / 1.34)
        width = max(0.9 * scale * kept.independent_rows**-0.2, narrowest)
        ends = np.array([centres[0] - 3 * width, centres[-1] + 3 * width])
        low, high = ends.clip(0, 1) if held_out.probabilities else ends
        x = _with_point_at(default, np.linspace(low, high, _SMOOTH_POINTS))
        density = _normal_density((x[:, None] - centres) / width).mean(axis=1) / width
        curves[name] = _Curve(x, density, np.interp(x, kept.scores, kept.positions, 0, 1))
    return curves


def _integrated(scores: Distribution) -> _Curve:
    x, density = np.array(scores.score), np.array(scores.density)
    below = np.append(0, np.cumsum(np.diff(x) * (density[1:] + density[:-1]) / 2))
    if mass := scores.point_mass:
        below += mass.share * (x > mass.score)
    return _Curve(x, density, below.clip(0, 1))


def _normal_density(deviates: Array) -> Array:
    return np.asarray(np.exp(-0.5 * deviates**2) / np.sqrt(2 * np.pi))


def _with_point_at(threshold: float, x: Array) -> Array:
    """The shading of the errors ends at the threshold, if the curve passes it."""
    return np.union1d(x, np.clip(threshold, x[0], x[-1]))


def _within_reach(
    flags: Sequence[Flag], curves: Iterable[_Curve], interval: Sequence[float] | None = None
) -> tuple[list[Flag], tuple[float, float]]:
    """The flags that leave the curves half of the axis, and the axis's ends.

    Under a strong penalty all the scores lie far from 0, and an axis that took it in would show
    them as one line.
    """
    ends = [float(end) for curve in curves for end in curve.x[[0, -1]]]
    room = (max(ends) - min(ends)) / 2
    low, high = min(ends) - room, max(ends) + room
    near = [flag for flag in flags if low <= flag.x <= high]
    ends += [flag.x for flag in near] + [min(max(end, low), high) for end in interval or ()]
    return near, (min(ends), max(ends))


def _distance_to_ties(value: float, held_out: HeldOutScores) -> float:
    kept = (held_out.minority.scores, held_out.majority.scores)
    tied = [low for scores in kept for low, high in pairwise(scores) if low == high]
    return min((abs(score - value) for score in tied), default=math.inf)


def _threshold_flag(value: float, spread: float) -> Flag:
    return Flag(value, f"Threshold {printed_threshold(value, spread)}".replace("-", "−"), "advice")


def _add_readings(chart: Chart, xs: Array, heading: str, shares: Spec, spread: float) -> None:
    headings = [f"{heading} {printed_threshold(x, spread).replace('-', '−')}" for x in xs]
    chart.add_readings(xs.tolist(), headings, shares)
