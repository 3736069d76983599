"""A report as one HTML page. The template escapes everything but the charts."""

from typing import TYPE_CHECKING, Any

import numpy as np

import tauwise
from tauwise._errors import require_extra
from tauwise.charts import operating
from tauwise.charts.drawing import SVG, draw
from tauwise.results.display import lines_of
from tauwise.sklearn._pipelines import steps_of

if TYPE_CHECKING:
    from tauwise.report.report import Report

_SHOWN_COLUMNS, _SHOWN_CLASSES, _SHOWN_SUSPECTS = 12, 20, 100


def page_of(report: "Report") -> str:
    require_extra("charts", "jinja2", "vl_convert")
    from jinja2 import Environment, PackageLoader, StrictUndefined

    model, rows = report.model, report.rows
    preparation, names = model.preparation_, getattr(model, "feature_names_in_", None)
    names = preparation.source_columns() if preparation else names

    def name_of(column: int) -> str:
        return f"column {column}" if names is None else str(names[column])

    # A column that became several features counts as the best of them.
    ascending = sorted(model._explained.items(), key=lambda pair: pair[1])
    columns = {name_of(column): share for column, share in ascending}
    counts = np.bincount(rows.labels[rows.labels >= 0])
    suspects = report.suspect_rows[:_SHOWN_SUSPECTS]
    before, last = steps_of(model.estimator_)
    time = report.forecast.get("time")
    environment = Environment(
        loader=PackageLoader("tauwise.report", ""), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(
        report=report,
        objective={name: value for name, value in report.objective.items() if name != "positive"},
        version=tauwise.__version__,
        counts=[(report.classes[k], counts[k]) for k in counts.argsort()[:_SHOWN_CLASSES]],
        total=counts.sum(),
        scored=np.count_nonzero(rows.counts_for),
        groups=None if rows.groups is None else rows.groups.max() + 1,
        time=time,
        weighted=model._held_out.weights is not None,
        trends=sorted({name_of(column) for column in time["trend_columns"]}) if time else [],
        preparation=preparation.columns_ if preparation else [],
        # An estimator's parameters may hold values from the data, so it is only named.
        steps=[type(step).__name__ for step in (*before, last)],
        columns=sorted(columns.items(), key=lambda pair: -pair[1])[:_SHOWN_COLUMNS],
        forecast=lines_of(
            report.forecast | {"warnings": [], "members": None}, report.summary["labels"]
        ),
        scores=report.forecast.plot().svg,
        curves=[draw(chart, SVG).decode() for chart in _curves(report)],
        suspects=zip(
            map(report.place, suspects.tolist()),
            (report.classes[k] for k in rows.labels[suspects]),
            report.suspect_chances,
            strict=False,
        ),
    )


def _curves(report: "Report") -> list[dict[str, Any]]:
    """For many classes there is only the calibration, of each row's likeliest class."""
    rows = report.rows.take(report.rows.counts_for > 0)
    chances, weights = report.probabilities(rows.scores), rows.counts_for
    if report.positive is None:
        right = chances.argmax(axis=1) == rows.labels
        return [operating.calibration(right, chances.max(axis=1), weights, None)]
    positive, expected = rows.labels == report.positive, report.forecast.expected
    ranked = positive, rows.scores if report.positive else -rows.scores, weights, expected
    return [
        operating.roc(*ranked),
        operating.precision_recall(*ranked),
        operating.calibration(
            positive, chances, weights, float(report.probabilities(np.zeros(1))[0])
        ),
    ]
