"""The advice as one scikit-learn pipeline, which is both printed and saved."""

import math
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tauwise.advice.source import Source
from tauwise.tables.features import is_plain
from tauwise.tables.preparation import preparation
from tauwise.tables.table import Table


@dataclass(frozen=True)
class Recipe:
    table: Table
    standardize: bool
    estimator: Any
    """Not fitted."""
    threshold: float = 0.0
    """For two classes, the cut on a score that rises toward `minority`."""
    minority: Any = None
    shifts: list[float] | None = None
    """For more classes, what is added to the intercepts."""

    def pipeline(self) -> Any:
        last = clone(self.estimator)
        if self.shifts is None:
            last = FixedThresholdClassifier(
                last,
                threshold=self.threshold,
                pos_label=self.minority,
                response_method="decision_function",
            )
        return make_pipeline(*preparation(self.table, self.standardize), last)

    def fitted(self) -> Any:
        model = self.pipeline().fit(self.table.cells, self.table.labels)
        if self.shifts is not None:
            model[-1].intercept_ += self.shifts
        return model

    def source(self) -> str:
        """What `fitted` does, as a program."""
        penalty = self._penalty()
        source = Source(instead=dict.fromkeys(("C", "alpha"), "**penalty") if penalty else {})
        body = [
            *source.assignment("model", self.pipeline()),
            f"model.fit(X, y)  # {self._inputs()}",
        ]
        if self.shifts is not None:
            body += [*source.assignment("shifts", self.shifts), "model[-1].intercept_ += shifts"]
        used = any("**penalty" in line for line in body)  # it is not, if C is the default
        return "\n".join([*source.imports(), "", *(penalty if used else []), *body])

    def _penalty(self) -> list[str]:
        """scikit-learn 1.10 replaces C with alpha, and the reader's may not be the server's."""
        if not isinstance(self.estimator, LogisticRegression):
            return []
        alpha = getattr(self.estimator, "alpha", None)
        C = self.estimator.C if alpha is None else float(f"{1 / alpha:.6g}") if alpha else math.inf
        new, old = (
            Source().line(given) for given in ({"alpha": alpha or float(f"{1 / C:.6g}")}, {"C": C})
        )
        return [f"penalty = {new} if hasattr(LogisticRegression(), 'alpha') else {old}"]

    def estimator_line(self) -> str:
        """What to train on the feature columns if they are plain, and otherwise on the prepared."""
        if not (self.standardize and is_plain(self.table)):
            return Source().line(self.estimator)
        scaler = StandardScaler(with_mean=not self.table.is_sparse)
        return Source().line(make_pipeline(scaler, self.estimator))

    def _inputs(self) -> str:
        X = "the matrix" if self.table.is_sparse else "the table as pandas reads it"
        rows = ", less the rows set aside" if self.table.rows_set_aside else ""
        return f"{X} and its labels{rows}"
