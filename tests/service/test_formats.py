"""Every format and dialect gives the same cells, or a message that names the cause."""

import csv
import gzip
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from tauwise import DataError
from tauwise.tables.faults import place_of
from tauwise.tables.formats import column_names, read_sheets
from tauwise.tables.limits import NO_LIMITS, UPLOAD_LIMITS
from tauwise.tables.options import FileOptions
from tauwise.tables.sheet import Source
from tests.support.tables import read_sheet, workbook, written, zipped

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


KEEL = (
    "@relation r\n@attribute a real [-3.0, 3.0]\n@attribute b real[-3.0,3.0]\n"
    "@attribute count integer [0, 4]\n@attribute y{fraud, normal}\n@inputs a, b, count\n"
    "@outputs y\n@data\n" + ROWS.replace(",", ", ")
)
JSON_LINES = FRAME.to_json(orient="records", lines=True)


def stata(frame, **options):
    file = io.BytesIO()
    frame.to_stata(file, write_index=False, **options)
    return file.getvalue()


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def rows_of(sheet):
    return sheet.cells.astype(object).where(sheet.cells.notna(), None).to_numpy().tolist()


def places(sheet):
    return [place_of(sheet.cells.index, row) for row in range(len(sheet.cells))]


@pytest.fixture
def batches(tmp_path):
    def batches(content, names, values=10**6):
        source = Source(written(tmp_path, content), FileOptions(), NO_LIMITS, names, values)
        return list(read_sheets(source))

    return batches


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
    "a name of two lines": CLEAN.replace("count", '"count\nper day"'),
    "numbers as names": CLEAN.replace("a,b,count,y", "900,902.5,905,y"),
    "one name twice": CLEAN.replace("a,b,count,y", "a,a,a.1,y"),
    "gzip": gzip.compress(CLEAN.encode()),
    "workbook": workbook(FRAME),
    "workbook with a cover": workbook(pd.DataFrame({"by": ["x"], "on": ["z"]}), FRAME, startrow=2),
    "arff": ARFF,
    "gzipped arff": gzip.compress(ARFF.encode()),
    "arff with tabs": ARFF.replace(ROWS, ROWS.replace(",", "\t")),
    "keel": KEEL,
    "json lines": JSON_LINES,
    "gzipped json lines": gzip.compress(JSON_LINES.encode()),
    "old stata": stata(FRAME, version=114),
    "stata": stata(FRAME, version=118, convert_strl=["y"]),
    "parquet": FRAME,
    "parquet with an index": FRAME.set_axis(RNG.permutation(24)),
    "parquet with odd names": FRAME.rename(columns={"a": 'a"; DROP TABLE t; --', "b": "#1"}),
    "npz": {"X": X, "y": Y},
    "npz with other names": {"embeddings": X.astype(">f8"), "y": np.array(Y, dtype=bytes)},
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_cells(read, batches, form):
    assert_clean(sheet := read(SAVED[form]))
    (unlabelled,) = batches(SAVED[form], sheet.names)
    pd.testing.assert_frame_equal(unlabelled.cells, sheet.cells)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_xport])
def test_spss_and_sas_files_give_the_same_cells(tmp_path, write):
    write(FRAME, tmp_path / "file")
    assert_clean(read_sheet(tmp_path / "file", FileOptions(label="y"), UPLOAD_LIMITS))
    assert column_names(tmp_path / "file", "utf-8", UPLOAD_LIMITS) == [*FRAME]


def test_value_labels_replace_their_codes_whatever_the_other_rows_hold(read):
    frame = pd.DataFrame(
        {"age": [30, 99, np.nan], "day": pd.Timestamp("2024-03-01"), "y": [0, 1, 0]}
    )
    words = {"age": {99: "refused"}, "y": {0: "well", 1: "ill"}}
    sheet = read(stata(frame, value_labels=words))
    day = pd.Timestamp("2024-03-01")
    assert rows_of(sheet) == [[30, day, "well"], ["refused", day, "ill"], [None, day, "well"]]
    assert isinstance(sheet.cells["y"].dtype, pd.CategoricalDtype)
    assert rows_of(read(stata(frame[:1], value_labels=words))) == rows_of(sheet)[:1]


