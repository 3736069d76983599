"""A file as people save it gives the clean file's table, or a message that names the cause."""

import zipfile

import numpy as np
import polars as pl
import pytest

from tauwise import DataError
from tauwise_service.tables.sheet import Reading
from tauwise_service.tables.table import read_table

RNG = np.random.default_rng(0)
X = np.c_[RNG.standard_normal((24, 2)).round(2), RNG.integers(0, 5, 24)]
Y = ["fraud" if row % 4 == 0 else "normal" for row in range(24)]
LINES = ["a,b,count,y", *(f"{a},{b},{c:.0f},{y}" for (a, b, c), y in zip(X, Y, strict=True))]
CLEAN = "\n".join(LINES) + "\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "count": X[:, 2].astype(int), "y": Y})


@pytest.fixture
def read(tmp_path):
    def read(content, label="y", **options):
        path = tmp_path / "it's [1]*.data"
        with path.open("wb") as file:
            if isinstance(content, pl.DataFrame):
                content.write_parquet(file)
            elif isinstance(content, dict):
                np.savez_compressed(file, **content)
            else:
                file.write(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Reading(label, **options))

    return read


def assert_clean(table):
    np.testing.assert_array_equal(table.features, X)
    assert table.labels == Y


def with_first_column(name, values):
    return "\n".join(f"{v},{line}" for v, line in zip([name, *values], LINES, strict=True))


def with_line(number, line):
    return "\n".join([*LINES[: number - 1], line, *LINES[number:]])


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "byte-order mark": "\ufeff" + CLEAN,
    "mixed line ends": CLEAN.replace("\n", "\r\n", 5),
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,\n", 3),
    "title": "Export, March\ntarget,y\n\n" + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header in capitals": CLEAN.replace("a,b,count,y", "A,B,COUNT,Y"),
    "typographic minus": CLEAN.replace("-", "−"),
    "labels in mixed case": CLEAN.replace("fraud", " Fraud ", 2),
    "parquet": FRAME,
    "parquet with lists": FRAME.select(pl.concat_list("a", "b"), "count", "y"),
    "parquet with odd names": FRAME.rename({"a": 'a"; DROP TABLE t; --', "b": "#1"}),
    "npz": {"X": X, "y": Y},
    "npz with other names": {"embeddings": X, "y": np.array(Y, dtype=bytes)},
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_table(read, form):
    assert_clean(read(SAVED[form]))


def test_a_parquet_files_name_is_not_a_pattern(read, tmp_path):
    FRAME.reverse().write_parquet(tmp_path / "it's 1 more.data")
    assert_clean(read(FRAME))


def test_a_long_file_is_joined_from_its_chunks(read, monkeypatch):
    monkeypatch.setattr("tauwise_service.tables.delimited._CHUNK_ROWS", 5)
    assert_clean(read(CLEAN))
    with pytest.raises(DataError, match="Line 22, column 'b'"):
        read(with_line(22, "1,oops,1,normal"))


def test_options_settle_what_a_file_leaves_unclear(read):
    assert_clean(read(CLEAN.encode("utf-16"), encoding="utf-16"))
    unclear = "a;y\n1,250;p\n2,500;q\n"
    with pytest.raises(DataError, match=r"Line 2, column 'a'.*decimals or thousands"):
        read(unclear)
    assert read(unclear, decimal_comma=True).features.tolist() == [[1.25], [2.5]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", range(24)),
        ("n", RNG.permutation(24) + 1),
        ("when", np.arange(24) ** 2),
        ("patient_id", np.arange(24) // 2 * 37),
        ("record_number", RNG.permutation(24) * 37 + 1000),
        ("orderId", [f"A-{row}" for row in range(24)]),
    ],
)
def test_an_id_is_left_out_with_a_note(read, name, values):
    table = read(with_first_column(name, values))
    assert_clean(table)
    assert f"{name!r} looks like a row number or an id" in table.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("index", X[:, 0]),
        ("id", X[:, 2]),
        ("paid", RNG.permutation(24) * 7),
        ("ok", ["TRUE"] * 24),
        ("floor_number", np.arange(24) % 15),
    ],
)
def test_a_feature_that_only_resembles_an_id_stays(read, name, values):
    table = read(with_first_column(name, values))
    assert (table.columns[0], table.notes) == (name, [])


