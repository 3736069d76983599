"""The client against a real service, and against a scripted one for the ways that HTTP fails."""

import pickle
import socket
import subprocess
import sys
import threading
import time
import typing
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import numpy as np
import pandas as pd
import pytest

import tauwise
from tauwise.results import records
from tests.support.routes import EXAMPLES

DATASET = {"n": 1500, "d": 500, "n_minority": 30, "signal": 2.0}
LOGISTIC = {"kind": "logistic", "C": 1.0}


@pytest.fixture(scope="module")
def remote(server_url):
    with tauwise.Client(server_url) as service:
        yield service


@pytest.fixture(scope="module", params=["over HTTP", "in process"])
def service(request):
    return request.getfixturevalue("remote") if "HTTP" in request.param else tauwise.InProcess()


@pytest.fixture
def scripted():
    """A server that gives each of `replies` in turn, and keeps the requests in `seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.seen.append((self.headers, body))
            if (reply := server.replies.pop(0)) == "hang up":
                return
            status, headers, text = reply
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def assert_has_shape(value, declared):
    """Each attribute that a type checker is told of is there, and so on down."""
    for name, kind in typing.get_type_hints(declared).items():
        if name in ("shifts", "errors") and declared is records.Recommended:
            continue  # these are of many classes
        part = getattr(value, name)
        for each in typing.get_args(kind) or [kind]:
            if isinstance(part, dict) and isinstance(each, type) and issubclass(each, dict):
                assert_has_shape(part, each)


def test_a_recommendation_has_the_declared_shape(service):
    answer = service.recommend(DATASET | {"n": np.int64(1500), "signal": np.float32(2)})
    assert answer["errors"]["minority"] == pytest.approx(0.7464, abs=1e-4)
    assert_has_shape(answer, tauwise.Answer)


def test_a_batch_keeps_its_order_and_its_problems(service):
    good, bad = service.recommend_batch({"dataset": DATASET | {"d": d}} for d in (500, -1))
    assert good == service.recommend(DATASET)
    assert bad["problem"]["field"] == "dataset.d"


def test_each_question_reaches_its_route(service):
    assert service.tune(DATASET, {"kind": "logistic"})["learner"]["C"] > 0
    assert service.calibration(DATASET, LOGISTIC)["recalibration"]["slope"] > 0
    assert service.logits(DATASET, LOGISTIC)["learner"]["kind"] == "logistic"
    assert service.plan(DATASET, LOGISTIC, target={"balanced_error": 0.001})["attainable"] is False
    shifts = service.multiclass(counts=[200, 50, 20], d=50, gram=4 * np.eye(3), C=1)
    assert np.argmax(shifts["recommended"]["shifts"]) == 2
    assert service.high_imbalance(a=0.5, b=0.3, c=0.1)["phase"] == "moderate_signal"
    assert service.high_imbalance(DATASET)["phase"]
    points = np.array([[1, -1], [1, -1], [20, 0], [1, 5]]) / 20
    assert not service.benign_classification(points, [1] * 4, label_noise=0.05)["benign"]
    assert service.benign_regression([[1], [2]], [3, 6])["limit_weights"] == pytest.approx([3])
    assert service.health()
    assert service.readiness()
    assert "# HELP" in service.metrics()


def test_a_sweep_comes_as_json_as_csv_and_as_a_job(service):
    body = {"dataset": DATASET, "vary": [{"input": "signal", "values": np.array([1.0, 2.0])}]}
    assert len(service.render("sweep", "csv", **body).splitlines()) == 3
    assert service.wait(service.submit("sweep", **body)["id"]) == service.sweep(**body)


@pytest.mark.parametrize(("path", "body"), [e for e in EXAMPLES if e[0] != "/v1/simulations"])
def test_in_process_gives_the_servers_answer(remote, path, body):
    route = path.removeprefix("/v1/")
    assert tauwise.InProcess()._ask(route, body) == remote._ask(route, body)


def test_in_process_runs_the_servers_simulation(remote):
    local, small = tauwise.InProcess(), {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5}
    results = [each.wait(each.simulate(small, repeats=3)["id"]) for each in (local, remote)]
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "call",
    [
        lambda service: service.recommend(DATASET | {"sginal": 1}),
        lambda service: service.recommend(DATASET | {"signal": float("nan")}),
        lambda service: service.recommend(DATASET, {"kind": "logistic", "C": None}),
        lambda service: service.render("recommend", "csv", dataset=DATASET),
        lambda service: service.simulate(DATASET | {"n": 1e9, "n_minority": 1e8}, LOGISTIC),
        lambda service: service.upload(__file__, "y", standardise=True),
    ],
)
def test_in_process_raises_the_servers_exception(remote, call):
    raised = []
    for service in (remote, tauwise.InProcess()):
        with pytest.raises(tauwise.ServiceError) as caught:
            call(service)
        raised.append((caught.type, vars(caught.value)))
    assert raised[0] == raised[1]


def test_an_unknown_job_is_not_found(service):
    with pytest.raises(tauwise.ServiceError) as raised:
        service.job("0" * 32)
    assert (raised.value.code, raised.value.status) == ("job_not_found", 404)


def test_a_simulation_can_be_cancelled(remote):
    job = remote.simulate(DATASET, LOGISTIC, repeats=200, seed=1)
    assert remote.cancel(job["id"])["status"] == "cancelled"
    with pytest.raises(tauwise.ServiceError) as raised:
        remote.wait(job["id"])
    assert raised.value.code == "job_cancelled"


def test_a_refusal_carries_its_code_and_survives_pickling(service):
    with pytest.raises(tauwise.RequestRefused, match="finite C") as raised:
        service.recommend(DATASET, {"kind": "logistic", "C": None})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.field, error.status) == ("separable", "learner.C", 422)


def test_an_upload_passes_on_column_names_and_the_readers_notes(service, tmp_path):
    rows = "".join(f"{row},x,{np.sin(row)},{row % 3 == 0}\n" for row in range(20))
    (tmp_path / "data.csv").write_text(f'id,"ünit, &more",a,y\n{rows}', encoding="utf-8")
    with pytest.warns(UserWarning, match="'id' looks like"):
        profile = service.upload(tmp_path / "data.csv", "y", exclude=["ünit, &more"])
    assert (profile["d"], profile["labels"]["minority"]) == (1, True)
    for names in ('id,"ünit, &more"', ["id", "ünit, &more"]):
        assert service.upload(tmp_path / "data.csv", "y", exclude=names)["d"] == 1


def test_a_label_that_pandas_marks_as_missing_is_not_a_class(service):
    labels = pd.Series([True, False, True, False, None], dtype="boolean")
    with pytest.raises(tauwise.RequestRefused, match=r"label of row 4 .* is missing"):
        service.threshold([2, 0, 1, 0, 1], labels)


def test_a_busy_service_is_asked_again_with_the_same_key_and_body(scripted, tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr("tauwise._http.time.sleep", pauses.append)
    scripted.replies = [(429, {"Retry-After": "2"}, ""), (503, {}, ""), (200, {}, '{"d": 1}')]
    (tmp_path / "data.csv").write_text("a,y")
    client = tauwise.Client(scripted.url, api_key="sesame")
    assert client.upload(tmp_path / "data.csv", "y") == {"d": 1}
    seen = [(headers["Authorization"], body) for headers, body in scripted.seen]
    assert seen == [("Bearer sesame", b"a,y")] * 3
    assert 2 <= pauses[0] <= 2.5
    assert "sesame" not in repr(client)


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([(503, {"Retry-After": "0"}, "")] * 3, "http_error"),
        ([(503, {"Retry-After": "3600"}, "")], "http_error"),
        ([(500, {"Content-Type": "application/problem+json"}, '{"code": "broken"}')], "broken"),
        ([(200, {}, "<html>")], "not_tauwise"),
        (["hang up"] * 3, "unreachable"),
    ],
)
def test_retries_end_and_other_failures_are_not_retried(scripted, replies, code):
    scripted.replies = list(replies)
    with pytest.raises(tauwise.ServiceError) as raised:
        tauwise.Client(scripted.url, retries=2).recommend(DATASET)
    assert (raised.value.code, len(scripted.seen)) == (code, len(replies))


def test_a_request_on_a_connection_that_the_server_has_just_closed_is_sent_again(scripted):
    scripted.replies = ["hang up", (200, {}, '{"d": 1}')]
    assert tauwise.Client(scripted.url).recommend(DATASET) == {"d": 1}


@pytest.mark.slow
def test_the_server_keeps_an_idle_connection_for_longer_than_clients_do(server_url):
    with closing(HTTPConnection(server_url.removeprefix("http://"))) as connection:
        for pause in (0, httpx.Limits().keepalive_expiry + 1):
            time.sleep(pause)
            connection.request("GET", "/healthz")
            assert connection.getresponse().read() == b'{"status":"ok"}'


def test_in_process_keeps_the_last_jobs_and_takes_the_limits_on_them(monkeypatch):
    service, vary = tauwise.InProcess(), {"input": "signal", "values": [1]}
    ids = [service.submit("sweep", dataset=DATASET, vary=vary)["id"] for _ in range(101)]
    assert service.job(ids[1])["status"] == "succeeded"
    with pytest.raises(tauwise.ServiceError, match="last 100"):
        service.job(ids[0])
    monkeypatch.setenv("TAUWISE_JOB_MAX_SECONDS", "1")
    with pytest.raises(tauwise.RequestRefused, match="TAUWISE_JOB_MAX_SECONDS allows 1"):
        service.simulate(DATASET, LOGISTIC, repeats=1000)


@pytest.mark.parametrize(("listening", "code"), [(True, "timeout"), (False, "unreachable")])
def test_a_silent_or_absent_service_is_named(listening, code):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listening:
            held.listen()
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(tauwise.ServiceError, match=url) as raised:
            tauwise.Client(url, timeout=0.1).health()
    assert raised.value.code == code


def test_the_url_and_key_default_to_the_environment(scripted, monkeypatch):
    monkeypatch.setenv("TAUWISE_URL", scripted.url)
    monkeypatch.setenv("TAUWISE_CLIENT_KEY", "sesame")
    scripted.replies = [(200, {}, "{}")]
    tauwise.Client().health()
    assert scripted.seen[0][0]["Authorization"] == "Bearer sesame"


def test_a_url_without_a_scheme_is_refused_at_once():
    with pytest.raises(tauwise.RequestRefused, match="must look like"):
        tauwise.Client("localhost:8000")


def test_waiting_for_a_job_gives_up_in_time(scripted):
    scripted.replies = [(200, {}, '{"status": "queued"}')]
    with pytest.raises(tauwise.ServiceError, match="still queued"):
        tauwise.Client(scripted.url).wait("1", timeout=0)


def test_importing_the_package_loads_no_optional_library():
    script = "import sys, tauwise; print({'sklearn', 'pandas', 'httpx', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
