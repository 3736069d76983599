"""NumPy's NPZ archives: the labels in one array, and the features in `X` or the only matrix."""

import math
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from tauwise import DataError
from tauwise_service.tables.sheet import Reading, Sheet, find, unreadable


def read_npz(path: Path, reading: Reading) -> Sheet:
    """Read two arrays, never unpickling. The columns are named 0, 1, 2 and so on."""
    try:
        with ZipFile(path) as archive:
            return _read(archive, reading)
    except DataError:
        raise
    except (BadZipFile, EOFError, MemoryError, RuntimeError, ValueError, zlib.error) as error:
        raise unreadable(f"The NPZ file is damaged or incomplete: {error}") from None


def _read(archive: ZipFile, reading: Reading) -> Sheet:
    names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    if not names:
        raise unreadable("The file is a workbook or a zip archive. Save the table as CSV.")
    label = names[find(reading.label, names, "label")[0]]
    headers = {name: _header(archive, name) for name in names}
    matrices = [name for name in names if name != label and len(headers[name][0]) == 2]
    if "X" not in matrices and len(matrices) != 1:
        raise unreadable(f"Store the features as a matrix named X. The file holds {names}.")
    matrix = "X" if "X" in matrices else matrices[0]

    for name in (matrix, label):
        shape, dtype = headers[name]
        if dtype.kind not in ("biufUS" if name == label else "biuf"):
            raise unreadable(
                f"The array {name!r} has the type {dtype}. Save features as numbers and labels "
                "as numbers or with astype(str); Python objects are not loaded, as that runs code."
            )
        reading.require_room(math.prod(shape) * max(1, dtype.itemsize // 8))
    rows, width = headers[matrix][0]
    if headers[label][0] not in ((rows,), (rows, 1)) or not rows:
        raise unreadable(
            f"The array {matrix!r} has {rows:,} rows and {label!r} has shape {headers[label][0]}. "
            "Give one label per row."
        )

    values, labels = (npy.read_array(archive.open(f"{name}.npy")) for name in (matrix, label))
    features = reading.included([str(place) for place in range(width)])
    return Sheet(
        names=[str(place) for place in features],
        values=values if len(features) == width else values[:, features],
        labels=np.char.decode(labels.ravel(), errors="replace")
        if labels.dtype.kind == "S"
        else labels.ravel(),
        notes=[f"The array {name!r} is not used." for name in names if name not in (matrix, label)],
    )


def _header(archive: ZipFile, name: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    with archive.open(f"{name}.npy") as member:
        first_format = npy.read_magic(member) == (1, 0)
        read = npy.read_array_header_1_0 if first_format else npy.read_array_header_2_0
        shape, _, dtype = read(member)
    return shape, dtype
