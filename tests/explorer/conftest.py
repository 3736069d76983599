"""Headless Chromium, with pages that fail the test if they err or call another host."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


# Playwright keeps an event loop running on this thread, so it must not outlive the module.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, server_url):
    """`visit("/#n=500")` opens a page in a fresh browser context, with Playwright's options."""
    faults = []

    def note_error(message):
        # The browser logs each refusal, which tests provoke.
        if message.type == "error" and "status of 4" not in message.text:
            faults.append((message.text, message.location["url"]))

    def open_page(path="/", server=server_url, **options):
        page = stack.enter_context(browser.new_context(**options)).new_page()
        page.on("console", note_error)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(f"{server}/") or faults.append(r.url))
        page.goto(server + path)
        return page

    with ExitStack() as stack:
        yield open_page
    assert not faults
