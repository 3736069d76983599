import json
import tempfile

import numpy as np
import pytest

import tauwise
from tauwise.tables.limits import Limits

Y = np.arange(60) % 5 == 0
X = np.random.default_rng(0).standard_normal((60, 3)) + Y[:, None]
CSV = "id,a,b,c,y\n" + "".join(
    f"{row},{a},{b},{c},{'rare' if Y[row] else 'usual'}\n" for row, (a, b, c) in enumerate(X)
)


def test_an_upload_gives_a_profile_that_can_be_sent_on_and_is_not_kept(
    client, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    response = client.post("/v1/profiles?label=y&exclude=c", content=CSV)
    expected = tauwise.summarize(X[:, :2], np.where(Y, "rare", "usual"))
    assert response.json()["labels"] == {"minority": "rare", "majority": "usual"}
    assert response.json()["separation"] == pytest.approx(expected["separation"])
    assert "'id' looks like" in json.loads(response.headers["Tauwise-Notes"])[0]
    assert not list(tmp_path.iterdir())

    body = {"dataset": response.json(), "learner": {"kind": "logistic", "C": 1.0}}
    assert client.post("/v1/recommend", json=body).status_code == 200


@pytest.mark.parametrize(
    ("query", "content", "code", "field"),
    [
        ("", CSV, "missing_field", "label"),
        ("label=z", CSV, "unknown_column", "label"),
        ("label=y&exclude=z", CSV, "unknown_column", "exclude"),
        ("label=y", CSV.replace("rare", "usual"), "one_class", "label"),
        ("label=y", CSV + "60,1,2,x,rare", "not_numeric", "file"),
        ("label=y", b"\x1f\x8b\x08", "unreadable_file", "file"),
    ],
    ids=range(6),
)
def test_a_bad_upload_gets_a_problem_document(client, query, content, code, field):
    problem = client.post(f"/v1/profiles?{query}", content=content).json()
    assert (problem["status"], problem["code"], problem["field"]) == (422, code, field)


def test_an_upload_past_either_limit_is_refused(make_client, monkeypatch):
    client = make_client(max_upload_mib=1)
    assert client.post("/v1/profiles?label=y", content=CSV * 400).status_code == 413
    monkeypatch.setattr("tauwise.advice.uploads.UPLOAD_LIMITS", Limits(values=100))
    assert client.post("/v1/profiles?label=y", content=CSV).json()["code"] == "too_large"


def test_a_form_gives_the_same_profile_and_is_not_kept(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    plain = client.post("/v1/profiles?label=y&exclude=c&standardize=true", content=CSV)
    fields, files = {"label": "y", "standardize": "true"}, {"any name": ("../x.csv", CSV)}
    form = client.post("/v1/profiles?exclude=c", data=fields, files=files)
    assert form.json() == plain.json()
    assert form.headers["Tauwise-Notes"] == plain.headers["Tauwise-Notes"]
    assert client.post("/v1/profiles/columns", files=files).json()["columns"][-1] == "y"
    assert not list(tmp_path.iterdir())


FILE = {"file": ("x.csv", CSV)}


@pytest.mark.parametrize(
    ("sent", "code", "words"),
    [
        ({"files": {"file": (None, "x.csv")}}, "missing_field", "file=@"),
        ({"files": FILE | {"other": ("z.csv", CSV)}}, "invalid_form", "one file"),
        ({"files": FILE, "data": {"label": "a"}}, "invalid_value", "twice"),
        ({"files": FILE, "data": {"exclud": "a"}}, "unknown_field", "`exclude`"),
        ({"files": {"file": ("x.csv", CSV * 400)}}, "body_too_large", "1 MiB"),
        (
            {"files": FILE, "headers": {"Sec-Fetch-Site": "cross-site"}},
            "cross_site_request",
            "site",
        ),
        (
            {"content": CSV, "headers": {"Content-Type": "multipart/form-data; boundary=b"}},
            "invalid_form",
            "curl -F",
        ),
        ({"content": CSV.replace("\n", "")}, "unreadable_file", "--data-binary"),
    ],
    ids=range(8),
)
def test_a_badly_sent_file_is_told_how_to_send_it(make_client, sent, code, words):
    problem = make_client(max_upload_mib=1).post("/v1/profiles?label=y", **sent).json()
    assert problem["code"] == code
    assert words in problem["detail"]
