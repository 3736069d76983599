"""Headless Chromium, with pages that fail the test if they err or call another host."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running on this thread, so it must not outlive the module.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser, server_url):
    """`visit("/#n=500")` opens a page in a fresh browser context, with Playwright's options.

    Drawing is most of a page's cost, so the charts' library is held back unless `charts` is set.
    """
    faults = []

    def note_error(message):
        # The browser logs each refusal and each failed request, which tests provoke.
        is_of_the_api = "/v1/" in message.location["url"]
        if message.type == "error" and not is_of_the_api:
            faults.append((message.text, message.location["url"]))

    def open_page(path="/", server=server_url, charts=False, **options):
        page = stack.enter_context(browser.new_context(**options)).new_page()
        page.on("console", note_error)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(f"{server}/") or faults.append(r.url))
        if not charts:
            page.route("**/vega.js", lambda route: None)
        page.goto(server + path, wait_until="domcontentloaded")
        return page

    with ExitStack() as stack:
        yield open_page
    assert not faults


@pytest.fixture
def run_snippets(tmp_path, monkeypatch):
    """Gives the answers of the page's curl call and of its Python lines, run in `tmp_path`."""

    def run(page, **variables):
        monkeypatch.chdir(tmp_path)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        output = subprocess.check_output(["bash", "-c", page.inner_text("#curl") + " -s"])
        namespace = {}
        exec(page.inner_text("#python"), namespace)
        namespace["client"].close()
        return json.loads(output), namespace["answer"]

    return run