def test_arff_values_are_quoted_each_in_its_own_way(read):
    head = "@relation r\n@attribute 'net pay' numeric\n@attribute job string\n@attribute y {n,p}\n"
    rows = ["5.250,private,n", "?,'self, or \\'own\\'',p", '% a comment\n1,"Ø\'s",?', "<null>,?,n"]
    sheet = read(head + "@data\n" + "\n".join(rows), None)
    assert (sheet.names, sheet.label, places(sheet)[2]) == (["net pay", "job", "y"], 2, "Line 9")
    assert rows_of(sheet) == [
        [5.25, "private", "n"],
        [None, "self, or 'own'", "p"],
        [1, "Ø's", None],
        [None, None, "n"],
    ]


def test_a_sparse_arff_row_leaves_out_zeros_and_first_levels(read):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute y {'no, sir', yes}\n"
    rows = ["{0 1.5, 2 yes}", "{}", "{1 ?,2 'no, sir'}", "3,4,yes"]
    assert rows_of(read(head + "@data\n" + "\n".join(rows))) == [
        [1.5, 0, "yes"],
        [0, 0, "no, sir"],
        [0, None, "no, sir"],
        [3, 4, "yes"],
    ]


def test_a_comment_at_the_end_of_an_arff_row_is_not_part_of_its_label(read):
    head = "@relation r\n@attribute a string\n@attribute y {n,p}\n@data\n"
    rows = ["'5 % off',p % it's new, I think", "5%,n"]
    assert rows_of(read(head + "\n".join(rows))) == [["5 % off", "p"], ["5%", "n"]]


def test_keel_names_its_label(read):
    assert read(KEEL.replace("@outputs y", "@output count"), None).label == 2


def test_json_has_every_key_and_opens_what_is_nested(read):
    records = [{"code": "038", "y": 0}, {"y": 1, "car": {"age": 3}, "v": [1, 2.5], "code": "7"}]
    sheet = read("\n\n".join(map(json.dumps, records)))
    assert (sheet.names, places(sheet)[1]) == (["code", "y", "car.age", "v"], "Line 3")
    assert rows_of(sheet)[0] == ["038", 0, None, None]
    assert sheet.cells["v"].iat[1].tolist() == [1, 2.5]


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_columns_have_the_files_numbers(read, first):
    matrix = read(f"+1 {first}:5 {first + 2}:7\n-1 {first + 1}:6\n", None).sparse
    assert matrix[:, first:].toarray().tolist() == [[5, 0, 7], [0, 6, 0]]


@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        ("41,F,?,well.|3733\n23,M,1.5,ill.|1442\n" * 9, ["41", "F", "?", "well"]),
        ("1,5;2,5;0\n3,5;4,25;1\n" * 9, ["1,5", "2,5", "0"]),
        ("2024-01-31 10:00\t1\n2024-02-01 11:00\t0\n" * 9, ["2024-01-31 10:00", "1"]),
        ("1.5\t2\t0\n1\t\t3.5\t1\n2\t3\t\t\t1\n" * 9, ["1.5", "2", "0"]),
        ("1.5\t\t0\n1\t3.5\t1\n" * 9, ["1.5", "", "0"]),
        ('5, "New York, NY", 0\n6, Rome, 1\n' * 9, ["5", "New York, NY", "0"]),
    ],
    ids=range(6),
)
def test_the_delimiter_is_told_with_no_header_to_help(read, content, first_row):
    sheet = read(content, None)
    assert rows_of(sheet)[0] == first_row
    assert len(sheet.cells) == content.count("\n")


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("later", ['see you"', "see you", '"see" you', 'a 5" nail'])
@pytest.mark.parametrize(("opens", "closes"), [(0, 1), (20, 60), (150, 199)])
def test_a_stray_quotation_mark_loses_no_row(read, delimiter, later, opens, closes):
    texts = [f"call me at {row}" for row in range(200)]
    texts[opens], texts[closes] = '"call me', later
    sheet = read(f"y{delimiter}text\n" + "".join(f"ham{delimiter}{text}\n" for text in texts))
    assert [text.replace('"', "") for text in sheet.cells[1]] == [t.replace('"', "") for t in texts]
    assert sheet.notes == [f"Line {opens + 2} has a stray quotation mark, read as text."]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_whatever_a_csv_writer_quotes_is_read_back(read, delimiter):
    rng = np.random.default_rng(0)
    pieces = ["so", "so", " good", ",", ";", "|", '"', "\n", "\r\n", "1", "\\", "'", "好"]
    rows = [[str(row % 2), "x" + "".join(rng.choice(pieces, 6))] for row in range(3000)]
    rows[2000][1] = "x" * 200_000
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["y", "text"], *rows])
    sheet = read(file.getvalue())
    assert (rows_of(sheet), sheet.notes) == (rows, [])
    assert sheet.cells.index[2999] == 3001 + sum(text.count("\n") for _, text in rows[:-1])
    assert csv.field_size_limit() < 200_000


