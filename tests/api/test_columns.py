"""/v1/profiles/columns offers the names that /v1/profiles takes as a label."""

import numpy as np
import pandas as pd
import pytest

ROUTE = "/v1/profiles/columns"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('größe,"a, b",y\n1,2,0\n', "utf-8"),
        ("\ufeffA title\r\n\r\ngröße;a, b;y;\r\n1,5;2,5;0;\r\n", "utf-8"),
        ("größe\ta, b\ty\n1\t2\t0\n", "cp1252"),
    ],
)
def test_the_header_of_a_text_file(client, text, encoding):
    response = client.post(ROUTE, params={"encoding": encoding}, content=text.encode(encoding))
    assert response.json()["columns"][:3] == ["größe", "a, b", "y"]


def test_parquet_columns_and_npz_arrays(client, tmp_path):
    pd.DataFrame({"X": [[1.0, 2.0]], "y": ["a"]}).to_parquet(tmp_path / "data.parquet")
    np.savez(tmp_path / "data.npz", X=np.eye(2), y=[0, 1])
    for name in ("data.parquet", "data.npz"):
        response = client.post(ROUTE, content=(tmp_path / name).read_bytes())
        assert response.json() == {"columns": ["X", "y"]}


@pytest.mark.parametrize("content", [b"", b"just words", b"\xff\xfe\xfd", b"PK\x03\x04", b"PAR1"])
def test_what_is_not_a_table_is_refused(client, content):
    problem = client.post(ROUTE, content=content).json()
    assert (problem["status"], problem["field"]) == (422, "file")


def test_commas_inside_a_cell_do_not_pass_for_the_header(client):
    response = client.post("/v1/profiles/columns", content=b"t\tx\ty\na, b, c, d\t1\t0\ne\t2\t1\n")
    assert response.json()["columns"] == ["t", "x", "y"]


def test_a_damaged_archive_is_refused(client, tmp_path):
    np.savez(tmp_path / "data.npz", X=np.eye(2), y=[0, 1])
    content = bytearray((tmp_path / "data.npz").read_bytes())
    content[content.index(b"PK\x01\x02") + 6] = 0xFF  # a version of zip that nothing reads
    assert client.post(ROUTE, content=bytes(content)).json()["code"] == "unreadable_file"


@pytest.mark.parametrize(
    ("content", "names"), [("0.5 2 a\n1.5 3 a\n", ["0", "1", "2"]), ("+1 1:0.5 3:2\n", ["label"])]
)
def test_columns_with_no_names(client, content, names):
    assert client.post(ROUTE, content=content).json()["columns"] == names
