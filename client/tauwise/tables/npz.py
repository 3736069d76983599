"""NumPy's NPZ archives: the labels in one array, and the features in `X` or the only matrix."""

import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from tauwise.tables.identifiers import names_a_subject
from tauwise.tables.names import listed, matches, shown
from tauwise.tables.sheet import Sheet, Source, unreadable


def array_names(path: Path) -> list[str]:
    with ZipFile(path) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]


def read_npz(source: Source) -> Iterator[Sheet]:
    """Never unpickles. The matrix's columns are named 0, 1, 2 and so on."""
    names = array_names(source.path)
    source.limits.require_shape(1, len(names))
    usual = (names.index(name) for name in [*source.expected[-1:], "y"] if name in names)
    place = source.place_of_label(names, next(usual, None))
    labels = [] if place is None else [names[place]]
    with ZipFile(source.path) as archive:
        shapes = {name: _header(archive, name)[0] for name in names}
        matrices = [name for name in names if name not in labels and len(shapes[name]) == 2]
        if "X" not in matrices and len(matrices) != 1:
            raise unreadable(f"Store the features as a matrix named X, beside {listed(names)}.")
        matrix = "X" if "X" in matrices else matrices[0]
        rows, width = shapes[matrix]
        source.limits.require_shape(rows, width + 1)

        groups = [name for name in names if names_a_subject(name) and shapes[name] == (rows,)]
        if source.options.groups is not None:
            groups = [names[place] for place in matches(source.options.groups, names)]
        beside = [name for name in dict.fromkeys([*labels, *groups]) if name != matrix]
        cells = pd.DataFrame(_array(archive, matrix, source), copy=False)
        for place, name in enumerate(beside, width):
            if shapes[name] not in ((rows,), (rows, 1)):
                raise unreadable(
                    f"The array {shown(matrix)} has {rows:,} rows and {shown(name)} has shape "
                    f"{shapes[name]}. Give one label per row."
                )
            cells[place] = _array(archive, name, source).ravel()
    unused = [name for name in names if name not in (matrix, *beside)]
    notes = [f"Not used: the array {listed(unused)}."] if unused else []
    names, label = [*map(str, range(width)), *beside], width if labels else None
    yield Sheet(cells, names, label, notes)


def _header(archive: ZipFile, name: str) -> Any:
    """The shape, order and type. NumPy refuses a long header too, but only after reading it."""
    with archive.open(f"{name}.npy") as member:
        start = io.BytesIO(member.read(2**14))
    first_format = npy.read_magic(start) == (1, 0)
    return (npy.read_array_header_1_0 if first_format else npy.read_array_header_2_0)(start)


def _array(archive: ZipFile, name: str, source: Source) -> Any:
    shape, _, dtype = _header(archive, name)
    if dtype.kind not in "biufUS":
        raise unreadable(
            f"The array {shown(name)} has the type {dtype}. Save features as numbers, and labels "
            "as numbers or with astype(str). Python objects are not loaded, as that runs code."
        )
    source.limits.require_bytes(math.prod(shape) * dtype.itemsize)
    with archive.open(f"{name}.npy") as member:
        array = npy.read_array(member)
    if dtype.kind == "S":
        return np.char.decode(array, errors="replace")
    # pandas has no half precision, and only this machine's order of bytes.
    return array.astype(np.float32 if dtype == np.float16 else dtype.newbyteorder("="), copy=False)
