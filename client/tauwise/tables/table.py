"""A training file as its labelled rows, prepared."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from tauwise import DataError
from tauwise._typing import Array
from tauwise.tables.encoders import level_keys
from tauwise.tables.faults import place_of
from tauwise.tables.formats import read_sheets
from tauwise.tables.header import no_header
from tauwise.tables.identifiers import names_a_subject
from tauwise.tables.labels import is_unlabelled, labelling, labels_of, spelt
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import counted, find_all, find_one, matches, told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.preparation import Prepared, SparsePreparation, TablePreparation
from tauwise.tables.sheet import Sheet, Source, unreadable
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
    index: Any
    is_sample: bool
    """Whether the file has more rows than were read."""

    @property
    def uses(self) -> dict[str, Any]:
        own = {column["name"]: column["use"] for column in self.prepared.preparation.columns_}
        return dict.fromkeys(self.names, "label") | own

    def place(self, row: int) -> str:
        return place_of(self.index, row)

    def subgroups(self, column: str) -> Array:
        """Each labelled row's value: a number, or its category's commonest spelling."""
        place = find_one(column, list(getattr(self.prepared.frame, "columns", ())), "by")
        numbers = numbers_in(cells := self.prepared.frame.iloc[:, place])
        if numbers is not None and cells.dtype.kind != "b":
            return np.array([int(x) if x % 1 == 0 else x for x in numbers.tolist()], dtype=object)
        texts, (codes, keys) = spelt(cells).str.strip(), level_keys(cells, cased=True)
        usual = texts.groupby(keys[codes]).transform(lambda alike: alike.mode().iat[0])
        return np.where(keys[codes] == "", np.nan, usual.to_numpy(object))


def read_table(path: Path, options: FileOptions, limits: Limits = NO_LIMITS) -> Table:
    """Raises DataError, naming the place of every fault."""
    return table_of(next(read_sheets(Source(path, options, limits))), options)


def table_of(sheet: Sheet, options: FileOptions, of_file: Mapping[str, int] | None = None) -> Table:
    """Where the sheet is a sample, `of_file` has the rows of each label in the whole file."""
    place = find_one(None, sheet.names, "label") if sheet.label is None else sheet.label
    if sheet.cells.empty:
        raise unreadable("The file has column names but no rows.")
    names = told_apart(sheet.names)
    cells, label = sheet.cells.set_axis(names, axis="columns"), names[place]
    notes = [*sheet.notes]
    if sheet.headerless:
        notes.append(f"{no_header(len(names))} The labels are in column {place}.")

    texts = spelt(cells[label])
    counts = dict(of_file or texts.value_counts().items())
    try:
        label_of, about_labels = labelling(counts, label, cells[label].dtype == "category")
    except DataError as error:
        raise DataError(error.code, error.field, " ".join([error.message, *notes])) from None
    labelled = texts.isin(list(label_of)).to_numpy()
    blank = _blank_rows(cells[~labelled]) if not labelled.all() else np.zeros(0, bool)
    if unlabelled := sum(n for text, n in counts.items() if is_unlabelled(text)) - blank.sum():
        notes.append(_unlabelled_note(unlabelled, None if of_file else texts[~labelled][~blank]))
    set_aside = int(sum(n for text, n in counts.items() if text not in label_of) - blank.sum())
    cells = cells if labelled.all() else cells[labelled]  # a copy would be as large as the file
    labels = labels_of(texts[labelled], label_of)

    if sheet.sparse is None:
        preparation = _preparation(sheet, names, label, options)
        prepared = preparation.prepare(cells.drop(columns=label), labels)
    else:
        prepared = _sparse(sheet.sparse[labelled], options)
    notes += [*about_labels, *prepared.preparation.notes]
    index, is_sample = cells.index, of_file is not None
    return Table(prepared, labels, names, label, label_of, notes, set_aside, index, is_sample)


def _blank_rows(rows: Any) -> Array:
    blank = np.ones(len(rows), dtype=bool)
    for _, cells in rows.items():
        if blank.any():
            blank &= (spelt(cells).str.strip() == "").to_numpy()
    return blank


def _unlabelled_note(count: int, texts: Any) -> str:
    note = f"Set aside for having no label: {counted(count, 'row')}"
    if texts is None:
        return f"{note}."
    first = place_of(texts.index, texts.map(is_unlabelled).to_numpy().argmax()).lower()
    return f"{note} ({first}{'' if count == 1 else ' is the first'})."


def _preparation(
    sheet: Sheet, names: list[str], label: str, options: FileOptions
) -> TablePreparation:
    def one(option: str) -> str | None:
        wanted = getattr(options, option)
        return None if wanted is None else names[find_one(wanted, sheet.names, option)]

    def several(option: str) -> set[str]:
        return {names[at] for at in find_all(getattr(options, option, None), sheet.names, option)}

    keep, exclude, scores = several("keep"), several("exclude"), several("scores")
    groups, time = one("groups"), one("time")
    by = [names[at] for at in matches(getattr(options, "by", None) or "", names)]
    named = {"scores": scores, "groups": [groups], "time": [time], "by": by}
    if option := next((option for option in named if label in named[option]), None):
        raise DataError("contradictory_fields", option, f"`{option}` cannot be the `label`.")
    if scores:
        keep, exclude = scores, exclude | set(filterfalse(names_a_subject, names)) - scores
    keep, exclude = keep - {label}, exclude - {label}
    if time and time == groups:
        raise DataError("contradictory_fields", "time", "`time` cannot be the `groups`.")
    return TablePreparation(
        exclude=exclude, keep=keep, groups=groups, time=time, decimal_comma=options.decimal_comma
    )


def _sparse(matrix: Any, options: FileOptions) -> Prepared:
    if option := next((name for name in ("groups", "time") if getattr(options, name)), None):
        raise DataError("unknown_column", option, f"A LIBSVM file has no column of {option}.")
    matrix = matrix[:, (first := SparsePreparation.first_index_of(matrix)) :]
    names = [*map(str, range(matrix.shape[1] if options.exclude else 0))]
    excluded = find_all(options.exclude, names, "exclude")
    preparation = SparsePreparation(first, matrix.shape[1], excluded)
    return Prepared(preparation, matrix, preparation.features_of(matrix), None, None, {})
