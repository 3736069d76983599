"""A fitted classifier's report: what it holds, and how it prints."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from tauwise._errors import DataError
from tauwise._typing import Array, Codes, Json
from tauwise.charts.labels import printable
from tauwise.held_out.rows import HeldOutRows
from tauwise.held_out.wrong_labels import chances_among_many, chances_among_two
from tauwise.report.subgroups import Subgroup, Subgroups, subgroup_lines
from tauwise.results.answers import Answer
from tauwise.results.display import Lines, as_html, as_text
from tauwise.results.records import Caveat

SHOWN_SUSPECTS = 20


class Report:
    """The evidence for a fitted `RebalancedClassifier`, from its held-out scores.

    Attributes:
        forecast: the model's `forecast_`.
        subgroups: for each value of `by`, its `rows` and the estimates of `forecast.expected`.
        suspect_rows: the positions of the rows most likely mislabelled, the likeliest first. They
            are all whose label is more likely wrong than right, or else the 20 likeliest of those
            that the model gets wrong.
        suspect_chances: for each of those, the chance that its label is wrong.
        warnings: the forecast's, and those about subgroups.
    """

    forecast: Answer
    summary: Json
    rows: HeldOutRows

    def __init__(
        self,
        model: Any,
        by: Any,
        label: int | None,
        lines: Callable[[int], str] | None,
        notes: Sequence[str],
    ) -> None:
        self.model, self.notes = model, list(notes)
        self.place: Callable[[int], str] = lines or "row {}".format
        self._choose(label)
        question, summary = self.forecast._question, self.summary
        self.objective: Json = dict((question and question.body.get("objective")) or {})
        self.positive: int | None = None
        self.classes: list[Any] = summary["labels"]
        shares = summary.get("shares")
        if summary["kind"] == "scores":
            objective = self.forecast["objective"]
            roles = sorted(("minority", "majority"), key=lambda role: role == summary["above"])
            self.classes = [summary["labels"][role] for role in roles]
            self.positive = roles.index(objective["positive"])
            share = objective["prevalence"]
            shares = (1 - share, share) if self.positive else (share, 1 - share)
        # The classes are made as common as the forecast takes them to be.
        weights, labels = self.rows.counts_for, self.rows.labels.clip(0)
        weights *= (shares / np.bincount(labels, weights, len(self.classes)).clip(1e-300))[labels]
        self.rows = replace(self.rows, weights=weights)
        self.suspect_rows, self.suspect_chances = self._suspects()
        self.subgroups: dict[Any, Subgroup] = {}
        found = list(self.forecast["warnings"])
        if by is not None:
            subgroups = Subgroups.of(by, self.rows, self.positive)
            self.subgroups = subgroups.measured()
            if self.positive is not None:
                found += subgroups.warnings(self.objective, self.forecast.expected.recall.value)
        self.warnings = [Caveat(each) for each in found]

    def _choose(self, label: int | None) -> None:
        """The model's records, or those of one of its labels."""
        model = self.model
        if not hasattr(model, "_held_out"):
            message = "This model was saved by a release that kept no held-out rows. Refit it."
            raise DataError("not_fitted", "estimator", message)
        threshold = getattr(model, "threshold_", 0)
        parts: Any = model.forecast_, model.summary_, threshold, *model._log_odds
        self.rows = model._held_out
        if self.rows.labels.ndim == 2:
            if label not in range(len(model.forecast_)) or "problem" in model.forecast_[label]:
                message = "Each label has its own report. Give the number of one that has a model."
                raise DataError("unknown_label", "label", f"{message} For the first: label=0.")
            parts = tuple(each[label] for each in parts)
            scores, labels = self.rows.scores[:, label], self.rows.labels[:, label]
            self.rows = replace(self.rows, scores=scores, labels=labels)
        self.forecast, self.summary, threshold, self._slope, self._offset = parts
        # The held-out scores are relative to the fit's threshold, which the user may have replaced.
        fitted = self.forecast["recommended"].get("threshold", {}).get("value")
        self._threshold = threshold if fitted is None else fitted

    def probabilities(self, scores: Array) -> Array:
        """From values of the decision function: the positive class's, or each of many classes'."""
        if self.positive is None:
            logits = scores - self.forecast["recommended"]["shifts"]
            return np.asarray(softmax(self._slope * logits + self._offset, axis=1))
        log_odds = self._slope * (scores + self._threshold) + self._offset
        return np.asarray(expit(log_odds if self.positive else -log_odds))

    def _suspects(self) -> tuple[Codes, Array]:
        known = np.flatnonzero(self.rows.counts_for)
        rows = self.rows.take(known)
        if self.positive is None:
            chances = chances_among_many(self.probabilities(rows.scores), rows.labels)
        else:
            scores = rows.scores + self._threshold
            chances = chances_among_two(scores, rows.labels, self.summary["probabilities"])
        listed = np.flatnonzero((chances > 0.5) | (rows.predicted != rows.labels))
        listed = listed[np.argsort(-chances[listed], kind="stable")]
        listed = listed[: max(np.count_nonzero(chances > 0.5), SHOWN_SUSPECTS)]
        return known[listed], chances[listed]

    def subgroup_table(self) -> Lines:
        return subgroup_lines(self.subgroups, 1 if self.positive is None else 5, printable)

    def html(self) -> str:
        """One page that loads nothing else, and holds no feature values."""
        from tauwise.report.page import page_of

        return page_of(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html(), encoding="utf-8", errors="backslashreplace")

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, self._tables()))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self._tables()))

    def _tables(self) -> list[Lines]:
        likely = self.suspect_rows[self.suspect_chances > 0.5].tolist()
        places = ", ".join(map(self.place, likely[:5]))
        doubts = [[f"Labels more likely wrong than right: {len(likely):,}, as in {places}."]]
        added = self.warnings[len(self.forecast["warnings"]) :]
        warnings = [[f"Warning ({each.code}): {each.message}"] for each in added]
        tables = self.forecast._lines(), self.subgroup_table(), warnings + doubts * bool(likely)
        return [table for table in tables if table]
