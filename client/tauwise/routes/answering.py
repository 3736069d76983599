"""From a route's name and body to its answer, in the form that is asked for.

A server calls these by name in other processes, so each takes the route's name and not the route.
"""

from functools import cache
from typing import Any

from tauwise.charts.drawing import PNG, SVG, VEGA_LITE, draw
from tauwise.routes.table import ROUTES
from tauwise_solver.ask import Question
from tauwise_solver.encoding import to_json
from tauwise_solver.refusal import Refusal

JSON, CSV = "application/json", "text/csv"


def question_of(name: str) -> Question:
    question = ROUTES[name].question
    assert isinstance(question, Question), "one that is asked in parts has `work_of`"
    return question


@cache
def media_types(name: str) -> tuple[str, ...]:
    route = ROUTES[name]
    return (JSON, *([CSV] if route.csv else ()), *((SVG, PNG, VEGA_LITE) if route.chart else ()))


def not_acceptable(name: str) -> Refusal:
    return Refusal("not_acceptable", "", f"This route answers in {', '.join(media_types(name))}.")


def answer_parsed(name: str, question: Any, media_type: str) -> bytes:
    route, answer = ROUTES[name], question_of(name).solve(question)
    if media_type == JSON:
        return to_json(answer)
    if media_type == CSV and route.csv:
        return route.csv(answer)
    assert route.chart, "the type is one of `media_types`"
    return draw(route.chart(question, answer), media_type)


def answer_body(name: str, body: bytes, media_type: str) -> bytes:
    return answer_parsed(name, question_of(name).parse(body), media_type)
