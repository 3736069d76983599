"""Callers that are not Python, and what they send at the level of bytes."""

import json
import os
import shutil
import subprocess
import time
from http.client import HTTPResponse

import httpx
import pytest

from tests.support.watching import connect

BODY = b'{"dataset": {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5}}'
POST = b"POST /v1/recommend HTTP/1.1\r\nHost: localhost\r\n"
OFFER = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
SIZED = b"Content-Length: %d\r\n\r\n%b" % (len(BODY), BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY)
JAVA = """
import java.net.URI;
import java.net.http.*;

class Ask {
    public static void main(String[] args) throws Exception {
        var body = HttpRequest.BodyPublishers.ofString(args[1]);
        var request = HttpRequest.newBuilder(URI.create(args[0])).POST(body).build();
        var response = HttpClient.newHttpClient()
            .send(request, HttpResponse.BodyHandlers.ofByteArray());
        System.out.write(response.body());
        System.out.flush();
    }
}
"""


@pytest.fixture(scope="module")
def answer(server_url):
    return httpx.post(f"{server_url}/v1/recommend", content=BODY).raise_for_status().content


def response_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


def installed(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return program


@pytest.mark.parametrize("rest", [SIZED, CHUNKED], ids=["sized", "chunked"])
@pytest.mark.parametrize("piece", [1000, 50])
def test_an_offer_to_upgrade_is_declined_and_the_body_kept(server_url, answer, rest, piece):
    with connect(server_url) as connection:
        for request in (POST + OFFER + rest, POST + OFFER + rest, POST + rest):
            for start in range(0, len(request), piece):
                connection.sendall(request[start : start + piece])
                time.sleep(0.002)
            assert response_on(connection) == (200, answer)


def test_a_body_that_looks_like_a_request_stays_a_body(server_url):
    inner = b"GET /healthz HTTP/1.1\r\n\r\n"
    with connect(server_url) as connection:
        length = b"Connection: close\r\nContent-Length: %d\r\n\r\n" % len(inner)
        connection.sendall(POST + OFFER + length + inner)
        received = connection.makefile("rb").read()
    assert received.count(b"HTTP/1.1 ") == 1
    assert b"invalid_json" in received


def test_curl_that_asks_for_http2(server_url, answer):
    command = [installed("curl"), "-s", "--http2", "-d", BODY, f"{server_url}/v1/recommend"]
    assert subprocess.check_output(command) == answer


@pytest.mark.slow
def test_the_default_client_of_java(server_url, answer, tmp_path):
    installed("javac")
    (tmp_path / "Ask.java").write_text(JAVA)
    command = ["java", tmp_path / "Ask.java", f"{server_url}/v1/recommend", BODY]
    assert subprocess.check_output(command) == answer


def test_every_accept_line_counts(server_url):
    headers = [("Accept", "application/pdf"), ("Accept", "application/vnd.vegalite.v6+json")]
    response = httpx.post(f"{server_url}/v1/recommend", content=BODY, headers=headers)
    assert response.headers["content-type"] == headers[1][1]


@pytest.mark.parametrize(("kilobytes", "status"), [(520, 200), (526, 431), (700, 431), (5000, 431)])
@pytest.mark.parametrize("line_bytes", [100, 2000])
def test_headers_may_be_512_kib_and_no_more(server_url, kilobytes, status, line_bytes):
    line = b"A: " + b"a" * (line_bytes - 5) + b"\r\n"
    with connect(server_url) as connection:
        connection.sendall(POST + line * (kilobytes * 1000 // line_bytes) + SIZED)
        assert response_on(connection)[0] == status


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"hello\r\n", "bad_request"),
        (b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", "bad_request"),
        (b"GET /" + b"a" * 2**16 + b" HTTP/1.1\r\n\r\n", "bad_request"),
        (b"GET / HTTP/1.1\r\nA: " + b"a" * 2**19, "headers_too_large"),
        (POST + CHUNKED[:-2] + b"A: " + b"a" * 2**20, "headers_too_large"),
    ],
    ids=["not HTTP", "a tunnel", "long URL", "endless header", "endless trailer"],
)
def test_what_never_reaches_the_application_gets_a_problem_too(server_url, sent, code):
    with connect(server_url) as connection:
        connection.sendall(sent)
        assert json.loads(response_on(connection)[1])["code"] == code
