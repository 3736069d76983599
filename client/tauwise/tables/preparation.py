"""The one way from a table's columns to features, in training and in prediction."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any, ClassVar, Self

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from tauwise._errors import DataError
from tauwise._typing import Array, Json
from tauwise._warnings import ForecastWarning, caveat
from tauwise.tables import encoders
from tauwise.tables.columns import Column, WrittenColumns, numeric_column
from tauwise.tables.faults import Findings
from tauwise.tables.identifiers import Groups, groups_among
from tauwise.tables.names import counted, find_one, folded, listed, shown, told_apart
from tauwise.tables.spelling import NumberFormat

_FEATURES = {
    "number": "of numbers or yes and no",
    "list": "of lists of numbers",
    "category": "of categories (one-hot)",
    "date": "of dates (the date, season, weekday and hour)",
    "text": "of free text (TF-IDF of its words)",
}
# A sparse matrix is slower to fit, and worth it only for words or very many categories.
_FLAGS_FOR_SPARSE = 300
# Such a date describes a row's subject, and does not say when the row arose.
_OF_A_PERSON = re.compile(
    r"(?i)birth|born|dob|expir|sign.?up|join|hire|enrol|regist|since|first|last"
)


@dataclass(frozen=True)
class Prepared:
    """A training table as features, with what it says of how its rows belong together."""

    preparation: Any
    frame: Any
    features: Any
    groups: Groups | None
    time: Array | None
    values: dict[str, Array]
    """Each column of numbers as read, and each category's codes."""


