import json
import tempfile

import numpy as np
import pytest

import tauwise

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
    monkeypatch.setattr("api.routes.profiles.MAX_CELLS", 100)
    assert client.post("/v1/profiles?label=y", content=CSV).json()["code"] == "too_large"