def test_columns_with_no_name_are_kept_though_they_start_empty(read):
    sheet = read("y,a,,\n" + "0,1,,\n" * 180 + "1,2,one,two\n")
    assert sheet.names == ["y", "a", "Unnamed: 2", "Unnamed: 3"]
    assert rows_of(sheet)[-1] == ["1", "2", "one", "two"]


def test_a_title_above_rows_with_no_header_is_mentioned(read):
    assert "starts at line 3" in read("Made in March\n\n" + ROWS, None).notes[0]


def test_merged_cells_fill_their_rows_and_a_merged_title_stays_a_title(read):
    book = openpyxl.Workbook()
    rows = [["Visits"], ["patient", "measured", None, "y"], [None, "a", "b"]]
    for row in [*rows, ["P1", 1, 2, 0], [None, 3, 4.5], ["P2", 5, 6, 1], [None, 7, 8, 1]]:
        book.active.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D4:D5"):
        book.active.merge_cells(cells)
    sheet = read(saved(book))
    assert (sheet.names, places(sheet)[0]) == (["patient", "a", "b", "y"], "Row 4")
    assert rows_of(sheet) == [["P1", 1, 2, 0], ["P1", 3, 4.5, 0], ["P2", 5, 6, 1], [None, 7, 8, 1]]


def test_a_hidden_sheet_gives_way_to_a_visible_one(read, batches):
    book = openpyxl.load_workbook(io.BytesIO(workbook(FRAME[:5], FRAME)))
    book["sheet 0"].sheet_state = "hidden"
    assert_clean(sheet := read(saved(book)))
    assert sheet.notes == ["The table is read from the sheet 'sheet 1', not 'sheet 0'."]
    book["sheet 1"].delete_cols(4)
    assert batches(saved(book), [*FRAME])[0].cells.shape == (24, 3)


def test_a_folder_has_the_columns_and_the_widest_types_of_all_its_files(tmp_path):
    pd.DataFrame({"n": [1], "word": [None], "y": [0]}).to_parquet(tmp_path / "0.parquet")
    pd.DataFrame({"y": [1], "n": [2.5], "word": "u", "c": 7}).to_parquet(tmp_path / "1.parquet")
    sheet = read_sheet(tmp_path, FileOptions(), UPLOAD_LIMITS)
    assert sheet.names == ["n", "word", "y", "c"]
    assert rows_of(sheet) == [[1, None, 0, None], [2.5, "u", 1, 7]]
    assert sheet.notes == ["Only some files have 'c', which is empty for the rest."]


def test_the_names_of_folders_are_a_column_once(tmp_path):
    frame = pd.DataFrame({"y": [0, 1], "year": [2023, 2024], "town": ["A/B", "São Paulo"]})
    pl.from_pandas(frame).write_parquet(tmp_path / "polars", partition_by="year")
    frame.to_parquet(tmp_path / "not=a key", partition_cols=["town"])
    for folder in tmp_path.iterdir():
        assert rows_of(read_sheet(folder, FileOptions(), NO_LIMITS)) == frame.to_numpy().tolist()


def test_a_stored_index_is_a_column_only_if_asked_for_or_named_as_groups(read, batches):
    assert read(SAVED["parquet with an index"]).names == [*FRAME]
    indexed = FRAME.set_index("count")
    assert (sheet := read(indexed)).names == ["a", "b", "y"]
    assert "index 'count' is left out" in sheet.notes[0]
    assert "count" in read(indexed, keep="a,COUNT").names
    assert "count" in batches(indexed, [*FRAME])[0].names
    assert_clean(read(FRAME.set_index("y")))
    assert "patient" in read(indexed.rename_axis("patient")).names


def test_parquet_keeps_its_types(read):
    frame = FRAME.astype({"y": "category"}).assign(wait=pd.Timedelta("1h"), day=pd.Timestamp(0))
    pd.testing.assert_frame_equal(read(frame).cells, frame, check_names=False)


@pytest.mark.parametrize("form", ["clean", "title", "json lines", "keel", "parquet"])
@pytest.mark.parametrize("values", [20, 30])
def test_batches_add_up_to_the_file(read, batches, form, values):
    whole, parts = read(SAVED[form]), batches(SAVED[form], [*FRAME], values)
    assert {len(part.cells) for part in parts} <= set(range(1, 9))
    assert [row for part in parts for row in rows_of(part)] == rows_of(whole)
    assert [place for part in parts for place in places(part)] == places(whole)


