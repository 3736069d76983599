"""A file as people save it gives the clean file's table, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

from tauwise import DataError
from tauwise.tables.leaks import leak_notes
from tauwise.tables.options import FileOptions
from tauwise.tables.table import read_table
from tests.support.tables import customers, workbook, written

RNG = np.random.default_rng(0)
X = np.c_[RNG.standard_normal((24, 2)).round(2), RNG.integers(0, 5, 24)]
Y = ["fraud" if row % 4 == 0 else "normal" for row in range(24)]
LINES = ["a,b,count,y", *(f"{a},{b},{c:.0f},{y}" for (a, b, c), y in zip(X, Y, strict=True))]
CLEAN = "\n".join(LINES) + "\n"
ROWS = "\n".join(LINES[1:]) + "\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "count": X[:, 2].astype(int), "y": Y})


@pytest.fixture
def read(tmp_path):
    def read(content, label="y", **options):
        return read_table(written(tmp_path, content), FileOptions(label=label, **options))

    return read


def matrix(table):
    return table.prepared.features


def feature_names(table):
    return table.prepared.preparation.get_feature_names_out().tolist()


def assert_clean(table):
    np.testing.assert_array_equal(matrix(table), X)
    assert table.labels.tolist() == Y


def with_first_column(name, values, separator=","):
    lines = (line.replace(",", separator) for line in LINES)
    return "\n".join(
        f"{v}{separator}{line}" for v, line in zip([name, *values], lines, strict=True)
    )


def with_line(number, line):
    return "\n".join([*LINES[: number - 1], line, *LINES[number:]])


SAVED = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "one name twice": CLEAN.replace("a,b,count,y", "a,a,a.1,y"),
    "row names with no heading": with_first_column("", range(1, 25))[1:],
    "typographic minus": CLEAN.replace("-", "−"),
    "labels in mixed case": CLEAN.replace("fraud", " Fraud ", 2),
    "a full stop after a label": CLEAN.replace("fraud", "fraud.", 1),
    "workbook": workbook(FRAME),
    "parquet": FRAME,
    "parquet with lists": pd.DataFrame({"v": list(X[:, :2]), "count": X[:, 2], "y": Y}),
    "parquet with odd names": FRAME.rename(columns={"a": 'a"; DROP TABLE t; --', "b": "#1"}),
    "npz": {"X": X, "y": Y},
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_table(read, form):
    table = read(SAVED[form])
    assert_clean(table)
    assert table.rows_set_aside == 0


@pytest.mark.parametrize("label", [None, "y"])
def test_libsvm_has_its_labels_first(read, label):
    rows = (
        f"{1 if y == 'fraud' else -1:+} 1:{a} 2:{b} 3:{c}"
        for (a, b, c), y in zip(X, Y, strict=True)
    )
    table = read("\n".join(rows), label, exclude="1")
    np.testing.assert_array_equal(matrix(table) @ np.eye(2), X[:, [0, 2]])
    assert table.labels.tolist() == [1 if y == "fraud" else -1 for y in Y]


@pytest.mark.parametrize("label", ["3", None])
def test_a_file_with_no_header_loses_no_row(read, label):
    table = read(ROWS, label)
    assert_clean(table)
    assert "no header" in table.notes[0]


def test_options_settle_what_a_file_leaves_unclear(read):
    unclear = "a;y\n1,250;p\n2,500;q\n"
    with pytest.raises(DataError, match=r"Line 2, column 'a'.*decimals or thousands"):
        read(unclear)
    assert matrix(read(unclear, decimal_comma=True)).tolist() == [[1.25], [2.5]]


AMOUNTS = (RNG.standard_normal(24) * 40_000).round(1)


@pytest.mark.parametrize(
    "spell",
    [
        "{:,}".format,
        "${:,}".format,
        "{} kg".format,
        "{}%".format,
        lambda v: str(v).translate({code: code + 0xFEE0 for code in range(33, 127)}),
        lambda v: f"{v:,}".replace(",", "\u00a0"),
        lambda v: f"{v:,}".translate(str.maketrans(",.", ".,")),
        lambda v: f"({-v})" if v < 0 else str(v),
        lambda v: f"{-v}-" if v < 0 else str(v),
    ],
    ids=range(9),
)
def test_numbers_are_read_as_accountants_write_them(read, spell):
    table = read(with_first_column("amount", map(spell, AMOUNTS), ";"))
    np.testing.assert_array_equal(matrix(table), np.c_[AMOUNTS, X])


@pytest.mark.parametrize("gap", ["", " ", "?", " ?", "NA", "n/a", "-", "#DIV/0!", "unknown"])
def test_a_gap_is_filled_with_the_median(read, gap):
    table = read(with_first_column("amount", [gap, gap, *AMOUNTS[2:]]))
    np.testing.assert_array_equal(
        matrix(table)[:, 0], [*[np.median(AMOUNTS[2:])] * 2, *AMOUNTS[2:]]
    )


def test_a_bound_is_its_number_among_many_values_and_a_level_among_few(read):
    doses = ["<0.01", ">= 500", "<0.01", *map(str, AMOUNTS[3:])]
    table = read(with_first_column("dose", doses))
    assert matrix(table)[:, 0].tolist() == [0.01, 500, 0.01, *AMOUNTS[3:]]
    np.testing.assert_array_equal(
        table.prepared.preparation.transform(table.prepared.frame), matrix(table)
    )
    assert read(with_first_column("days", ["<30", ">30"] * 12)).uses["days"] == "category"


def test_a_year_of_two_figures_is_from_1940_to_2039(read):
    short, full = ["13/03/40", "13/03/72", "13/03/39"], ["1940-03-13", "1972-03-13", "2039-03-13"]
    times = [read(with_first_column("day", days * 8)).prepared.time for days in (short, full)]
    np.testing.assert_array_equal(*times)


@pytest.mark.parametrize("words", [("yes", "no"), ("TRUE", "false"), (" Y", "n "), ("t", "f")])
def test_yes_and_no_are_1_and_0(read, words):
    assert matrix(read(with_first_column("ok", words * 12)))[:, 0].tolist() == [1, 0] * 12


def test_truth_values_survive_beside_decimal_commas_and_categories(read):
    frame = FRAME.assign(ok=[True, False] * 12, town=["Oslo", "Bergen", "Bodø"] * 8)
    features = matrix(read(frame.to_csv(index=False, sep=";", decimal=",")))
    assert features[:, 3].tolist() == [1, 0] * 12


def test_every_kind_of_column_becomes_features(read):
    table = read(customers(300).to_csv(index=False), "left")
    assert table.uses == {
        "customerID": "left_out",
        "bill": "number",
        "renews": "number",
        "plan": "category",
        "children": "category",
        "joined": "date",
        "remark": "text",
        "left": "label",
    }


def test_spellings_of_a_category_are_one_but_genotypes_are_not(read):
    towns = ["Oslo", "oslo.", " Oslo ", "Bergen"] * 6
    assert matrix(read(with_first_column("town", towns))).shape == (24, 5)
    assert matrix(read(with_first_column("gene", ["AA", "Aa", "aa"] * 8))).shape == (24, 6)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d %b %Y", "%Y/%m/%d"])
def test_dates_give_the_same_features_however_written(read, form):
    days = pd.date_range("2024-01-02", periods=24, freq="17D")
    iso = matrix(read(with_first_column("day", days.strftime("%Y-%m-%d"))))
    assert iso[1, 0] == 4  # a Friday
    np.testing.assert_array_equal(matrix(read(with_first_column("day", days.strftime(form)))), iso)
    np.testing.assert_array_equal(matrix(read(FRAME.assign(day=days)))[:, 3:], iso[:, :-3])


def test_dates_that_can_be_read_two_ways_are_not_guessed(read):
    table = read(with_first_column("day", [f"01/{1 + row % 12:02}/2024" for row in range(24)]))
    assert_clean(table)
    assert "day may come first or second" in table.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", range(24)),
        ("n", RNG.permutation(24) + 1),
        ("order_id", np.arange(24) // 2 * 37),
        ("record_number", RNG.permutation(24) * 37 + 1000),
        ("orderId", [f"A-{row}" for row in range(24)]),
        ("ticket", [f"{'PC' * (row % 3 == 0)}{7919 * row}" for row in range(24)]),
    ],
)
def test_an_id_is_left_out_with_a_note(read, name, values):
    table = read(with_first_column(name.removeprefix("Unnamed: 0"), values))
    assert_clean(table)
    assert f"{name!r} looks like a row number or an id" in table.notes[0]
    assert ("give it as the `groups`" in table.notes[0]) == (name == "order_id")


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("app_version", "category"),
        ("osVersion", "category"),
        ("seen", "time"),
        ("conversion", "time"),
        ("build_date", "time"),
    ],
)
def test_a_version_is_not_a_date(read, name, use):
    table = read(with_first_column(name, ["3.10.12", "3.11.11", "3.9.18"] * 8))
    assert table.uses[name] == use


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("index", X[:, 0]),
        ("id", X[:, 2]),
        ("price", np.arange(24) ** 2),
        ("paid", RNG.permutation(24) * 7),
        ("ok", ["TRUE"] * 24),
        ("household", np.arange(24) % 9 + 1),
        ("floor_number", np.arange(24) % 15),
        ("customer", ["new", "returning"] * 12),
    ],
)
def test_a_feature_that_only_resembles_an_id_stays(read, name, values):
    table = read(with_first_column(name, values))
    assert (feature_names(table)[0].partition(" = ")[0], table.notes) == (name, [])


PATIENTS = np.arange(24) % 8


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("patient_id", [f"P{p}" for p in PATIENTS], {}),
        ("Subject", PATIENTS * 3, {}),
        ("name", [f"rec_S{p}_{row // 8}" for row, p in enumerate(PATIENTS)], {}),
        ("ward", PATIENTS, {"groups": "WARD"}),
    ],
)
def test_a_column_that_names_a_patient_and_repeats_gives_the_groups(read, name, values, options):
    table = read(with_first_column(name, values), **options)
    assert_clean(table)
    assert (table.prepared.groups.column, table.prepared.groups.of_row.tolist()) == (
        name,
        PATIENTS.tolist(),
    )
    assert "used as the groups" in table.notes[0]


def test_groups_that_leave_a_class_with_one_are_not_used_and_a_note_says_so(read):
    table = read(
        with_first_column("patient", np.where(np.array(Y) == "fraud", 99, np.arange(24) // 2))
    )
    assert_clean(table)
    assert table.prepared.groups is None
    assert "'fraud' has only one such group" in table.notes[0]


def test_groups_come_from_an_array_too_and_can_be_declined(read):
    assert read({"X": X, "y": Y, "groups": PATIENTS}).prepared.groups.count == 8
    assert read({"X": X, "y": Y, "site": PATIENTS}, groups="site").prepared.groups.count == 8
    for option in ("exclude", "keep"):
        assert (
            read(with_first_column("patient", PATIENTS), **{option: "patient"}).prepared.groups
            is None
        )


def test_columns_are_kept_and_excluded_by_name(read):
    def names(*arguments, **options):
        return feature_names(read(*arguments, **options))

    numbered = with_first_column('"n, from 0"', range(24))
    assert names(numbered, keep="n, from 0", exclude="a,COUNT") == ["n, from 0", "b"]
    assert names(numbered, exclude='"n, from 0",b') == ["a", "count"]
    assert names({"X": X, "y": Y}, exclude="1") == ["0", "2"]
    assert_clean(read(FRAME.assign(city="Oslo"), exclude="city"))


def test_a_date_is_the_time_if_it_is_the_only_one_and_is_then_no_trend(read):
    days = pd.date_range("2024-01-02", periods=24, freq="17D")
    table = read(FRAME.assign(day=days))
    assert (table.uses["day"], feature_names(table)[3:]) == ("time", ["day: weekday"])
    assert "day: date" in feature_names(read(FRAME.assign(day=days), keep="day"))
    assert read(FRAME.assign(day=days, born=days)).uses["day"] == "time"
    assert read(FRAME.assign(signup_date=days)).prepared.time is None
    assert read(FRAME.assign(day=days, paid=days)).prepared.time is None
    assert read(FRAME, time="count").prepared.time.tolist() == X[:, 2].tolist()
    with pytest.raises(DataError, match=r"Row 0 .* 'day', has no time"):
        read(FRAME.assign(day=days.where(days > days[0])), time="day")


def test_a_date_that_begins_with_its_year_is_never_read_day_first(read):
    table = read(with_first_column("day", ["2024-01-02", "2024/01/02", *["25/03/2024"] * 22]))
    assert table.prepared.time[:2].tolist() == [19_724, 19_724]


@pytest.mark.parametrize(
    "spell",
    [lambda waits: waits, lambda waits: waits.astype(str), lambda w: w.map(lambda d: str(d)[7:])],
)
def test_a_duration_is_a_number(read, spell):
    seconds = 600 + 70 * (np.arange(24) % 9)
    waits = spell(pd.to_timedelta(seconds, "s"))
    assert matrix(read(FRAME.assign(wait=waits)))[:, 3].tolist() == seconds.tolist()


@pytest.mark.parametrize("cells", [X.tolist(), list(X)])
def test_a_list_of_numbers_in_a_cell_is_an_embedding(read, cells):
    assert_clean(read(pd.DataFrame({"v": cells, "y": Y}).to_csv(index=False)))


def test_chinese_is_text(read):
    notes = ["".join(RNG.choice(list("天地人山水日月花草木"), 7)) + "退款" for _ in Y]
    assert "note: 退款" in feature_names(read(FRAME.assign(note=notes)))


@pytest.mark.parametrize("values", [18 + np.arange(600) % 60, np.arange(600) % 50 / 4])
def test_a_label_that_is_a_measurement_is_refused(read, values):
    frame = pd.DataFrame({"x": RNG.normal(size=600), "y": values})
    with pytest.raises(DataError, match="looks like a measurement"):
        read(frame)
    assert len(set(read(frame.assign(y=np.arange(600) % 60)).labels)) == 60


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", "1.0", "0"], [1, 1, 0]),
        (["TRUE", "false"], [True, False]),
        (["None", "-"], ["None", "-"]),
        (["1", str(2**64)], ["1", str(2**64)]),
    ],
)
def test_labels_that_are_numbers_or_truth_values_become_those(read, cells, labels):
    found = read("a,y\n" + "".join(f"0.5,{cell}\n" for cell in cells)).labels
    assert repr(found.tolist()) == repr(labels)


@pytest.mark.parametrize(
    ("extra", "count", "words"),
    [
        ("1,2,1,\n1,2,1,NA\n1,2,1,?\n", 3, "no label: 3 rows (line 26 is the first)"),
        ("Total,12,40,\nSource: the ledger\n", 2, "no label: 2 rows"),
        ("1,2,1,fruad\n" * 2, 2, "'fruad', on 2 rows, looks like a misspelling of 'fraud'"),
        (LINES[0], 1, "only one is set aside: 'y'"),
    ],
)
def test_rows_with_no_class_are_set_aside_and_counted(read, extra, count, words):
    table = read(CLEAN + ROWS + extra if "fruad" in extra else CLEAN + extra)
    assert table.rows_set_aside == count
    assert words in table.notes[0]
    np.testing.assert_array_equal(matrix(table)[:24], X)


def test_a_row_keeps_its_place_in_the_file_when_others_are_set_aside(read):
    table = read(FRAME.assign(y=[*Y[:3], None, *Y[4:]]))
    assert "(row 3 (counting from 0))" in table.notes[0]
    assert table.place(3) == "Row 4 (counting from 0)"


def test_a_rare_class_with_a_similar_name_is_a_class(read):
    labels = ["grade 1"] * 11 + ["grade 2"] * 11 + ["grade 3"] * 2
    table = read(FRAME.assign(y=labels))
    assert (table.labels.tolist(), table.notes) == (labels, [])


def test_columns_that_give_the_label_away_are_named(read):
    rng = np.random.default_rng(0)
    y = np.arange(1000) < 60
    frame = pd.DataFrame(rng.normal(size=(1000, 3)) + 1.5 * y[:, None], columns=[*"abc"]).assign(
        y=y
    )
    assert leak_notes(read(frame)) == []
    cause = np.where(np.arange(1000) < 58, np.arange(1000) % 3, -1)
    flags = frame.assign(**{f"flag{k}": cause == k for k in range(3)})
    assert "'flag0', 'flag1', 'flag2' give the label away" in leak_notes(read(flags))[0]
    for leak in (
        np.where(y, rng.random(1000), np.nan),
        np.where(y, "closed", "open"),
        y + frame.a / 99,
        np.where(y, 3, rng.choice([1, 2, 4, 5], 1000)),
        np.where(y | (np.arange(1000) > 997), "c", rng.choice([*"abde"], 1000)),
    ):
        assert "'after' gives the label away" in leak_notes(read(frame.assign(after=leak)))[0]
    three = frame.assign(y=np.arange(1000) % 3, code=np.arange(1000) % 6)
    assert "read off 'code'" in leak_notes(read(three))[0]


def test_every_fault_is_reported_at_once(read):
    faulty = "\n".join([*LINES[:4], "inf,12 kg,1,normal", *LINES[5:], "1,2,oops,fraud"])
    with pytest.raises(DataError) as refusal:
        read(faulty)
    assert refusal.value.message.splitlines()[:3] == [
        "Line 5, column 'a', is infinite.",
        "Line 5, column 'b', holds '12 kg' among numbers.",
        "Line 26, column 'count', holds 'oops' among numbers.",
    ]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (LINES[0], {}, "no rows"),
        (LINES[0] + "\n", {}, "no rows"),
        (FRAME[:0], {}, "no rows"),
        (CLEAN, {"label": None}, "Give the column of labels"),
        (ROWS, {"label": "1"}, "does not hold classes.*no header"),
        (CLEAN, {"exclude": "z"}, "No column is named 'z'"),
        (CLEAN, {"groups": "y"}, "cannot be the `label`"),
        (CLEAN, {"exclude": "a,b,count"}, "No column is left"),
        (with_line(5, "1e200,2,1,normal"), {}, "Line 5, column 'a', is too large"),
        (CLEAN.replace("fraud", "x" * 1001), {}, "a label of over 1,000 characters"),
        (with_line(5, '1,2,"1,234",normal'), {}, "decimals or thousands"),
        (EUROPEAN + "1;2;1.234;normal", {}, "Line 26, column 'count', holds '1.234'"),
        (workbook(FRAME.assign(a=["3 m", *X[1:, 0]])), {}, "Row 2, column 'a', holds '3 m'"),
        (pd.DataFrame({"v": [[1, 2], [3], None], "y": [0, 1, 1]}), {}, "Row 1 .* 'v', has 1 value"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, content, options, words):
    with pytest.raises(DataError, match=words):
        read(content, **options)
