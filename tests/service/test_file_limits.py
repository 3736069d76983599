"""Small files that unpack to very much are refused by a stated limit, and damaged ones by name."""

import gzip
import io
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from tauwise import DataError
from tauwise.tables.formats import column_names
from tauwise.tables.limits import NO_LIMITS, UPLOAD_LIMITS, Limits
from tauwise.tables.options import FileOptions
from tests.support.tables import command, customers, read_sheet, workbook, written, zipped

LABEL_Y = FileOptions(label="y")


def parquet(rows, text, nested=False):
    """One string on every row, in a file of a few kilobytes."""
    column = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [text])
    if nested:
        column = pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32), column)
    file = io.BytesIO()
    table = pa.table({"x": column, "y": np.zeros(rows, np.int8)})
    pq.write_table(table, file, store_schema=False, compression="zstd", write_statistics=False)
    return file.getvalue()


def npz_with_header_of(length, present):
    member = b"\x93NUMPY\x02\x00" + length.to_bytes(4, "little") + b" " * present
    return zipped({"X.npy": member, "y.npy": member})


def workbook_reaching(cell):
    with zipfile.ZipFile(io.BytesIO(workbook(pd.DataFrame({"x": [1], "y": [0]})))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return zipped({name: part.replace(b"B2", cell) for name, part in parts.items()})


def stata(frame, **options):
    file = io.BytesIO()
    frame.to_stata(file, version=118, write_index=False, **options)
    return file.getvalue()


def stata_claiming(rows):
    one, many = (b"<N>" + count.to_bytes(8, "little") for count in (1, rows))
    return stata(pd.DataFrame({"x": [1], "y": [0]})).replace(one, many)


ONE_MIB = Limits(unpacked_mib=1)
BOMBS = {
    "parquet of many rows": (lambda: parquet(2_100_000, "x" * 200), "2,000,000 rows"),
    "parquet of a long string": (lambda: parquet(100_000, "x" * 100_000), "512 MiB"),
    "parquet of lists of a long string": (lambda: parquet(100_000, "x" * 100_000, True), "512 MiB"),
    "npz of many labels": (
        lambda: {"X": np.zeros((2_100_000, 1), bool), "y": np.zeros(2_100_000, bool)},
        "2,000,000 rows",
    ),
    "one line of commas": (lambda: b"," * 10_000_000, "100,000 columns"),
    "many lines of commas": (lambda: b"x,y\n" + b",\n" * 5_000_000, "2,000,000 rows"),
    "short rows below a long header": (
        lambda: b"x," * 50_000 + b"y\n" + b"1\n" * 1000,
        "25,000,000 values",
    ),
    "gzip of rows": (lambda: gzip.compress(b"x,y\n" + b"1,0\n" * 3_000_000, 1), "2,000,000 rows"),
    "libsvm with a far column": (lambda: b"1 2000000000:1\n0 1:1\n", "100,000 columns"),
    "json of ever new keys": (
        lambda: "".join(f'{{"{key}": 1, "y": 0}}\n' for key in range(50_000)),
        "25,000,000 values",
    ),
    "arff of short rows": (
        lambda: "@relation r\n" + "@attribute a real\n" * 5000 + "@data\n" + "1\n" * 6000,
        "25,000,000 values",
    ),
    "stata of many rows": (lambda: stata_claiming(2**30), "2,000,000 rows"),
    "workbook with a far cell": (lambda: workbook_reaching(b"XFD1048576"), "25,000,000 values"),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_bomb_is_refused_by_a_named_limit_before_it_is_unpacked(tmp_path, bomb):
    make, limit = BOMBS[bomb]
    path = written(tmp_path, make())
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=limit) as refusal:
            read_sheet(path, LABEL_Y, UPLOAD_LIMITS)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert refusal.value.code == "too_large"
    assert peak < 100e6


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"x,y\n" + (b"1," + b"0" * 1022 + b"\n") * 2048),
        zipped({"xl/sharedStrings.xml": b" " * 2**21}),
        npz_with_header_of(2**21, 2**21),
        stata(pd.DataFrame({"x": ["x" * 2000] * 1000, "y": 0})),
    ],
    ids=["gzip", "workbook", "npz", "stata"],
)
def test_unpacked_bytes_are_limited(tmp_path, content):
    with pytest.raises(DataError, match="more than 1 MiB once unpacked"):
        read_sheet(written(tmp_path, content), LABEL_Y, ONE_MIB)


