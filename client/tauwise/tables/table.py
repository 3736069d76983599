"""A training file as its labelled rows, prepared."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tauwise import DataError
from tauwise._typing import Array
from tauwise.tables.encoders import level_keys
from tauwise.tables.faults import Findings
from tauwise.tables.formats import read_sheet
from tauwise.tables.header import no_header
from tauwise.tables.identifiers import names_a_subject
from tauwise.tables.labels import Labelling, is_unlabelled, labelling, spelt
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import counted, find_all, find_one, told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.preparation import Prepared, SparsePreparation, TablePreparation
from tauwise.tables.sheet import Sheet, unreadable
from tauwise.tables.spelling import numbers_in


@dataclass(frozen=True)
class Table:
    prepared: Prepared
    labels: Array
    names: list[str]
    """Of all the file's columns."""
    label: str
    label_of: dict[str, Any]
    """The class of each text in the column of labels."""
    notes: list[str]
    """What a person should know about how the file was read."""
    rows_set_aside: int
    place: Callable[[int], str]
    """Where a person would look for one of the labelled rows."""
    is_sample: bool
    """Whether the file has more rows than were read."""

    @property
    def uses(self) -> dict[str, Any]:
        own = {column["name"]: column["use"] for column in self.prepared.preparation.columns_}
        return dict.fromkeys(self.names, "label") | own

    def subgroups(self, column: str) -> Array:
        """Each labelled row's value: a number, or its category's commonest spelling."""
        others = list(getattr(self.prepared.frame, "columns", ()))
        place = find_one(column, others, "by")
        cells = self.prepared.frame.iloc[:, place]
        numbers = numbers_in(cells)
        if numbers is not None and cells.dtype.kind != "b":
            return np.array([int(x) if x % 1 == 0 else x for x in numbers.tolist()], dtype=object)
        texts, (codes, keys) = spelt(cells).str.strip(), level_keys(cells, cased=True)
        usual = texts.groupby(keys[codes]).transform(lambda alike: alike.mode().iat[0])
        return np.where(keys[codes] == "", np.nan, usual.to_numpy(object))


def read_table(
    path: Path, options: FileOptions, limits: Limits = NO_LIMITS, most_values: float = math.inf
) -> Table:
    """Raises DataError, naming the place of every fault."""
    sheet = read_sheet(path, options, limits, most_values)
    place = find_one(None, sheet.names, "label") if sheet.label is None else sheet.label
    if sheet.cells.empty:
        raise unreadable("The file has column names but no rows.")
    names, notes = told_apart(sheet.names), sheet.notes
    cells = sheet.cells.set_axis(names, axis="columns")
    if sheet.by_position and not sheet.is_matrix:
        notes.append(f"{no_header(len(names))} The labels are in column {place}.")

    texts = spelt(cells.iloc[:, place])
    counts = dict(sheet.label_counts or texts.value_counts().items())
    classes = _labelling(sheet, place, counts)
    labelled = texts.isin(list(classes.label_of)).to_numpy()
    unused = cells[~labelled]
    without = texts[unused.index[~_blank_rows(unused)]]
    blank = len(unused) - len(without)
    if unlabelled := sum(n for text, n in counts.items() if is_unlabelled(text)) - blank:
        first = [
            sheet.place(row) for row in without[without.map(is_unlabelled).astype(bool)].index[:1]
        ]
        notes.append(_unlabelled_note(unlabelled, [] if sheet.label_counts else first))
    set_aside = sum(n for text, n in counts.items() if text not in classes.label_of) - blank
    if len(unused):
        cells, texts = cells[labelled], texts[labelled]
    labels = labels_of(texts, classes.label_of)

    if sheet.sparse is None:
        preparation = _preparation(sheet, names, place, options)
        prepared = preparation.prepare(
            cells.drop(columns=names[place]), labels, Findings(sheet.place)
        )
    else:
        prepared = _sparse_preparation(sheet, options).prepare(sheet.sparse[labelled])
    return Table(
        prepared,
        labels,
        names,
        names[place],
        classes.label_of,
        notes + classes.notes + prepared.preparation.notes,
        set_aside,
        lambda row: sheet.place(texts.index[row]),
        is_sample=sheet.label_counts is not None,
    )


def labels_of(texts: Any, label_of: dict[str, Any]) -> Array:
    """The classes as an array of numbers, of truth values, or of Python strings."""
    codes, found = pd.factorize(texts)
    return np.asarray(pd.Series([label_of[text] for text in found]).to_numpy()[codes])


def _labelling(sheet: Sheet, place: int, counts: dict[str, int]) -> Labelling:
    declared = isinstance(sheet.cells.dtypes.iloc[place], pd.CategoricalDtype)
    try:
        return labelling(counts, sheet.names[place], declared)
    except DataError as error:
        if not sheet.by_position or sheet.is_matrix:
            raise
        message = f"{error.message} {no_header(len(sheet.names))}"
        raise DataError(error.code, error.field, message) from None


def _blank_rows(rows: Any) -> Array:
    blank = np.ones(len(rows), dtype=bool)
    for _, cells in rows.items():
        if not blank.any():
            break
        blank &= (spelt(cells).str.strip() == "").to_numpy()
    return blank


def _unlabelled_note(count: int, first: list[str]) -> str:
    where = f" ({first[0].lower()}{'' if count == 1 else ' is the first'})" if first else ""
    return f"Set aside for having no label: {counted(count, 'row')}{where}."


def _preparation(
    sheet: Sheet, names: list[str], label: int, options: FileOptions
) -> TablePreparation:
    def one(option: str) -> str | None:
        if (wanted := getattr(options, option)) is None:
            return None
        if (place := find_one(wanted, sheet.names, option)) == label:
            raise DataError("contradictory_fields", option, f"`{option}` cannot be the `label`.")
        return names[place]

    def several(option: str) -> set[str]:
        return {names[place] for place in find_all(getattr(options, option), sheet.names, option)}

    keep, exclude = several("keep"), several("exclude")
    if scores := getattr(options, "scores", None) and several("scores"):
        keep, exclude = scores, exclude | set(filterfalse(names_a_subject, names)) - scores
    groups, time = one("groups"), one("time")
    if time and time == groups:
        raise DataError("contradictory_fields", "time", "`time` cannot be the `groups`.")
    return TablePreparation(
        exclude=exclude, keep=keep, groups=groups, time=time, decimal_comma=options.decimal_comma
    )


def _sparse_preparation(sheet: Sheet, options: FileOptions) -> SparsePreparation:
    if option := next((name for name in ("groups", "time") if getattr(options, name)), None):
        raise DataError("unknown_column", option, f"A LIBSVM file has no column of {option}.")
    names = [*map(str, range(sheet.sparse.shape[1] if options.exclude else 0))]
    excluded = [names[place] for place in find_all(options.exclude, names, "exclude")]
    return SparsePreparation(excluded, sheet.first_index)
