"""An answer of the service: still a dict of its JSON, which also prints, draws and has types."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tauwise._typing import Json
from tauwise.results.display import as_html, as_text, lines_of, lines_of_each
from tauwise.results.records import Caveat, Errors, Expected, Recommended, Record, expected_of


@dataclass(frozen=True)
class Question:
    """What was asked. It holds summaries, and never a key or a feature."""

    route: str
    body: Json = field(repr=False)
    url: str | None = None

    @classmethod
    def behind(cls, forecast: Json, body: Json, url: str | None = None) -> "Question":
        """For a forecast of two classes or of many, which this body would give again."""
        return cls("multiclass" if "counts" in forecast else "recommend", body, url)

    def drawn(self, format: Any) -> bytes:
        """Here if this process has the solver, and otherwise by the service that was asked."""
        from tauwise._client import Client, InProcess, has_solver

        with InProcess() if has_solver() else Client(self.url) as service:
            return service.render(self.route, format, **self.body)


@dataclass(frozen=True)
class Figure:
    """A chart, which a notebook shows."""

    question: Question
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | os.PathLike[str]) -> None:
        """As PNG if the name ends so, and otherwise as SVG."""
        is_png = Path(path).suffix.lower() == ".png"
        Path(path).write_bytes(self.question.drawn("png") if is_png else self.svg.encode())


class Answer(Record):
    """Each field is a key and an attribute. `dict(answer)` prints them all."""

    warnings: list[Caveat]
    errors: Errors
    recommended: Recommended
    _question: Question | None = None
    _labels: Any = None

    @classmethod
    def to(cls, question: Question | None, fields: Json) -> "Answer":
        answer = cls(fields)
        answer._question = question
        return answer

    def labelled(self, labels: Any) -> "Answer":
        """With the labels to print, for an answer that does not keep its question."""
        self._labels = labels
        return self

    @property
    def expected(self) -> Expected:
        """What to expect on new rows, at the recommended threshold or shifts."""
        decision = self.recommended.get("threshold", self["recommended"])
        return expected_of(decision["errors"], self.get("objective", {}).get("positive"))

    def plot(self) -> Figure:
        """The chart of this answer's route."""
        if self._question is None:
            raise ValueError("This answer has no chart.")
        return Figure(self._question, self._question.drawn("svg").decode())

    def __repr__(self) -> str:
        return as_text(self._lines())

    def _repr_html_(self) -> str:
        return as_html(self._lines())

    def _lines(self) -> list[list[str]]:
        dataset = self._question and self._question.body.get("dataset")
        return lines_of(self, (dataset or {}).get("labels", self._labels))


class Answers(list[Any]):
    """An answer for each request or label. One that has none is `{"problem": …}`."""

    def __repr__(self) -> str:
        return as_text(lines_of_each(self))

    def _repr_html_(self) -> str:
        return as_html(lines_of_each(self))


def as_answer(forecast: Any, summary: Any, objective: Any) -> Any:
    """A forecast that was stored as plain JSON, with the question that would give it."""
    if isinstance(forecast, Answer | Answers):
        return forecast
    if isinstance(forecast, list):
        return Answers(as_answer(*pair, None) for pair in zip(forecast, summary, strict=True))
    body = {"dataset": summary} | ({"objective": objective} if objective else {})
    return Answer.to(Question.behind(forecast, body) if summary else None, forecast)
