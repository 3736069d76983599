"""Every format and dialect gives the same cells, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest

from tauwise import DataError
from tauwise.tables.formats import read_batches, read_sheet
from tauwise.tables.limits import NO_LIMITS
from tauwise.tables.options import FileOptions
from tests.support.tables import workbook, written, zipped

RNG = np.random.default_rng(0)
X = np.c_[RNG.standard_normal((24, 2)).round(2), RNG.integers(0, 5, 24)]
Y = ["fraud" if row % 4 == 0 else "normal" for row in range(24)]
LINES = ["a,b,count,y", *(f"{a},{b},{c:.0f},{y}" for (a, b, c), y in zip(X, Y, strict=True))]
CLEAN = "\n".join(LINES) + "\n"
ROWS = "\n".join(LINES[1:]) + "\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "count": X[:, 2].astype(int), "y": Y})
ARFF = (
    "% A comment\n" * 200
    + "@RELATION r\n@attribute a real\n@attribute b real\n@attribute count integer\n"
    + "@attribute y {fraud, normal}\n@data\n"
    + ROWS
)


@pytest.fixture
def read(tmp_path):
    def read(content, label="y", **options):
        path = written(tmp_path, content)
        return read_sheet(path, FileOptions(label=label, **options), NO_LIMITS)

    return read


def assert_clean(sheet):
    np.testing.assert_array_equal(sheet.cells.iloc[:, :3].to_numpy().astype(float), X)
    assert [label.strip() for label in sheet.cells.iloc[:, sheet.label]] == Y


def with_line(number, line):
    return "\n".join([*LINES[: number - 1], line, *LINES[number:]])


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "lined up with spaces": " " + CLEAN.replace(",", "   ").replace("   normal", "\tnormal "),
    "byte-order mark": "\ufeff" + CLEAN,
    "mixed line ends": CLEAN.replace("\n", "\r\n", 5),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Export, March\ntarget,y\n\n" + CLEAN,
    "comment": "% made today\n" + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": LINES[0] + "\n" + ROWS.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header in capitals": CLEAN.replace("a,b,count,y", "A,B,COUNT,Y"),
    "numbers as names": CLEAN.replace("a,b,count,y", "900,902.5,905,y"),
    "one name twice": CLEAN.replace("a,b,count,y", "a,a,a.1,y"),
    "gzip": gzip.compress(CLEAN.encode()),
    "workbook": workbook(FRAME),
    "workbook with a cover": workbook(pd.DataFrame({"by": ["x"], "on": ["z"]}), FRAME, startrow=2),
    "arff": ARFF,
    "gzipped arff": gzip.compress(ARFF.encode()),
    "parquet": FRAME,
    "parquet with odd names": FRAME.rename(columns={"a": 'a"; DROP TABLE t; --', "b": "#1"}),
    "npz": {"X": X, "y": Y},
    "npz with other names": {"embeddings": X.astype(">f8"), "y": np.array(Y, dtype=bytes)},
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_cells(read, form):
    assert_clean(read(SAVED[form]))


def test_text_stays_as_it_is_written_and_needs_no_label(read):
    sheet = read("code;amount;note\n038;5.250;NA\n\n7;1,5;\n", None)
    assert sheet.cells.to_numpy().tolist() == [["038", "5.250", "NA"], ["7", "1,5", ""]]
    assert (sheet.label, sheet.delimiter, sheet.place(1)) == (None, ";", "Line 4")


@pytest.mark.parametrize(("content", "names"), [("b,a\nx,z\n", "ba"), ("x,z\n", "01")])
def test_known_names_tell_whether_there_is_a_header(tmp_path, content, names):
    (sheet,) = read_batches(written(tmp_path, content), FileOptions(), NO_LIMITS, [*"aby"])
    assert (sheet.names, sheet.cells.to_numpy().tolist()) == ([*names], [["x", "z"]])


@pytest.mark.parametrize("label", ["3", "4", "-1", "last", "fraud", None])
def test_a_file_with_no_header_loses_no_row(read, label):
    assert_clean(read(ROWS, label))


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (ROWS.replace(",", " "), 24),
        (ROWS.replace(",", ";").replace(".", ","), 24),
        ("Made in March\n\n" + ROWS, 24),
        (",,2,normal\n" + ROWS, 25),
        ("#DIV/0!,1,2,normal\n" + ROWS, 25),
        (workbook(FRAME, header=False), 24),
        ("red,x,o,win\nblue,o,o,lose\n" * 12, 24),
        ("0,1,2,3\n" + ROWS.replace("fraud", "1").replace("normal", "0"), 24),
    ],
    ids=range(8),
)
def test_the_first_row_is_data_only_if_it_looks_like_the_rest(read, content, rows):
    assert read(content, "3").cells.shape == (rows, 4)


def test_a_header_that_is_also_a_label_is_still_a_header(read):
    assert len(read(CLEAN.replace("fraud", "y").replace("normal", "n")).cells) == 24


def test_an_encoding_can_be_given(read):
    assert_clean(read(CLEAN.encode("utf-16"), encoding="utf-16"))


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("", {}, "empty"),
        (CLEAN, {"label": "cuont"}, "Did you mean 'count'"),
        (EUROPEAN, {"label": "target"}, "The file has 'a', 'b', 'count', 'y'"),
        (ROWS, {"label": "y"}, "no header, so its columns go by position, from 0 to 3"),
        (CLEAN.replace("a,b", "y,b"), {}, "2 columns are named 'y'"),
        (with_line(5, "1,2,1,5,normal"), {}, "Line 5 has 5 cells where the header has 4"),
        (CLEAN + ROWS * 6 + "1,2,1,5,normal\n1,2,normal", {}, "Line 170 has 5 .*\nLine 171 has 3"),
        (with_line(5, '1,2,1,"normal'), {}, "quote"),
        (CLEAN.encode("utf-16"), {}, "give its `encoding`, such as cp1252 or utf-16"),
        (CLEAN.replace("fraud", "café").encode("cp1252"), {}, "save it as UTF-8"),
        (CLEAN, {"encoding": "zlib"}, "not a text encoding"),
        (gzip.compress(CLEAN.encode())[:-20], {}, "gzip file is damaged"),
        (ARFF + "1,2,3,other", {}, "ARFF file cannot be read"),
        ("1 1:2 2:3\n0 2:1 1:3\n", {}, "LIBSVM file cannot be read"),
        (b"PAR1 and no more", {}, "Parquet file is damaged"),
        (b"PK\x03\x04 and no more", {}, "NPZ file is damaged"),
        (zipped({"xl/workbook.xml": ""}), {}, "workbook is damaged"),
        (zipped({"data.csv": CLEAN}), {}, "Unpack it"),
        ({"X": X, "y": np.array(Y, dtype=object)}, {}, "Python objects are not loaded"),
        ({"X": X, "y": Y[1:]}, {}, "one label per row"),
        ({"A": X, "B": X, "y": Y}, {}, "a matrix named X"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, content, options, words):
    with pytest.raises(DataError, match=words):
        read(content, **options)