def test_the_attributes_of_a_wide_arff_file_do_not_count_as_rows(tmp_path):
    content = "@relation r\n" + "@attribute a real\n" * 50 + "@data\n" + "1," * 49 + "0\n"
    sheet = read_sheet(written(tmp_path, content), FileOptions(), Limits(values=60))
    assert sheet.cells.shape == (1, 50)


def test_even_with_no_limit_an_array_header_is_not_read_to_its_end(tmp_path):
    with pytest.raises(DataError, match="NPZ file is damaged"):
        read_sheet(written(tmp_path, npz_with_header_of(2**30, 2**20)), LABEL_Y, NO_LIMITS)


def samples(folder):
    frame = customers(30).rename(columns={"left": "y"})
    text = frame.to_csv(index=False).encode()
    numbers = np.random.default_rng(0).normal(size=(30, 3)).round(2)
    rows = [(*row, k % 2) for k, row in enumerate(numbers)]
    arrays = io.BytesIO()
    np.savez(arrays, X=numbers, y=frame.y.to_numpy(str))
    attributes = "".join(f"@attribute {name} real\n" for name in "abc")
    arff = f"@relation r\n{attributes}@attribute y {{0,1}}\n@data\n"
    pyreadstat.write_sav(frame, folder / "spss", row_compress=True)
    pyreadstat.write_xport(frame, folder / "sas")
    return {
        "json": frame.assign(v=list(numbers)).to_json(orient="records", lines=True).encode(),
        "stata": stata(frame),
        "spss": (folder / "spss").read_bytes(),
        "sas": (folder / "sas").read_bytes(),
        "csv": text,
        "european": frame.to_csv(sep=";", decimal=",").encode(),
        "no header": "".join(f"{a} {b} {c} {y}\n" for a, b, c, y in rows).encode(),
        "gzip": gzip.compress(text, mtime=0),
        "arff": (arff + "".join(f"{a},{b},{c},{y}\n" for a, b, c, y in rows)).encode(),
        "libsvm": "".join(f"{y} 1:{a} 2:{b} 3:{c}\n" for a, b, c, y in rows).encode(),
        "npz": arrays.getvalue(),
        "parquet": frame.assign(v=list(numbers)).to_parquet(compression=None),
        "workbook": workbook(frame),
    }


PIECES = [*(bytes([b]) for b in b'",;\t\n\r\0 -:.@{\xff'), b"inf", b"1e999", b"9" * 30, b"y", b""]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 3])):
        # Headers and footers are where the structure is.
        at = int(rng.beta(0.4, 0.6) * len(content))
        piece = PIECES[rng.integers(len(PIECES))]
        content[at : at + rng.choice([*[len(piece)] * 6, 0, 9, 400])] = piece
    return bytes(content)


@pytest.mark.parametrize("rounds", [12, pytest.param(120, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused_but_never_crashes_the_reader(tmp_path, rounds):
    rng, read = np.random.default_rng(rounds), 0
    for kind, content in samples(tmp_path).items():
        options = FileOptions() if kind == "no header" else LABEL_Y
        for _ in range(rounds):
            path = written(tmp_path, damaged(content, rng))
            with suppress(DataError):
                column_names(path, "utf-8", UPLOAD_LIMITS)
            with suppress(DataError):
                sheet = read_sheet(path, options, UPLOAD_LIMITS)
                assert sheet.cells.shape[1] == len(sheet.names)
                read += command("summarize", path, label=options.label or "last").exit_code == 0
    assert read > rounds