@dataclass(kw_only=True, repr=False, eq=False)
class TablePreparation(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a pandas or Polars frame of numbers, categories, dates, text and lists into features.

    Parameters:
        exclude: columns to leave out.
        keep: columns to use as features although they look like ids, groups or the rows' time.
        groups, time: the column that says which rows belong together, and the one that says when
            each row came. By default one that plainly does so.
        decimal_comma: whether 1,234 has a decimal mark, where the table leaves that unclear.

    Attributes:
        columns_: the `name`, the `use` and any `note` of each column.
    """

    exclude: Collection[str] = ()
    keep: Collection[str] = ()
    groups: str | None = None
    time: str | None = None
    decimal_comma: bool = False

    def fit(self, X: Any, y: Any = None) -> Self:
        for column in self.prepare(X, y).preparation.columns_:
            if column["use"] in ("groups", "time"):
                said = caveat("not_passed_on", column=shown(column["name"]), use=column["use"])
                warnings.warn(ForecastWarning(**said), stacklevel=2)
        return self

    def prepare(self, X: Any, y: Any = None) -> Prepared:
        """Fit, and give the rows as prepared, which `RebalancedClassifier.fit` takes as X."""
        frame, findings = _frame_of(X), Findings()
        asked = self._with_names_of(frame)
        free = [name for name in frame if name not in asked.exclude and name not in asked.keep]
        groups, grouping = groups_among(frame, asked.groups, free, y)
        columns = list(asked._columns(frame, Column(*grouping) if grouping else None, findings))
        time = asked._time_among(columns, frame, findings)
        self.columns_: Any = [{"name": c.name, "use": c.use, "note": c.note} for c in columns]
        fitted = [pair for pair in _encoders_of(columns, frame, findings) if pair[0].names()]
        findings.require_none()
        if not fitted:
            said = [f"Left out: {listed(frame.columns)}."] * bool(len(columns)) + self.notes[:3]
            message = " ".join(["No column is left to use as a feature.", *said])
            raise DataError("unreadable_file", "X", message)
        self._encoders, read = zip(*fitted, strict=True)
        values = {column.name: column.values for column in columns if column.use == "number"}
        values |= {e.columns[0]: codes for e, codes in fitted if isinstance(e, encoders.Category)}
        return Prepared(self, frame, self._features(read), groups, time, values)

    def _with_names_of(self, frame: Any) -> Self:
        """The options, with each column named exactly as the frame names it."""

        def exact(name: Any, option: str) -> Any:
            if name is None or name in frame:
                return name
            return frame.columns[find_one(str(name), [*frame], option)]

        def several(names: Any, option: str) -> set[str]:
            return {exact(name, option) for name in ([names] if isinstance(names, str) else names)}

        exclude, keep = several(self.exclude, "exclude"), several(self.keep, "keep")
        groups, time = exact(self.groups, "groups"), exact(self.time, "time")
        return replace(self, exclude=exclude, keep=keep, groups=groups, time=time)

    def _columns(self, frame: Any, grouping: Column | None, findings: Findings) -> Iterator[Column]:
        typed = [name for name, kind in frame.dtypes.items() if kind.kind in "biuf"]
        numbers = dict(zip(typed, encoders.matrix_of(frame[typed]).T, strict=True))
        written = WrittenColumns(frame, findings, self.decimal_comma)
        for name in frame:
            kept = name in self.keep or name == self.time
            if grouping and name == grouping.name:
                yield grouping
            elif name in self.exclude and name != self.time:
                yield Column(name, "excluded")
            elif name in numbers:
                yield numeric_column(name, numbers[name], kept)
            else:
                yield written.column(frame[name], kept)

    def _time_among(self, columns: list[Column], frame: Any, findings: Findings) -> Array | None:
        """The rows' time, whose column it marks. By default that is the table's only date."""
        dates = [c for c in columns if c.use == "date" and not _OF_A_PERSON.search(c.name)]
        if self.time is not None:
            column = columns[frame.columns.get_loc(self.time)]
            if column.use not in ("date", "number"):
                message = f"Column {shown(self.time)} holds neither dates nor numbers."
                raise DataError("invalid_value", "time", column.note or message)
        elif len(dates) == 1 and dates[0].name not in self.keep:
            column = dates[0]
        else:
            return None
        if (unknown := np.isnan(time := column.values)).any():
            if self.time is None:  # as the day that a case was closed may be
                return None
            findings.fault("not_finite", frame[column.name], unknown, "has no time")
        undo = "" if self.time else " To use it as any other date, `keep` it."
        column.note = (
            f"Column {shown(column.name)} is used as the time: the errors are those to expect on "
            f"later rows.{undo}"
        )
        dated = column.encoder if column.use == "date" else None
        column.use = "time"
        column.encoder = dated and encoders.Date.of(column.name, time, dated.day_first, True)
        return np.asarray(time)

    def transform(self, X: Any) -> Any:
        return self.features_of(X)

    def features_of(self, X: Any, findings: Findings | None = None) -> Any:
        """An array or a CSR matrix, whatever `set_output` says. Cells that cannot be read, and
        unusually many gaps or unseen categories, are warned of or else counted in `findings`."""
        frame = _frame_of(X, [column["name"] for column in self.columns_])
        needed = [name for encoder in self._encoders for name in encoder.columns]
        if (places := frame.columns.get_indexer(needed)).min() < 0:
            alike = {folded(name): place for place, name in enumerate(frame)}
            places = np.where(places < 0, [alike.get(folded(name), -1) for name in needed], places)
        if missing := [name for name, place in zip(needed, places, strict=True) if place < 0]:
            message = f"The model needs {listed(missing)}, and the table has {listed(frame)}."
            raise DataError("missing_column", "X", message)
        ends = np.cumsum([len(encoder.columns) for encoder in self._encoders])
        parts = zip(self._encoders, np.split(places, ends[:-1]), strict=True)
        found = findings or Findings()
        read = [encoder.read(frame.take(own, axis=1), found) for encoder, own in parts]
        found.require_none()
        found.rows += len(frame)
        for each in [] if findings else found.warnings:
            warnings.warn(ForecastWarning(each["code"], each["message"]), stacklevel=3)
        return self._features(read)

    def _features(self, read: Any) -> Any:
        blocks = [each.features(values) for each, values in zip(self._encoders, read, strict=True)]
        if sum(block.shape[1] for block in blocks if sparse.issparse(block)) <= _FLAGS_FOR_SPARSE:
            blocks = [block.toarray() if sparse.issparse(block) else block for block in blocks]
            return np.hstack(blocks) if len(blocks) > 1 else blocks[0]
        # No scaler can centre a sparse matrix, and optimisers stall on values far from 0.
        for place, encoder in enumerate(self._encoders):
            if isinstance(encoder, encoders.Numbers | encoders.Date):
                flags = blocks[place].shape[1] - len(encoder.medians)
                blocks[place] = blocks[place] - np.pad(encoder.medians, (0, flags))
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = ["".join(parts) for encoder in self._encoders for parts in encoder.names()]
        return np.array(names, dtype=object)

    def source_columns(self) -> list[str]:
        """The column that each feature comes from."""
        return [column for encoder in self._encoders for column, _ in encoder.names()]

    @property
    def notes(self) -> list[str]:
        """What a person should know about how the columns were read."""
        return [column["note"] for column in self.columns_ if column["note"]]

    @property
    def is_plain(self) -> bool:
        """Whether the features are columns of the table as they are: numbers, none missing."""
        return all(
            isinstance(each, encoders.Vectors)
            or (isinstance(each, encoders.Numbers) and each.are_plain)
            for each in self._encoders
        )

    @property
    def description(self) -> str:
        uses = Counter(column["use"] for column in self.columns_)
        parts = [f"{counted(uses[u], 'column')} {how}" for u, how in _FEATURES.items() if uses[u]]
        numbers = [each for each in self._encoders if isinstance(each, encoders.Numbers)]
        gaps = [name for each in numbers for name in compress(each.columns, each.gap_shares)]
        filled = f" Gaps in {listed(gaps)} are filled with the median." if gaps else ""
        return f"The features come from {', '.join(parts)}.{filled}"


@dataclass
class SparsePreparation:
    """For a sparse matrix, whose columns are named by their places. A LIBSVM file is only as wide
    as the last column that it fills, so a later one may be narrower or wider."""

    first_index: int
    """What the training file calls its first column."""
    width: int
    excluded: list[int]
    notes: ClassVar[list[str]] = []
    is_plain: ClassVar = True

    @staticmethod
    def first_index_of(matrix: Any) -> int:
        """A file numbers its columns from 1, unless some row has a column 0."""
        return int(matrix.indices.min(initial=1))

    @property
    def columns_(self) -> list[Json]:
        return [{"name": str(place), "use": "excluded", "note": None} for place in self.excluded]

    def features_of(self, X: Any, findings: Findings | None = None) -> Any:
        matrix = sparse.csr_matrix(X, copy=True)
        if not np.isfinite(matrix.data).all():
            raise DataError("not_finite", "X", "The matrix has a value that is NaN or infinite.")
        matrix.resize(matrix.shape[0], self.width)
        return matrix[:, np.delete(range(self.width), self.excluded)] if self.excluded else matrix

    transform = features_of

    def source_columns(self) -> list[str]:
        return [*map(str, np.delete(range(self.width), self.excluded))]

    def get_feature_names_out(self) -> Array:
        return np.array(self.source_columns(), dtype=object)


def _frame_of(X: Any, names: list[str] | None = None) -> Any:
    """As pandas, with different texts for names. Rows with no names are in the order of `names`."""
    if isinstance(X, pd.DataFrame):
        frame = X
    elif nw.dependencies.is_into_dataframe(X):
        frame = nw.from_native(X).to_pandas()
    else:
        frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X).infer_objects()
    if not len(frame):
        raise DataError("bad_shape", "X", "The table has no rows.")
    own = told_apart([str(name) for name in frame])
    numbered = names and frame.columns.tolist() == [*range(len(names))]
    unnamed = numbered and (frame is not X or set(own) != set(names or ()))
    return frame.set_axis(pd.Index(names if unnamed else own, dtype=object), axis="columns")


def _encoders_of(columns: list[Column], frame: Any, findings: Findings) -> Iterator[Any]:
    """Each encoder, fitted, with its columns as read."""
    used = [column for column in columns if column.use == "number" or column.encoder]
    for are_numbers, (*run,) in groupby(used, lambda column: column.use == "number"):
        if are_numbers:
            names, written = [c.name for c in run], any(c.encoder for c in run)
            cells, formats = frame[names], [c.encoder or NumberFormat() for c in run]
            values = np.array([c.values for c in run]).T if written else encoders.matrix_of(cells)
            findings.require_finite(cells, values)
            yield encoders.Numbers.of(names, formats, values), values
            continue
        for c in run:
            read = c.encoder.read(frame[[c.name]], findings) if c.values is None else c.values
            yield c.encoder, read