def test_columns_are_kept_and_excluded_by_name(read):
    numbered = with_first_column('"n, from 0"', range(24))
    table = read(numbered, keep=["n, from 0"], exclude=["a,COUNT"])
    assert table.columns == ["n, from 0", "b"]
    assert read(numbered, exclude=['"n, from 0",b']).columns == ["a", "count"]
    assert read({"X": X, "y": Y}, exclude=["1"]).columns == ["0", "2"]
    assert_clean(read(FRAME.with_columns(city=pl.lit("Oslo")), exclude=["city"]))


def test_standardizing_gives_unit_variance_and_spares_a_constant_column(read):
    table = read(with_first_column("constant", [0.1] * 24), standardize=True)
    np.testing.assert_allclose(table.features.std(axis=0), [0, 1, 1, 1])


@pytest.mark.parametrize(
    ("cells", "labels"), [(["1", "1.0", "0"], [1, 1, 0]), (["TRUE", "false"], [True, False])]
)
def test_labels_that_are_numbers_or_truth_values_become_those(read, cells, labels):
    found = read("a,y\n" + "".join(f"0.5,{cell}\n" for cell in cells)).labels
    assert repr(found) == repr(labels)


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("", {}, "empty"),
        (LINES[0], {}, "no rows"),
        (FRAME.clear(), {}, "no rows"),
        (CLEAN, {"label": "cuont"}, "Did you mean 'count'"),
        (EUROPEAN, {"label": "target"}, "The file has 'a', 'b', 'count', 'y'"),
        (CLEAN, {"exclude": ["z"]}, "No column is named 'z'"),
        (CLEAN, {"exclude": ["a,b,count"]}, "No column is left"),
        (CLEAN.replace("a,b", "y,b"), {}, "2 columns are named 'y'"),
        (with_line(5, "1,,1,normal"), {}, "Line 5, column 'b', has no value"),
        (with_line(5, "1,inf,1,normal"), {}, "Line 5, column 'b', is infinite"),
        (with_line(5, "1,12 kg,1,normal"), {}, "Line 5, column 'b', holds '12 kg'"),
        (with_line(5, "1,2,1,5,normal"), {}, "Line 5 has 5 cells where the header has 4"),
        (with_line(5, "1,2,1,NA"), {}, "Line 5 has no label"),
        (with_line(5, "1,2,1,?"), {}, "Line 5 has no label"),
        (CLEAN.encode("utf-16"), {}, "give its `encoding`, such as cp1252 or utf-16"),
        (with_line(5, '1,2,"1,234",normal'), {}, "decimals or thousands"),
        (EUROPEAN + "1;2;1.234;normal", {}, "Line 26, column 'count', holds '1.234'"),
        (CLEAN.replace("fraud", "café").encode("cp1252"), {}, "save it as UTF-8"),
        (CLEAN, {"encoding": "zlib"}, "not a text encoding"),
        (b"PAR1 and no more", {}, "Parquet file is damaged"),
        (b"PK\x03\x04 and no more", {}, "NPZ file is damaged"),
        (FRAME.with_columns(city=pl.lit("Oslo")), {}, "column 'city', holds 'Oslo'"),
        (FRAME.with_columns(pl.col("count").shift()), {}, "Row 0 .* 'count', has no value"),
        (FRAME.with_columns(pl.col("y").shift()), {}, "Row 0 .* has no label"),
        (pl.DataFrame({"v": [[1, 2], [3], None], "y": Y[:3]}), {}, r"Row 1 .* 'v\[1\]'"),
        ({"X": X, "y": np.array(Y, dtype=object)}, {}, "Python objects are not loaded"),
        ({"X": X, "y": Y[1:]}, {}, "one label per row"),
        ({"A": X, "B": X, "y": Y}, {}, "a matrix named X"),
        (CLEAN, {"max_cells": 50}, "more than 50 values"),
        (FRAME, {"max_cells": 50}, "more than 50 values"),
        ({"X": X, "y": Y}, {"max_cells": 50}, "more than 50 values"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, content, options, words):
    with pytest.raises(DataError, match=words):
        read(content, **options)


def test_a_workbook_is_told_to_become_csv(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
    with pytest.raises(DataError, match="Save the table as CSV"):
        read_table(tmp_path / "book.xlsx", Reading("y"))
