"""Columns that tell rows apart, or say which rows belong together, rather than describe them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tauwise.tables.names import Use, listed, shown
from tauwise.tables.spelling import TEXT

_ID_NAME = re.compile(
    r"(?i:unnamed: \d+|__index_level_\d+__|#|index|idx|row|row[ _.]?(id|no|num|number|name)s?"
    r"|id[ _.-].*|(.*[ _.-])?(id|uuid|guid))|.*[a-z](Id|ID)"
)
# A count can be named like this too ("floor_number"), so it takes values that never repeat.
_SERIAL_NAME = re.compile(
    r"(?i:(.*[ _.-])?(number|num|no|nr|key|serial|record|seq)\.?)|.*[a-z](Number|Num|No|Key)"
)
_SUBJECT = (
    "patient|pat|subject|subj|participant|person|individual|respondent|speaker|writer|author|"
    "customer|cust|client|user|member|account|student|employee|driver|donor|animal|mouse|"
    "molecule"
)
# Alone, these as often name a count of people.
_HOME = "household|family"
_ID = "id|no|nr|nbr|num|number|name|code|key"
_SUBJECT_NAME = re.compile(
    rf"(id[ _.-]?)?({_SUBJECT})[ _.#-]*({_ID})?|.*[ _.-]({_SUBJECT})[ _.-]?({_ID})"
    rf"|({_HOME})[ _.#-]*(id|name|code|key)|id|name|pid|uid|groups|group[ _.-]?id",
    re.IGNORECASE,
)
_REPETITION = r"[_-]\d{1,2}$"
# By chance, this many draws fill a range without a repeat once in 2,700 columns.
_ROWS_TO_TELL_A_COUNTER = 10
# With fewer values, "customer" is more likely a kind of customer.
_FEWEST_GROUPS = 8


@dataclass(frozen=True)
class Groups:
    column: str
    of_row: NDArray[np.intp]
    by_stem: bool
    """Whether values are compared without their last number, as S01_1 and S01_2 are."""

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1


def names_a_subject(name: str) -> bool:
    return _SUBJECT_NAME.fullmatch(name) is not None


def is_named_as_id(name: str) -> bool:
    return _ID_NAME.fullmatch(name) is not None


def is_numeric_id(name: str, values: NDArray[Any]) -> bool:
    """Whether they are named as an id and are many, or count the rows."""
    # The first rows rule out nearly every real feature, at a cost that wide tables can bear.
    first = values[:_ROWS_TO_TELL_A_COUNTER].tolist()
    if any(value % 1 > 0 for value in first):
        return False
    named = is_named_as_id(name)
    if not named and len(set(first)) < _ROWS_TO_TELL_A_COUNTER:
        return False
    values = values[np.isfinite(values)]
    if not len(values) or (values != values.round()).any():
        return False
    distinct = np.unique(values).astype(float)
    if named and len(distinct) > min(_ROWS_TO_TELL_A_COUNTER, len(values) / 2):
        return True
    hardly_broken = len(values) >= 0.9 * (distinct[-1] - distinct[0] + 1)
    serial = _SERIAL_NAME.fullmatch(name) or names_a_subject(name)
    return len(distinct) == len(values) and bool(hardly_broken or serial)


def groups_among(
    frame: Any, named: str | None, free: list[str], labels: Any
) -> tuple[Groups | None, tuple[str, Use, str] | None]:
    """The groups of the named column, or else of the first `free` one that looks like groups; and
    that column's name, use and note."""
    labels = np.zeros(len(frame)) if np.ndim(labels) != 1 else np.asarray(labels)
    likely = (_likely_groups(frame[name], labels) for name in filter(names_a_subject, free))
    groups = groups_in(frame[named]) if named else next(filter(None, likely), None)
    if groups is None:
        return None, None
    name = groups.column
    repeats = f"Column {shown(name)}{', but for its last number,' * groups.by_stem} repeats"
    per_class = pd.Series(groups.of_row).groupby(labels).nunique()
    if groups.count == len(groups.of_row):
        note = f"No value of {shown(name)} repeats, so each row is a group of its own."
    elif per_class.min() < 2 and not named:
        note = (
            f"{repeats}, but the label {listed(per_class.nsmallest(1).index.tolist())} has only "
            "one such group. So the rows are taken as independent, and the errors are optimistic "
            "for new groups."
        )
        return None, (name, "left_out", note)
    else:
        undo = "" if named else " To treat the rows as independent, `exclude` it."
        note = (
            f"{repeats}, and is used as the groups: the errors are those to expect on new groups, "
            f"judging by these {groups.count:,}.{undo}"
        )
    return groups, (name, "groups", note)


def groups_in(cells: Any) -> Groups:
    """The groups that a column gives. A row with no value is a group of its own."""
    texts = cells.astype(TEXT).str.strip().replace("", None)
    by_stem = not texts.dropna().duplicated().any()
    of_row, found = pd.factorize(texts.replace(_REPETITION, "", regex=True) if by_stem else texts)
    of_row[of_row < 0] = len(found) + np.arange(np.count_nonzero(of_row < 0))
    return Groups(cells.name, of_row, by_stem)


def _likely_groups(cells: Any, labels: NDArray[Any]) -> Groups | None:
    """For a column that is named for a person or the like: its groups, if it repeats."""
    if (pd.to_numeric(cells, errors="coerce") % 1 > 0).any():
        return None
    groups = groups_in(cells)
    # A few people share a name by chance.
    most = len(cells) / 2 if cells.name.lower() == "name" else len(cells) - 1
    if cells.nunique() < _FEWEST_GROUPS or not _FEWEST_GROUPS <= groups.count <= most:
        return None
    if groups.by_stem:
        # That the stem names a subject is a guess, borne out if its rows share their label.
        labels_per_group = pd.Series(labels).groupby(groups.of_row).nunique()
        if groups.count > len(cells) / 2 or (labels_per_group > 1).mean() > 0.05:
            return None
    return groups
