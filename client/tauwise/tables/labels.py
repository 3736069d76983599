"""From the cells of the label column to classes, and the rows that have none."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from tauwise import DataError
from tauwise._typing import Array
from tauwise.tables.names import as_a_word, counted, listed, shown

_MISSING = {"", "?", "nan", "na", "n/a", "#n/a", "null"}
_MANY_LABELS, _LONGEST_LABEL = 20, 1000
# A slip of the hand has this many rows at most, and the label that was meant this many times more.
_ROWS_OF_A_SLIP, _TIMES_MORE_ROWS = 2, 5
_LIKENESS = 0.74


def spelt(cells: Any) -> Any:
    """The cells as text, with nothing where one is missing."""
    return cells.astype(str).fillna("")


def labels_of(texts: Any, label_of: dict[str, Any]) -> Array:
    """The classes as an array of numbers, of truth values, or of Python strings."""
    codes, found = pd.factorize(texts)
    return np.asarray(pd.Series([label_of[text] for text in found]).to_numpy()[codes])


def labelling(
    cell_counts: Mapping[str, int], column: str, declared: bool
) -> tuple[dict[str, Any], list[str]]:
    """The class of each text whose rows are used, and notes.

    Labels that differ only in case, spacing or a last full stop take their most common spelling,
    padding and all, as pandas would read it. Those that are all whole numbers become numbers, and
    true and false become truth values unless they are `declared` as a category.
    """
    spellings: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for cell, count in Counter(cell_counts).most_common():
        if (key := label_key(cell)) not in _MISSING:
            spellings.setdefault(key, []).append(cell)
            counts[key] += count
    _require_classes(counts, column, declared)
    name = {key: cells[0] for key, cells in spellings.items()}

    notes = []
    slips = _misspelt(counts)
    for key, meant in slips.items():
        # Among several classes a rare one with a similar name is as likely, and does no harm.
        set_aside = counts[key] == 1 or len(counts) - len(slips.keys() & counts.keys()) == 2
        notes.append(
            f"The label {shown(name[key])}, on {counted(counts[key], 'row')}, looks like a "
            f"misspelling of {shown(name[meant])}, and is "
            f"{'set aside' if set_aside else 'taken as a class'}. If it is one, correct the file."
        )
        if set_aside:
            del counts[key]
    alone = [key for key, count in counts.items() if count == 1]
    if alone and len(counts) - len(alone) >= 2:
        notes.append(
            f"A class needs two rows, so {counted(len(alone), 'label')} with only one "
            f"{'is' if len(alone) == 1 else 'are'} set aside: {listed(map(name.get, alone))}."
        )
        counts -= Counter(alone)

    meaning: dict[str, Any] = {key: name[key] for key in counts}
    if meaning.keys() <= {"true", "false"} and not declared:
        meaning = {key: key == "true" for key in meaning}
    elif all(re.fullmatch(r"-?\d{1,18}", key) for key in meaning):
        meaning = {key: int(key) for key in meaning}
    for key, label in meaning.items():
        if len(variants := sorted({cell.strip() for cell in spellings[key]})) > 1:
            notes.append(f"The labels [{listed(variants)}] are read as one, {shown(label)}.")
    return {cell: meaning[key] for key in meaning for cell in spellings[key]}, notes


def is_unlabelled(cell: str) -> bool:
    return label_key(cell) in _MISSING


def label_key(cell: str) -> str:
    """What is the same for all spellings of a label: +1, 1.0 and 1,0 are 1."""
    number = _number(text := as_a_word(cell))
    is_whole = number is not None and number.is_integer() and abs(number) < 2**53
    return str(int(number or 0)) if is_whole else text


def _number(text: str) -> float | None:
    with suppress(ValueError):
        if "_" not in text and math.isfinite(number := float(text.replace(",", "."))):
            return number
    return None


def _require_classes(counts: Counter[str], column: str, declared: bool) -> None:
    """Ids have many values that occur once. Words may have a long tail of them."""
    if not counts:
        raise DataError("missing_label", "label", f"Column {shown(column)} holds no label.")
    if max(map(len, counts)) > _LONGEST_LABEL:
        message = f"Column {shown(column)} has a label of over {_LONGEST_LABEL:,} characters."
        raise DataError("invalid_value", "label", message)
    once = sum(1 for count in counts.values() if count == 1)
    if len(counts) <= _MANY_LABELS:
        return
    has = f"Column {shown(column)} has {len(counts):,} different values"
    if not declared and _are_measured(counts, once):
        message = (
            f"{has} and looks like a measurement, so it does not hold classes. Give another "
            "`label`, or cut this one into classes. If these are codes, write them with a letter."
        )
        raise DataError("too_many_classes", "label", message)
    if once > len(counts) / 2:
        message = f"{has}, and {once:,} of them occur once, so it does not hold classes."
        raise DataError("too_many_classes", "label", f"{message} Give another `label`.")


def _are_measured(keys: Collection[str], once: int) -> bool:
    """Whether they are numbers, but neither a count of the classes nor codes that recur."""
    numbers = [number for number in map(_number, keys) if number is not None]
    if len(numbers) < len(keys):
        return False
    if not all(number.is_integer() for number in numbers):
        return True
    filled = len(numbers) / (max(numbers) - min(numbers))
    counts_classes = min(numbers) % 100 <= 1
    return (filled > 0.5 and not counts_classes) or (filled < 0.9 and once > len(numbers) / 10)


def _misspelt(counts: Counter[str]) -> dict[str, str]:
    """The labels with a row or two that are much like one other, and only one, with many more."""
    slips = {}
    commonest = counts.most_common() if len(counts) <= _MANY_LABELS else []
    for key, count in commonest:
        if count <= _ROWS_OF_A_SLIP and _number(key) is None and len(key) < 100:
            digits = re.findall(r"\d+", key)
            common = [other for other, rows in commonest if rows >= _TIMES_MORE_ROWS * count]
            near = get_close_matches(key, common, n=2, cutoff=_LIKENESS)
            # "grade 4" beside "grade 3" is a rare class, and so is "type c" beside "a" and "b".
            if len(near) == 1 and re.findall(r"\d+", near[0]) == digits:
                slips[key] = near[0]
    return slips if len(counts) - len(slips) >= 2 else {}
