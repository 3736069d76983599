"""The one way from a table's columns to features, in training and in prediction."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from tauwise._errors import DataError
from tauwise._typing import Array, Json
from tauwise._warnings import ForecastWarning
from tauwise.tables import encoders
from tauwise.tables.columns import Column, column_of, settled, typed_column
from tauwise.tables.faults import Findings
from tauwise.tables.identifiers import Groups, groups_among
from tauwise.tables.names import counted, folded, listed, shown, told_apart
from tauwise.tables.spelling import is_typed
from tauwise.tables.uses import FEATURES

# A sparse matrix is slower to fit, and worth it only for words or very many categories.
_FLAGS_FOR_SPARSE = 300
# Such a date describes a row's subject, and does not say when the row arose.
_OF_A_PERSON = re.compile(
    r"(?i)birth|born|dob|expir|sign.?up|join|hire|enrol|regist|since|first|last"
)


@dataclass(frozen=True)
class Prepared:
    """A training table as features, with what it says of how its rows belong together."""

    preparation: "TablePreparation"
    frame: Any
    features: Any
    groups: Groups | None
    time: Array | None
    values: dict[str, Array]
    """Each column of numbers as read, and each category's codes."""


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

    def __init__(
        self,
        *,
        exclude: Collection[str] = (),
        keep: Collection[str] = (),
        groups: str | None = None,
        time: str | None = None,
        decimal_comma: bool = False,
    ) -> None:
        self.exclude = exclude
        self.keep = keep
        self.groups = groups
        self.time = time
        self.decimal_comma = decimal_comma

    def fit(self, X: Any, y: Any = None) -> Self:
        self.prepare(X, y)
        return self

    def prepare(self, X: Any, y: Any = None, findings: Findings | None = None) -> Prepared:
        """Fit, and give the rows as prepared. With `findings`, faults are placed by X's index."""
        frame = _frame_of(X)
        if findings is None:
            frame, findings = frame.reset_index(drop=True), Findings()
        free = [name for name in frame if name not in self.exclude and name not in self.keep]
        groups, grouping = groups_among(frame, self.groups, free, y)
        columns = self._columns(frame, Column(*grouping) if grouping else None, findings)
        time = self._time_among(columns, frame, findings)
        fitted = list(_encoders_of(columns, frame, findings))
        self._encoders = [encoder for encoder, _ in fitted]
        self.columns_: list[Json] = [
            {"name": c.name, "use": c.use, "note": c.note} for c in columns
        ]
        findings.require_none()
        if not self._encoders:
            said = [f"Left out: {listed(frame.columns)}."] * bool(len(columns)) + self.notes[:3]
            message = " ".join(["No column is left to use as a feature.", *said])
            raise DataError("unreadable_file", "X", message)

        values: dict[str, Array] = {}
        for encoder, read in fitted:
            if isinstance(encoder, encoders.Numbers):
                values |= dict(zip(encoder.columns, read.T, strict=True))
            elif isinstance(encoder, encoders.Category):
                values[encoder.columns[0]] = read
        features = self._features([read for _, read in fitted])
        return Prepared(self, frame, features, groups, time, values)

    def _columns(self, frame: Any, grouping: Column | None, findings: Findings) -> list[Column]:
        typed = [name for name, kind in frame.dtypes.items() if kind.kind in "biuf"]
        numbers = dict(zip(typed, encoders.matrix_of(frame[typed]).T, strict=True))
        columns = []
        for name in frame:
            kept = name in self.keep or name == self.time
            if grouping and name == grouping.name:
                columns.append(grouping)
            elif name in self.exclude and name != self.time:
                columns.append(Column(name, "excluded"))
            elif name in numbers:
                columns.append(typed_column(name, numbers[name], kept))
            else:
                columns.append(column_of(frame[name], kept, findings))

        marks = Counter(mark for c in columns if c.readings for mark in c.readings.marks_shown)
        mark = (
            "," if self.decimal_comma else max(sorted(marks), key=marks.__getitem__, default=None)
        )
        if mark is None and any((values[:100] % 1 > 0).any() for values in numbers.values()):
            mark = "."
        return [
            settled(c, frame[c.name], mark, c.name in self.keep or c.name == self.time, findings)
            if c.readings
            else c
            for c in columns
        ]

    def _time_among(self, columns: list[Column], frame: Any, findings: Findings) -> Array | None:
        """The rows' time, whose column it marks. By default that is the table's only date."""
        dates = [c for c in columns if c.use == "date" and not _OF_A_PERSON.search(c.name)]
        if self.time is not None:
            column = next(column for column in columns if column.name == self.time)
            if column.use not in ("date", "number"):
                message = f"Column {shown(self.time)} holds neither dates nor numbers."
                raise DataError("invalid_value", "time", column.note or message)
        elif len(dates) == 1 and dates[0].name not in self.keep:
            column = dates[0]
        else:
            return None
        cells = frame[column.name]
        time = encoders.matrix_of(cells.to_frame())[:, 0] if is_typed(cells) else column.values
        if (unknown := np.isnan(time)).any():
            if self.time is None:  # as the day that a case was closed may be
                return None
            findings.fault("not_finite", cells, unknown, "has no time")
        undo = "" if self.time else " To use it as any other date, `keep` it."
        column.note = (
            f"Column {shown(column.name)} is used as the time: the errors are those to expect on "
            f"later rows.{undo}"
        )
        column.values, column.use = column.values if column.use == "date" else None, "time"
        return np.asarray(time)

    def transform(self, X: Any) -> Any:
        """Warns of cells that cannot be read, and of unusually many gaps or unseen categories."""
        features = self.features_of(X, findings := Findings(), by_index=False)
        for each in findings.warnings:
            warnings.warn(ForecastWarning(each["code"], each["message"]), stacklevel=2)
        return features

    def features_of(self, X: Any, findings: Findings, by_index: bool = True) -> Any:
        """The same, leaving its warnings in `findings`."""
        frame = _frame_of(X, [column["name"] for column in self.columns_])
        frame = frame if by_index else frame.reset_index(drop=True)
        needed = [name for encoder in self._encoders for name in encoder.columns]
        if (places := frame.columns.get_indexer(needed)).min() < 0:
            alike = {folded(name): place for place, name in enumerate(frame)}
            places = np.where(places < 0, [alike.get(folded(name), -1) for name in needed], places)
        if missing := [name for name, place in zip(needed, places, strict=True) if place < 0]:
            message = f"The model needs {listed(missing)}, and the table has {listed(frame)}."
            raise DataError("missing_column", "X", message)
        if frame.empty:
            raise DataError("bad_shape", "X", "The table has no rows.")
        ends = np.cumsum([len(encoder.columns) for encoder in self._encoders])
        parts = zip(self._encoders, np.split(places, ends[:-1]), strict=True)
        read = [encoder.read(frame.take(own, axis=1), findings) for encoder, own in parts]
        findings.require_none()
        return self._features(read)

    def _features(self, read: list[Any]) -> Any:
        blocks: list[Any] = [
            each.features(values) for each, values in zip(self._encoders, read, strict=True)
        ]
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
        parts = [
            f"{counted(uses[use], 'column')} {how}" for use, how in FEATURES.items() if uses[use]
        ]
        numbers = [each for each in self._encoders if isinstance(each, encoders.Numbers)]
        gaps = [
            each.columns[place] for each in numbers for place in np.flatnonzero(each.gap_shares)
        ]
        filled = f" Gaps in {listed(gaps)} are filled with the median." if gaps else ""
        return f"The features come from {', '.join(parts)}.{filled}"


