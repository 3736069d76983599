"""The one reader: a file in, and out its labelled rows, their groups, and what each column is."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tauwise import DataError
from tauwise.tables.columns import FEATURES, Column, column_of, has_decimal_commas
from tauwise.tables.formats import read_sheet
from tauwise.tables.header import no_header
from tauwise.tables.identifiers import Groups, groups_in, likely_groups
from tauwise.tables.labels import Labelling, is_unlabelled, labelling, spelt
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import counted, find_all, find_one, listed, shown, told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Sheet, all_at_once, unreadable

_NO_VALUE = ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
_REMEDIES = {
    "not_numeric": "Write numbers plainly, empty cells that have none, or `exclude` the column.",
    "ambiguous_number": "Set `decimal_comma` if a comma marks decimals; otherwise save the file "
    "without thousands separators.",
    "not_finite": "Fill in such a value, remove its row, or `exclude` the column.",
}


@dataclass(frozen=True)
class Table:
    cells: Any
    """The labelled rows: a pandas frame of the file's columns, or a sparse matrix."""
    labels: NDArray[Any]
    columns: list[Column]
    """For a sparse matrix, only the label and those that are excluded."""
    groups: Groups | None
    notes: list[str]
    """What a person should know about how the file was read."""
    rows_set_aside: int
    by_position: bool
    label_of: dict[str, Any]
    """The class of each text in the column of labels."""
    is_sample: bool
    """Whether the file has more rows than were read."""

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column.use in FEATURES]

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.cells, pd.DataFrame)


def read_table(
    path: Path, options: FileOptions, limits: Limits = NO_LIMITS, most_values: float = math.inf
) -> Table:
    """Raises DataError, naming the place of every fault."""
    sheet = read_sheet(path, options, limits, most_values)
    if sheet.label is None:
        sheet.label = find_one(None, sheet.names, "label")
    if not options.decimal_comma and any(map(has_decimal_commas, _text_columns(sheet))):
        options = options.model_copy(update={"decimal_comma": True})
    if sheet.delimiter:
        typed = {
            place: cells if place == sheet.label else _typed(cells, options.decimal_comma)
            for place, cells in sheet.cells.items()
        }
        sheet.cells = pd.DataFrame(typed)
    if sheet.cells.empty:
        raise unreadable("The file has column names but no rows.")
    cells = sheet.cells.set_axis(told_apart(sheet.names), axis="columns")
    notes = sheet.notes
    if sheet.by_position and not sheet.is_matrix:
        notes.append(f"{no_header(len(sheet.names))} The labels are in column {sheet.label}.")

    texts = spelt(cells.iloc[:, sheet.label])
    counts = dict(sheet.label_counts or texts.value_counts().items())
    classes = _labelling(sheet, counts)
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
    notes += classes.notes
    labels = labels_of(texts, classes.label_of)

    if sheet.sparse is None:
        columns, groups = _columns(sheet, cells, labels, options)
    else:
        cells, groups = sheet.sparse[labelled], None
        columns = _sparse_columns(sheet, cells, options)
    notes += [column.note for column in columns if column.note]
    _require_features(sheet, columns, notes)
    return Table(
        cells,
        labels,
        columns,
        groups,
        notes,
        set_aside,
        sheet.by_position,
        classes.label_of,
        is_sample=sheet.label_counts is not None,
    )


def _typed(texts: Any, decimal_comma: bool) -> Any:
    """A column of text as numbers or truth values, where pandas would read it so."""
    texts = texts.mask(texts.isin(_NO_VALUE))
    if texts.str.lower().isin(["true", "false"]).all():
        return texts.str.lower() == "true"
    if decimal_comma and texts.str.contains(".", regex=False).any():
        return texts
    try:
        return pd.to_numeric(texts.str.replace(",", ".") if decimal_comma else texts)
    except ValueError:
        return texts


def labels_of(texts: Any, label_of: dict[str, Any]) -> NDArray[Any]:
    """The classes as an array of numbers, of truth values, or of Python strings."""
    codes, found = pd.factorize(texts)
    return np.asarray(pd.Series([label_of[text] for text in found]).to_numpy()[codes])


def _text_columns(sheet: Sheet) -> list[Any]:
    kinds = enumerate(sheet.cells.dtypes)
    places = [
        place for place, kind in kinds if isinstance(kind, pd.StringDtype) and place != sheet.label
    ]
    return [sheet.cells.iloc[:, place] for place in places]


def _labelling(sheet: Sheet, counts: dict[str, int]) -> Labelling:
    assert sheet.label is not None
    declared = isinstance(sheet.cells.dtypes.iloc[sheet.label], pd.CategoricalDtype)
    try:
        return labelling(counts, sheet.names[sheet.label], declared)
    except DataError as error:
        if not sheet.by_position or sheet.is_matrix:
            raise
        message = f"{error.message} {no_header(len(sheet.names))}"
        raise DataError(error.code, error.field, message) from None


