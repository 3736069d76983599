"""The explorer and the API reference, in a real browser against a real server."""

import csv
import io
import json
import os
import re
import subprocess

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

import tauwise

DATASET = {"n": 2000, "d": 800, "pi": 0.05, "signal": 1.75}
NASTY = "<img src=x>'\"$(touch pwned)\\"


@pytest.fixture
def recommend(server_url):
    with tauwise.Client(server_url) as client:
        yield client.recommend


def expect_answer(page, answer):
    """The sentence and the main chart both show this answer."""
    threshold = answer["recommended"]["threshold"]
    value = f"{threshold['value']:.3g}".replace("-", "−")
    for text in (f"miss {answer['errors']['minority']:.1%}", f"from 0 to {value}"):
        expect(page.locator("#sentence")).to_contain_text(text)
    expect(page.locator("#scores svg")).to_contain_text(f"Threshold {value}")


def table(labels, label_column="y", extra=None):
    """A CSV file as Playwright uploads it, with its features and labels."""
    y = np.repeat(labels, [30, 200, 70][: len(labels)])
    X = np.random.default_rng(0).normal(size=(len(y), 20)) + 0.6 * (y == labels[0])[:, None]
    extra, text = extra or {}, io.StringIO()
    rows = ([*x, *extra.values(), label] for x, label in zip(X.tolist(), y.tolist(), strict=True))
    csv.writer(text).writerows([[*(f"x{i}" for i in range(20)), *extra, label_column], *rows])
    file = {"name": f"{NASTY}.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode()}
    return file, X, y


def run_snippets(page, folder, **variables):
    """The answers that the curl call and the Python lines give."""
    output = subprocess.check_output(
        ["bash", "-c", page.inner_text("#curl") + " -s"], cwd=folder, env=os.environ | variables
    )
    namespace = {}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        exec(page.inner_text("#python"), namespace)
    namespace["client"].close()
    return json.loads(output), namespace["answer"]


def test_by_keyboard_alone_the_view_follows_and_can_be_shared(visit, recommend, tmp_path):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    expect_answer(page, recommend(DATASET))
    expect(page.locator("figure svg")).to_have_count(4)

    # The link, the kind of data, n; then n's slider, d, and d's slider.
    for key in ["Tab"] * 3 + list("500") + ["Tab"] * 3 + ["Home"]:
        page.keyboard.press(key)
    for name, letter in [("Loss", "l"), ("Aim", "a")]:
        page.get_by_label(name).press(letter)
    dataset, learner = DATASET | {"n": 500, "d": 10}, {"kind": "logistic", "C": 1}
    answer = recommend(dataset, learner, {"kind": "recall", "at_least": 0.9})
    expect_answer(page, answer)
    page.get_by_role("radio", name="τ").press("ArrowRight")
    expect(page.locator("#sweep svg")).to_contain_text("Now 5%")

    page.get_by_role("button", name="Copy").first.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#curl")
    assert run_snippets(page, tmp_path) == (answer, answer)

    expect(page).to_have_url(re.compile("against=pi"))
    expect_answer(visit("/#" + page.url.partition("#")[2]), answer)


def test_the_sentence_gives_tau_the_thresholds_errors_only_when_it_has_them(visit):
    page = visit("/#learner=hinge&C=0.01&weights=balanced&objective=cost")
    expect(page.locator("#sentence")).to_contain_text("instead does at least as well")
    page.select_option("#learner", "max_margin")
    expect(page.locator("#sentence")).to_contain_text("or train with τ")


def test_a_stale_reply_never_overwrites_a_newer_one(visit, recommend):
    page, held = visit(), []
    expect_answer(page, recommend(DATASET))

    def hold_the_older(route):
        older = route.request.post_data_json["dataset"]["n"] == 300
        held.append(route) if older else route.continue_()

    page.route("**/v1/recommend", hold_the_older)
    page.fill("#n", "300")
    page.fill("#n", "9000")
    newer = recommend(DATASET | {"n": 9000})
    expect_answer(page, newer)
    assert len(held) == 2, "one for the sentence and one for the chart"
    for route in held:
        with page.expect_request_finished(lambda request, own=route.request: request == own):
            route.continue_()
    page.wait_for_timeout(300)
    expect_answer(page, newer)


def test_a_refusal_stands_beside_its_field_until_it_is_put_right(visit, recommend):
    page = visit("/#pi=5")
    expect(page.locator("#pi")).to_have_accessible_description(re.compile("the most is 0.5"))
    expect(page.locator("#errors")).to_be_hidden()

    page.fill("#pi", "0.05")
    page.select_option("#learner", "logistic")
    page.get_by_label("No penalty").check()
    expect(page.locator("#C")).to_have_accessible_description(re.compile("Send a finite C"))
    expect(page.locator("[aria-invalid]")).to_have_count(1)

    page.get_by_role("button", name="Find the best C").click()
    expect(page.locator("[aria-invalid]")).to_have_count(0)
    learner = {"kind": "logistic", "C": float(page.input_value("#C"))}
    weights = {"none": None, "balanced": "balanced"}[page.input_value("#weights")]
    expect_answer(page, recommend(DATASET, learner | {"class_weight": weights}))


def test_a_file_is_read_by_the_server_and_its_text_stays_text(visit, server_url, tmp_path):
    file, X, y = table([NASTY, "ok"], label_column=NASTY, extra={"town": "Oslo"})
    page = visit()
    page.set_input_files("#file", file)
    page.get_by_label("Label column").select_option(NASTY)
    expect(page.locator("#file")).to_have_accessible_description(re.compile("'town', holds 'Oslo'"))
    page.get_by_label("Leave out").fill("town")
    page.keyboard.press("Enter")

    expect(page.locator("#sentence")).to_contain_text(f"of “{NASTY}”")
    expect(page.locator("#file-name")).to_have_text(file["name"])
    expect(page.locator("main img")).to_have_count(0)
    by_curl, in_python = run_snippets(page, tmp_path)
    assert by_curl == in_python
    assert not list(tmp_path.iterdir())

    with tauwise.Client(server_url) as client:
        tuned = client.tune(tauwise.summarize(X, y))
    assert by_curl["learner"]["C"] == tuned["learner"]["C"]
    expect_answer(page, tuned)

    expect(page).to_have_url(re.compile("profile="))
    expect_answer(visit("/#" + page.url.partition("#")[2]), tuned)


def test_a_dropped_file_of_three_classes_gets_shifts(visit):
    page = visit()
    text = table(["cat", "dog", "fox"])[0]["buffer"].decode()
    drop = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'a')); return d }"
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(drop, text)})
    expect(page.locator("#errors tbody th")).to_have_text(["“cat”", "“dog”", "“fox”"])
    expect(page.locator("#scores svg")).to_contain_text("Class cat")


