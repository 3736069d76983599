"""Files to give the explorer, and the reading of what it prints."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

NASTY = "<img src=x>'\"$(touch pwned)\\"


def write_table(
    path: Path,
    counts: Mapping[str, int],
    label: str = "y",
    extra: Mapping[str, Sequence[object]] | None = None,
) -> Path:
    """A CSV file with 12 numbers a row. The values of each `extra` column repeat down it."""
    y = np.repeat(list(counts), list(counts.values()))
    rng = np.random.default_rng(0)
    means = dict(zip(counts, 0.4 * rng.normal(size=(len(counts), 12)), strict=True))
    extra, text = extra or {}, io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*(f"x{i}" for i in range(12)), *extra, label])
    for row, name in enumerate(rng.permutation(y).tolist()):
        numbers = (means[name] + rng.normal(size=12)).round(4).tolist()
        writer.writerow([*numbers, *(each[row % len(each)] for each in extra.values()), name])
    path.write_text(text.getvalue(), encoding="utf-8", newline="")
    return path


def number_after(words: str, text: str) -> float:
    """The number that the page or a chart prints after these words."""
    found = re.search(rf"{re.escape(words)}\s([−\d.e+-]*\d)", text.replace("\xa0", " "))
    assert found, f"no number after {words!r} in {text!r}"
    return float(found[1].replace("−", "-"))
