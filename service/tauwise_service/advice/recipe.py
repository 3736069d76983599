"""The advice as one scikit-learn pipeline, which is both printed and saved."""

from dataclasses import dataclass
from typing import Any

import sklearn
from sklearn.base import clone
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tauwise_service.advice.source import Source
from tauwise_service.tables.features import is_plain
from tauwise_service.tables.preparation import preparation
from tauwise_service.tables.table import Table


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
        source = Source()
        body = [
            *source.assignment("model", self.pipeline()),
            f"model.fit(X, y)  # {self._inputs()}",
        ]
        if self.shifts is not None:
            body += [*source.assignment("shifts", self.shifts), "model[-1].intercept_ += shifts"]
        # Its parameters change between versions, and the reader's may not be the server's.
        version = ".".join(sklearn.__version__.split(".")[:2])
        return "\n".join([f"# For scikit-learn {version}", *source.imports(), "", *body])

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