def test_a_label_that_is_not_offered_can_be_named(visit):
    file = table(["a", "b"], label_column="kind")[0]
    header, rows = file["buffer"].split(b"\r\n", 1)
    page = visit("/#source=file")
    page.once("dialog", lambda dialog: dialog.accept("kind"))
    page.set_input_files("#file", file | {"buffer": header + b"\n" + rows.replace(b"\r", b",")})
    page.get_by_label("Label column").select_option(label="Another name…")
    expect(page.locator("#file-facts")).to_have_text("30 minority rows of 230, 20 features")


# The server comes first among the fixtures, so that it outlives the page.
def test_a_key_is_asked_for_and_kept_out_of_sight(start_server, visit, recommend, tmp_path):
    page = visit(server=start_server(api_keys="s3cret", max_upload_mib=1).url)
    key = page.get_by_label("API key")
    expect(key).to_be_focused()
    key.fill("wrong")
    key.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not accept")
    key.fill("s3cret")
    key.press("Enter")
    answer = recommend(DATASET)
    expect_answer(page, answer)
    expect(key).to_be_hidden()
    assert "s3cret" not in page.url + page.content()
    assert run_snippets(page, tmp_path, TAUWISE_CLIENT_KEY="s3cret") == (answer, answer)

    (tmp_path / "large.csv").write_text("x,y\n" + "1,0\n" * 3_000_000)
    page.set_input_files("#file", tmp_path / "large.csv")
    expect(page.locator("#file")).to_have_accessible_description(re.compile("bytes|MiB"))


def test_on_a_phone_nothing_overflows_and_the_charts_follow_the_theme(visit):
    page = visit(viewport={"width": 340, "height": 700}, color_scheme="dark")
    label = page.locator("#scores svg").get_by_text("Cut at 0")
    expect(label).to_have_css("fill", "rgb(231, 235, 241)")
    page.emulate_media(color_scheme="light")
    expect(label).to_have_css("fill", "rgb(28, 36, 48)")
    expect(page.locator("figure svg")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_the_api_reference_can_send_a_request(visit):
    page = visit("/docs")
    page.locator("#operations-Recommendations-post_v1_recommend .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"regime": "separable"')


def test_the_page_forbids_outside_code_and_its_library_is_sent_once(server_url):
    policy = httpx.get(server_url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    address = f"{server_url}/explorer/vega.js"
    first = httpx.get(address, headers={"Accept-Encoding": "identity"}, timeout=60)
    assert "window.vegaEmbed" in first.text
    assert httpx.get(address, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
