"""Keys, and pages that try to drive a local server through a visitor's browser."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.support.routes import ROUTES

QUESTION = "/v1/recommend?delta=2&pi=0.1&signal=1"


def test_with_keys_every_v1_route_needs_one_and_probes_do_not(make_client):
    client = make_client(api_keys="alpha, beta")
    for method, path in ROUTES:
        response = client.request(method, path)
        if path.startswith("/v1"):
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
        else:
            assert response.status_code == 200


@pytest.mark.parametrize(
    ("authorization", "status"),
    [
        (b"Bearer alpha", 200),
        (b"bearer beta", 200),
        (b"Bearer alph", 401),
        (b"Bearer alpha, beta", 401),
        (b"Basic alpha", 401),
        (b"Bearer ", 401),
        (b"Bearer \xe9", 401),
    ],
)
def test_only_a_whole_key_opens(make_client, authorization, status):
    client = make_client(api_keys="alpha, beta")
    assert client.get(QUESTION, headers={"Authorization": authorization}).status_code == status


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, "cross_site_request"),
        ({"Sec-Fetch-Site": "same-site"}, "cross_site_request"),
        ({"Origin": "https://other.example"}, "cross_site_request"),
        ({"Origin": "null"}, "cross_site_request"),
        ({"Referer": "http://127.0.0.1:1/page"}, "cross_site_request"),
        ({"Host": "rebound.example:8000", "Sec-Fetch-Site": "same-origin"}, "unknown_host"),
        ({"Host": "127.0.0.1.rebound.example"}, "unknown_host"),
        ({"Sec-Fetch-Site": "none"}, None),
        ({"Origin": "http://127.0.0.1"}, None),
        ({"Host": "localhost:8000"}, None),
        ({"Host": "[::1]:8000"}, None),
        ({"Host": "api:8000"}, None),
    ],
)
def test_other_sites_and_rebound_names_are_refused(client, headers, code):
    assert client.get(QUESTION, headers=headers).json().get("code") == code


def test_a_listed_name_or_a_key_lets_a_host_name_in(make_client):
    headers = {"Host": "Tauwise.example:8000", "Authorization": "Bearer alpha"}
    for client in (make_client(allowed_hosts="tauwise.example"), make_client(api_keys="alpha")):
        assert client.get(QUESTION, headers=headers).status_code == 200


@pytest.fixture
def other_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.mark.slow
def test_in_a_real_browser_only_the_servers_own_pages_can_post(server_url, other_site):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    post = """url => { fetch(url, {method: "POST", mode: "no-cors",
        body: '{"dataset": {"delta": 2, "pi": 0.1, "signal": 1}}'}).catch(() => {}) }"""
    statuses = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{server_url}/docs")
        page.get_by_text("/v1/recommend/batch").first.wait_for()
        for origin in (f"{server_url}/docs", other_site):
            page.goto(origin)
            with page.expect_response(f"{server_url}/v1/recommend") as sent:
                page.evaluate(post, f"{server_url}/v1/recommend")
            statuses.append(sent.value.status)
    assert statuses == [200, 403]