def test_text_stays_as_it_is_written_and_needs_no_label(read):
    sheet = read("code;amount;note\n038;5.250; NA\n\n7;1,5;\n", None)
    assert sheet.cells.to_numpy().tolist() == [["038", "5.250", " NA"], ["7", "1,5", ""]]
    assert (sheet.label, places(sheet)[1]) == (None, "Line 4")


@pytest.mark.parametrize(
    ("expected", "content", "names", "rows"),
    [
        ("a b y", "B;a\nx;z\n", ["B", "a"], [["x", "z"]]),
        ("a b y", "a\nid,b,more,a\n1,2,3,4", ["id", "b", "more", "a"], [[*"1234"]]),
        ("a b y", "x,y", ["0", "1"], [["x", "y"]]),
        ("a b y", "a,b\n,\n1,\n", ["a", "b"], [["", ""], ["1", ""]]),
        ("a b y", "a,b\n", ["a", "b"], []),
        ("a b y", "c,d\n1,2\n", ["c", "d"], [["1", "2"]]),
        ("900 905 y", "905,900\n1,2\n", ["905", "900"], [["1", "2"]]),
        ("1 2 3 y", "1,2,3\n4,5,6.5\n", [*"123"], [["4", "5", "6.5"]]),
        ("0 1 y", "0,1,y\n4,5,ill\n", [*"01y"], [["4", "5", "ill"]]),
        ("1 2 0", "1,1\n2,1\n", ["0", "1"], [[*"11"], [*"21"]]),
        ("0 1 last", "0,1\n1,0\n", ["0", "1"], [[*"01"], [*"10"]]),
        ("0 1 2", "0,1\n", ["0", "1"], [["0", "1"]]),
        ("0 1 2", "0,1\n1,1\n0,0\n", ["0", "1"], [[*"01"], [*"11"], [*"00"]]),
        ("0 1 2", "0,1\n0.5,2\n", ["0", "1"], [["0.5", "2"]]),
        ("0 1 2", "red,x\nblue,o\n", ["0", "1"], [["red", "x"], ["blue", "o"]]),
        ("0 1 2 3", "inf,1,2\n3,4,5\n", [*"012"], [["inf", "1", "2"], [*"345"]]),
        ("0 1 2", "1.5,\n", ["0", "1"], [["1.5", ""]]),
        ("text y", 'text\nwell, no\n""\n"a\nb"\n', ["text"], [["well, no"], [""], ["a\nb"]]),
    ],
)
def test_known_names_tell_whether_there_is_a_header(batches, expected, content, names, rows):
    (sheet,) = batches(content, expected.split())
    assert (sheet.names, rows_of(sheet)) == (names, rows)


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
        ("1,2 kg,2,0\n" + ROWS.replace("fraud", "1").replace("normal", "0"), 25),
        ("#DIV/0!,1,2,normal\n" + ROWS, 25),
        (workbook(FRAME, header=False), 24),
        ("red,x,o,win\nblue,o,o,lose\n" * 12, 24),
        ("0,1,2,3\n" + ROWS.replace("fraud", "1").replace("normal", "0"), 24),
    ],
    ids=range(9),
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
        (CLEAN.encode("utf-16"), {}, "give its `encoding`, such as cp1252 or utf-16"),
        (CLEAN.replace("fraud", "café").encode("cp1252"), {}, "save it as UTF-8"),
        (CLEAN, {"encoding": "zlib"}, "not a text encoding"),
        (gzip.compress(CLEAN.encode())[:-20], {}, "text file is damaged"),
        (ARFF + "1,2,3", {}, "Line 231 has 3 cells"),
        (ARFF + "{0 1, 4 fraud}", {}, "ARFF file is damaged"),
        (ARFF.replace("@data", ""), {}, "no @data line"),
        (JSON_LINES + "[1, 2]", {}, "Line 25 is not a JSON object"),
        (FRAME.to_json(orient="records"), {}, "Line 1 is not a JSON object. Give JSON Lines"),
        (stata(FRAME)[:900], {}, "Stata file is damaged"),
        (b"$FL2 and no more", {}, "SPSS file is damaged"),
        ("1 1:2 2:3\n0 2:1 1:3\n", {}, "LIBSVM file is damaged"),
        (b"PAR1 and no more", {}, "Parquet file is damaged"),
        (b"PK\x03\x04 and no more", {}, "zip file is damaged"),
        (zipped({"xl/workbook.xml": ""}), {}, "spreadsheet file is damaged"),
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
