"""Finding columns by the names that people type, and naming them and their uses in messages."""

import csv
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Literal

from tauwise._errors import DataError

Use = Literal[
    "label", "groups", "time", "number", "category", "date", "text", "list", "left_out", "excluded"
]

_MOST_LISTED, _LONGEST_SHOWN = 10, 40


def folded(text: str) -> str:
    """The text with differences of case, spacing and Unicode spelling removed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_a_word(text: str) -> str:
    """`folded`, and without the full stop that may end a sentence or a line."""
    return folded(text).removesuffix(".") or folded(text)


def shown(text: object) -> str:
    """A user's text as a message quotes it: short, and with no control characters."""
    return repr(text[:_LONGEST_SHOWN] if isinstance(text, str) else text)


def listed(names: Iterable[object]) -> str:
    """The first and the last few."""
    quoted = [shown(name) for name in names]
    if len(quoted) > _MOST_LISTED:
        quoted[6:-3] = ["…"]
    return ", ".join(quoted)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """The columns with exactly this name or, failing that, with the same folded name."""
    if wanted in names:
        return [place for place, name in enumerate(names) if name == wanted]
    key = folded(wanted)
    return [place for place, name in enumerate(names) if folded(name) == key]


def find(wanted: str, names: Sequence[str], option: str) -> list[int]:
    """`matches`, refusing a name that has none."""
    if places := matches(wanted, names):
        return places
    near = get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {shown(near[0])}?" if near else f"The file has {listed(names)}."
    raise DataError("unknown_column", option, f"No column is named {wanted!r}. {hint}")


def find_one(wanted: str | None, names: Sequence[str], option: str) -> int:
    if wanted is None:
        message = f"Give the column of labels as `{option}`. The file has {listed(names)}."
        raise DataError("missing_field", option, message)
    places = find(wanted, names, option)
    if len(places) > 1:
        message = f"{len(places)} columns are named {wanted!r}. Rename all but one."
        raise DataError("duplicate_column", option, message)
    return places[0]


def find_all(wanted: str | None, names: Sequence[str], option: str) -> list[int]:
    """The columns in the order named, each line being one name or several with commas between."""
    places: list[int] = []
    for line in (wanted or "").splitlines():
        for name in [line] if line in names else next(csv.reader([line])):
            places += find(name, names, option)
    return list(dict.fromkeys(places))


def told_apart(names: Sequence[str]) -> list[str]:
    """The names with no padding, and as pandas would give them, where a second `a` is `a.1`."""
    names = [name.replace("\0", "").strip() or f"Unnamed: {n}" for n, name in enumerate(names)]
    seen, taken = Counter[str](), set(names)
    for place, name in enumerate(names):
        while seen[name] and names[place] in taken:
            names[place] = f"{name}.{seen[name]}"
            seen[name] += names[place] in taken
        seen[name] += 1
        taken.add(names[place])
    return names