class SparsePreparation(TablePreparation):
    """For a sparse matrix, whose columns are named by their places. A LIBSVM file is only as wide
    as the last column that it fills, so a later one may be narrower or wider."""

    def __init__(self, exclude: Collection[str] = (), first_index: int = 0) -> None:
        """`first_index` is what the training file calls its first column."""
        self.exclude = exclude
        self.first_index = first_index

    def prepare(self, X: Any, y: Any = None, findings: Findings | None = None) -> Prepared:
        self._encoders, self._width = [], X.shape[1]
        self._kept = np.setdiff1d(np.arange(self._width), [*map(int, self.exclude)]).astype(int)
        self.columns_ = [{"name": name, "use": "excluded", "note": None} for name in self.exclude]
        return Prepared(self, X, self.features_of(X, Findings()), None, None, {})

    def features_of(self, X: Any, findings: Findings, by_index: bool = True) -> Any:
        matrix = sparse.csr_matrix(X, copy=True)
        if not np.isfinite(matrix.data).all():
            raise DataError("not_finite", "X", "The matrix has a value that is NaN or infinite.")
        matrix.resize(matrix.shape[0], self._width)
        return matrix[:, self._kept] if self.exclude else matrix

    def source_columns(self) -> list[str]:
        return [*map(str, self._kept)]


def _frame_of(X: Any, names: list[str] | None = None) -> Any:
    """As pandas, with different texts for names. Rows with no names are in the order of `names`."""
    if isinstance(X, pd.DataFrame):
        frame = X
    elif nw.dependencies.is_into_dataframe(X):
        frame = nw.from_native(X).to_pandas()
    else:
        frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X).infer_objects()
    own = told_apart([str(name) for name in frame])
    unnamed = frame.columns.tolist() == [*range(len(names or ()))] and bool(names)
    return frame.set_axis(pd.Index(names if unnamed else own, dtype=object), axis="columns")


def _numbers_of(frame: Any, names: list[str], written: dict[str, Array]) -> Array:
    if written.keys().isdisjoint(names):
        return encoders.matrix_of(frame[names])
    return np.array([written[n] if n in written else frame[n].astype(float) for n in names]).T


def _encoders_of(
    columns: list[Column], frame: Any, findings: Findings
) -> Iterator[tuple[encoders.Encoder, Any]]:
    """Each encoder, fitted, with its columns as read."""
    written = {column.name: column.values for column in columns if column.values is not None}
    used = [c for c in columns if c.use in FEATURES or (c.use == "time" and c.name in written)]
    for are_numbers, run in groupby(used, lambda column: column.use == "number"):
        if are_numbers:
            own = list(run)
            names = [column.name for column in own]
            values = _numbers_of(frame, names, written)
            findings.require_finite(frame[names], values)
            yield encoders.Numbers.of(names, [column.format for column in own], values), values
            continue
        for column in run:
            if (encoder := _encoder(column, frame[column.name])).names():
                read = written.get(column.name)
                yield (
                    encoder,
                    encoder.read(frame[[column.name]], findings) if read is None else read,
                )


def _encoder(column: Column, cells: Any) -> encoders.Encoder:
    if column.use == "category":
        return encoders.Category.of(cells)
    if column.use == "text":
        return encoders.Words.of(cells)
    if column.use == "list":
        lengths = (len(encoders.vector_in(cell)) for cell in cells)
        return encoders.Vectors([column.name], next(filter(None, lengths)))
    return encoders.Date.of(column.name, column.values, column.day_first, column.use == "time")
