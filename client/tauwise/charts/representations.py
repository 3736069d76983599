"""The forms in which an answer can be had: JSON always, and for some a chart or a table."""

from collections.abc import Callable
from typing import Any

import orjson

from tauwise.charts.curves import learning_curve, reliability_diagram, search_for_C
from tauwise.charts.drawing import PNG, SVG, VEGA_LITE, draw
from tauwise.charts.parts import Spec
from tauwise.charts.planes import many_classes, phase_diagram
from tauwise.charts.scores import scores_on_new_data, training_and_test_scores
from tauwise.charts.sweep import errors_against_inputs
from tauwise_solver.answers.sweep import Sweep
from tauwise_solver.ask import QUESTIONS
from tauwise_solver.encoding import to_json

JSON, CSV = "application/json", "text/csv"

CHARTS: dict[str, Callable[[Any, Any], Spec]] = {
    "recommend": scores_on_new_data,
    "tune": search_for_C,
    "calibration": reliability_diagram,
    "logits": training_and_test_scores,
    "plan": learning_curve,
    "sweep": errors_against_inputs,
    "high-imbalance": phase_diagram,
    "multiclass": many_classes,
}


def media_types(name: str) -> tuple[str, ...]:
    tables = (CSV,) if name == "sweep" else ()
    return (JSON, *tables, SVG, PNG, VEGA_LITE) if name in CHARTS else (JSON,)


def represent(name: str, question: Any, media_type: str) -> bytes:
    """Solve a question that has been parsed, and write its answer."""
    answer = QUESTIONS[name].solve(question)
    if media_type == JSON:
        return to_json(answer)
    if media_type == CSV:
        return _as_csv(answer)
    return draw(CHARTS[name](question, answer), media_type)


def represent_body(name: str, body: bytes, media_type: str) -> bytes:
    return represent(name, QUESTIONS[name].parse(body), media_type)


def _as_csv(answer: Sweep) -> bytes:
    columns = answer.inputs | {name: c for name, c in vars(answer.columns).items() if c}
    # Ten times as fast as the csv module. Cells are numbers and fixed names, so none needs quoting.
    rows = orjson.dumps([list(columns), *zip(*columns.values(), strict=True)])[2:-2]
    return rows.replace(b"],[", b"\r\n").replace(b"null", b"").replace(b'"', b"") + b"\r\n"
