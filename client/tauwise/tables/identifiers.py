"""Columns that tell rows apart, or say which rows belong together, rather than describe them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    "customer|cust|client|user|member|account|student|employee|driver|household|family|donor|"
    "animal|mouse|molecule"
)
_ID = "id|no|nr|nbr|num|number|name|code|key"
_SUBJECT_NAME = re.compile(
    rf"(id[ _.-]?)?({_SUBJECT})[ _.#-]*({_ID})?|.*[ _.-]({_SUBJECT})[ _.-]?({_ID})"
    r"|id|name|pid|uid|groups|group[ _.-]?id",
    re.IGNORECASE,
)
_REPETITION = r"[_-]\d{1,2}$"
# By chance, this many different values come in rising order once in 3.6 million columns.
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
    # The first rows rule out nearly every real feature, at a cost that wide tables can bear.
    first = values[:_ROWS_TO_TELL_A_COUNTER].tolist()
    if not all(float(value).is_integer() for value in first):
        return False
    named = is_named_as_id(name)
    if not named and len(set(first)) < _ROWS_TO_TELL_A_COUNTER:
        return False
    if (values != values.round()).any():
        return False
    distinct = np.unique(values).astype(float)
    if named and len(distinct) > min(_ROWS_TO_TELL_A_COUNTER, len(values) / 2):
        return True
    if len(distinct) < len(values):
        return False
    unbroken = distinct[-1] - distinct[0] + 1 == len(values)
    serial = _SERIAL_NAME.fullmatch(name) or names_a_subject(name)
    return bool(unbroken or (distinct == values).all() or serial)


def groups_in(cells: Any) -> Groups:
    """The groups that a column gives. A row with no value is a group of its own."""
    texts = cells.astype(str).str.strip().replace("", None)
    by_stem = not texts.dropna().duplicated().any()
    of_row, found = pd.factorize(texts.replace(_REPETITION, "", regex=True) if by_stem else texts)
    of_row[of_row < 0] = len(found) + np.arange(np.count_nonzero(of_row < 0))
    return Groups(cells.name, of_row, by_stem)


def likely_groups(cells: Any, labels: NDArray[Any]) -> Groups | None:
    """The groups of a column that is named for a person or the like, and repeats."""
    if not names_a_subject(cells.name):
        return None
    if cells.dtype.kind == "f" and (cells.dropna() % 1).any():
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
