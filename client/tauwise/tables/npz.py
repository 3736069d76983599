"""NumPy's NPZ archives: the labels in one array, and the features in `X` or the only matrix."""

import io
import math
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from tauwise.tables.identifiers import names_a_subject
from tauwise.tables.limits import Limits
from tauwise.tables.names import find_one, listed, matches, shown
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Sheet, unreadable

# NumPy refuses a longer header too, but only after reading it.
_LONGEST_HEADER = 2**14


def array_names(archive: ZipFile) -> list[str]:
    return [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]


def read_npz(archive: ZipFile, options: FileOptions, limits: Limits) -> Sheet:
    """Never unpickles. The matrix's columns are named 0, 1, 2 and so on."""
    names = array_names(archive)
    limits.require_shape(1, len(names))
    usual = "y" if "y" in names else None
    label = usual if options.label is None else names[find_one(options.label, names, "label")]
    headers = {name: _header(archive, name) for name in names}
    matrices = [name for name in names if name != label and len(headers[name][0]) == 2]
    if "X" not in matrices and len(matrices) != 1:
        raise unreadable(f"Store the features as a matrix named X. The file holds {listed(names)}.")
    matrix = "X" if "X" in matrices else matrices[0]
    rows, width = headers[matrix][0]
    limits.require_shape(rows, width + 1)

    if options.groups is None:
        groups = [name for name in names if names_a_subject(name) and headers[name][0] == (rows,)]
    else:
        groups = [names[place] for place in matches(options.groups, names)]
    beside = [name for name in dict.fromkeys([label, *groups]) if name and name != matrix]
    for name in (matrix, *beside):
        shape, dtype = headers[name]
        if dtype.kind not in ("biuf" if name == matrix else "biufUS"):
            raise unreadable(
                f"The array {shown(name)} has the type {dtype}. Save features as numbers, and "
                "labels as numbers or with astype(str). Python objects are not loaded, as that "
                "runs code."
            )
        if name != matrix and shape not in ((rows,), (rows, 1)):
            raise unreadable(
                f"The array {shown(matrix)} has {rows:,} rows and {shown(name)} has shape {shape}. "
                "Give one label per row."
            )
        limits.require_bytes(math.prod(shape) * dtype.itemsize)

    cells = pd.DataFrame(_array(archive, matrix), copy=False)
    for place, name in enumerate(beside, width):
        cells[place] = _array(archive, name).ravel()
    unused = [name for name in names if name not in (matrix, *beside)]
    return Sheet(
        cells,
        [*map(str, range(width)), *beside],
        label=width if label else None,
        notes=[f"Not used: the array {listed(unused)}."] if unused else [],
        by_position=True,
        is_matrix=True,
    )


def _header(archive: ZipFile, name: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    with archive.open(f"{name}.npy") as member:
        start = io.BytesIO(member.read(_LONGEST_HEADER))
    first_format = npy.read_magic(start) == (1, 0)
    read = npy.read_array_header_1_0 if first_format else npy.read_array_header_2_0
    shape, _, dtype = read(start)
    return shape, dtype


def _array(archive: ZipFile, name: str) -> Any:
    with archive.open(f"{name}.npy") as member:
        array = npy.read_array(member)
    if array.dtype.kind == "S":
        return np.char.decode(array, errors="replace")
    # pandas has no half precision, and only this machine's order of bytes.
    kind = np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("=")
    return array.astype(kind, copy=False)