def _blank_rows(rows: Any) -> NDArray[np.bool_]:
    blank = np.ones(len(rows), dtype=bool)
    for _, cells in rows.items():
        if not blank.any():
            break
        blank &= (spelt(cells).str.strip() == "").to_numpy()
    return blank


def _unlabelled_note(count: int, first: list[str]) -> str:
    where = f" ({first[0].lower()}{'' if count == 1 else ' is the first'})" if first else ""
    return f"Set aside for having no label: {counted(count, 'row')}{where}."


def _columns(
    sheet: Sheet, cells: Any, labels: NDArray[Any], options: FileOptions
) -> tuple[list[Column], Groups | None]:
    excluded = find_all(options.exclude, sheet.names, "exclude") - {sheet.label}
    kept = find_all(options.keep, sheet.names, "keep")
    groups = None
    if options.groups is not None:
        if (place := find_one(options.groups, sheet.names, "groups")) == sheet.label:
            raise DataError("contradictory_fields", "groups", "`groups` cannot be the `label`.")
        groups = groups_in(cells.iloc[:, place])
    decimal_mark = "," if options.decimal_comma else "." if _has_fractions(cells) else None

    columns = []
    for place, (name, column) in enumerate(cells.items()):
        free = place != sheet.label and place not in excluded and place not in kept
        if groups is None and free:
            groups = likely_groups(column, labels)
        if place == sheet.label:
            columns.append(Column(name, "label"))
        elif groups and groups.column == name:
            columns.append(_groups_column(groups, labels, named=options.groups is not None))
        elif place in excluded:
            columns.append(Column(name, "excluded"))
        else:
            columns.append(column_of(column, kept=place in kept, decimal_mark=decimal_mark))
            columns[-1].untidy |= sheet.delimiter is not None
    return columns, groups if any(column.use == "groups" for column in columns) else None


def _has_fractions(cells: Any) -> bool:
    fractions, _ = np.modf(cells.head(100).select_dtypes(float).to_numpy(float))
    return bool((np.abs(fractions) > 0).any())


def _groups_column(groups: Groups, labels: NDArray[Any], named: bool) -> Column:
    name = groups.column
    repeats = f"Column {shown(name)}{', but for its last number,' * groups.by_stem} repeats"
    per_class = pd.Series(groups.of_row).groupby(labels).nunique()
    if groups.count == len(groups.of_row):
        note = f"No value of {shown(name)} repeats, so each row is a group of its own."
    elif per_class.min() < 2 and not named:
        note = (
            f"{repeats}, but the label {listed(per_class.nsmallest(1).index.tolist())} has only "
            "one such group. So the rows are taken as independent, and the errors are too hopeful "
            "for new groups."
        )
        return Column(name, "left_out", note=note)
    else:
        undo = "" if named else " To treat the rows as independent, `exclude` it."
        note = (
            f"{repeats}, and is used as the groups: the errors are those to expect on new groups, "
            f"judging by these {groups.count:,}.{undo}"
        )
    return Column(name, "groups", note=note)


def _sparse_columns(sheet: Sheet, matrix: Any, options: FileOptions) -> list[Column]:
    if options.groups is not None:
        raise DataError("unknown_column", "groups", "A LIBSVM file has no column of groups.")
    if not np.isfinite(matrix.data).all():
        raise DataError("not_finite", "file", "The file has a value that is NaN or infinite.")
    names = [*map(str, range(matrix.shape[1] if options.exclude else 0))]
    excluded = sorted(find_all(options.exclude, names, "exclude"))
    return [Column("label", "label"), *(Column(names[place], "excluded") for place in excluded)]


def _require_features(sheet: Sheet, columns: list[Column], notes: list[str]) -> None:
    if faults := [(column.name, column.fault) for column in columns if column.fault]:
        places = {row: sheet.place(row) for row in {fault.row for _, fault in faults[:50]}}
        lines = [f"{places.get(f.row)}, column {shown(name)}, {f.what}." for name, f in faults]
        codes = list(dict.fromkeys(fault.code for _, fault in faults))
        remedy = " ".join(_REMEDIES[code] for code in codes)
        raise all_at_once(codes[0], lines, remedy, "columns")
    if sheet.sparse is None and not any(column.use in FEATURES for column in columns):
        left_out = [column.name for column in columns if column.use != "label"]
        said = [f"Left out: {listed(left_out)}."] if left_out else []
        raise unreadable(" ".join(["No column is left to use as a feature.", *said, *notes[:3]]))
