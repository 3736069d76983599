"""The explorer and the API reference, in a real browser against a real server."""

import re

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

import tauwise
from tauwise.results.printing import printed_threshold
from tauwise_solver.caveats import TEXTS
from tauwise_solver.theory.forecast import _REFUSALS
from tests.support.explorer import number_after

DATASET = {"n": 2000, "d": 800, "pi": 0.05, "signal": 1.75}


@pytest.fixture
def recommend(server_url):
    with tauwise.Client(server_url) as client:
        yield client.recommend


def expect_answer(page, answer):
    """The sentence shows this answer. Gives the threshold as it is printed."""
    spread = min(scores["std"] for scores in answer["scores"].values())
    value = printed_threshold(answer["recommended"]["threshold"]["value"], spread).replace("-", "−")
    for text in (f"miss {answer['errors']['minority']:.1%}", f"from 0 to {value}"):
        expect(page.locator("#sentence")).to_contain_text(text)
    return value


def expect_drawn_answer(page, answer):
    expect(page.locator("#scores svg")).to_contain_text(f"Threshold {expect_answer(page, answer)}")


@pytest.mark.slow
def test_by_keyboard_alone_the_view_follows_and_can_be_shared(visit, recommend, run_snippets):
    page = visit(charts=True, permissions=["clipboard-read", "clipboard-write"])
    expect_drawn_answer(page, recommend(DATASET))
    expect(page.locator("figure svg")).to_have_count(4)

    # The link, the kind of data, n; then n's slider, d, and d's slider.
    for key in ["Tab"] * 3 + list("500") + ["Tab"] * 3 + ["Home"]:
        page.keyboard.press(key)
    for name, letter in [("Loss", "l"), ("Aim", "a")]:
        page.get_by_role("combobox", name=name).press(letter)
    dataset, learner = DATASET | {"n": 500, "d": 10}, {"kind": "logistic", "C": 1}
    answer = recommend(dataset, learner, {"kind": "recall", "at_least": 0.9})
    expect_drawn_answer(page, answer)
    page.get_by_role("radio", name="τ").press("ArrowRight")
    expect(page.locator("#sweep svg")).to_contain_text("Now 5%")

    page.get_by_role("button", name="Copy").first.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#curl")
    assert run_snippets(page) == (answer, answer)

    expect(page).to_have_url(re.compile("against=pi"))
    expect_answer(visit("/#" + page.url.partition("#")[2]), answer)


def set_and_wait(page, field, value):
    """Changes a field, and gives the sentence that answers it."""
    before = page.inner_text("#sentence")
    page.fill(field, value)
    expect(page.locator("#sentence")).not_to_have_text(before)
    return page.inner_text("#sentence").replace("\xa0", " ")


def test_the_sentence_names_the_model_and_leads_with_the_recipe(visit):
    page = visit()
    sentence = page.locator("#sentence")
    expect(sentence).to_contain_text(re.compile(r"^A max-margin SVM .* Train it with τ.=.20\.2\d,"))
    expect(page.locator("#remarks")).to_contain_text(
        re.compile(r'squared_hinge.*SVC\(kernel="linear"')
    )
    assert set_and_wait(page, "#d", "20").startswith("Logistic regression ")

    page.select_option("#learner", "logistic")
    expect(sentence).to_contain_text(re.compile(r"at C.=.1 would .* class weights .* threshold"))
    expect(page.locator("#errors .advice th")).to_have_text("The recipe")


@pytest.mark.slow
def test_the_threshold_and_the_recipe_hold_as_printed_along_the_range_of_C(visit, recommend):
    dataset = {"n": 5000, "d": 768, "pi": 0.02, "signal": 1.5}
    objective = {"kind": "false_positive_rate", "at_most": 0.05}
    address = "/#n=5000&d=768&pi=0.02&signal=1.5&learner=logistic&objective=false_positive_rate"
    page = visit(address, charts=True)
    expect(page.locator("#sentence")).to_contain_text("flagging 5.0%")
    y = np.arange(5000) < 100
    X = np.random.default_rng(0).normal(size=(5000, 768))
    X[:, 0] += np.where(y, 1.5, -1.5)

    for C in (1000, 0.1, 0.001, 0.00001):
        sentence = set_and_wait(page, "#C", str(C))
        printed = page.locator("#remarks code", has_text="LogisticRegression").inner_text()
        model = eval(printed, {"LogisticRegression": LogisticRegression}).fit(X, y)
        weights, cut = model.coef_[0], number_after("from 0 to", sentence)
        flagged = ndtr((model.intercept_[0] - 1.5 * weights[0] - cut) / np.linalg.norm(weights))
        assert flagged == pytest.approx(0.05, abs=0.015)

        recipe = {"kind": "logistic", "C": C}
        if "τ =" in sentence:
            recipe["tau"] = number_after("τ =", sentence)
        for field, words in [("class_weight", "class weights"), ("offsets", "offsets")]:
            if pair := re.search(rf"{words} (\S+) : (\S*\d)", sentence.replace("−", "-")):
                recipe[field] = {"minority": float(pair[1]), "majority": float(pair[2])}
        trained = recommend(dataset, recipe, objective)["errors"]
        assert trained["majority"] == pytest.approx(0.05, abs=0.002)

    expect(page.locator("#scores")).to_contain_text("off the chart")
    curves = page.locator("#scores .mark-line.role-mark path")
    expect(curves).to_have_count(2)
    width = page.locator("#scores .plot").bounding_box()["width"]
    assert all(curve.bounding_box()["width"] > width / 3 for curve in curves.all())


@pytest.mark.slow
def test_each_objective_shows_its_own_value_for_the_positive_class(visit, recommend):
    page = visit("/#positive=majority&precision=0.99")
    cases = {
        "precision": ({"at_least": 0.99}, "{:.1%}"),
        "fbeta": ({"beta": 2}, "{:.3g}"),
        "mcc": ({}, "{:.3g}"),
    }
    for kind, (particulars, form) in cases.items():
        page.select_option("#objective", kind)
        answer = recommend(DATASET, None, {"kind": kind, "positive": "majority"} | particulars)
        value = form.format(answer["recommended"]["threshold"]["errors"]["objective"])
        expect(page.locator("#sentence")).to_contain_text(
            f"{answer['objective']['measure']} {value}"
        )
        expect(page.locator("#errors .advice td").last).to_have_text(value)
    expect(page.locator("#errors thead")).to_contain_text("Majority missed")


@pytest.mark.slow
def test_numbers_are_understood_as_people_type_them_or_questioned(visit):
    page = visit("/#learner=logistic")
    understood = [
        ("pi", "2%", '"pi": 0.02,'),
        ("signal", "1,5", '"signal": 1.5}'),
        ("n", "5,000", '"n": 5000,'),
        ("n", "12 000", '"n": 12000,'),
        ("C", "0,001", '"C": 0.001}'),
    ]
    for field, typed, sent in understood:
        page.fill(f"#{field}", typed)
        expect(page.locator("#curl")).to_contain_text(sent)
    expect(page.locator("#signal")).to_have_value("1.5")

    questioned = [
        ("C", "1,500", "“Inverse penalty” could be 1500 or 1.5. Type the one you mean."),
        ("signal", "2%", "“Signal” should be a number."),
        ("n", "", "“Training rows” is empty. Type a number."),
    ]
    for field, typed, message in questioned:
        page.fill(f"#{field}", typed)
        expect(page.locator(f"#{field}")).to_have_accessible_description(message)
        expect(page.locator("#results")).to_have_attribute("data-state", "outdated")


@pytest.mark.slow
def test_a_slow_server_gets_a_sign_and_then_a_timeout(visit, recommend):
    page = visit()
    expect_answer(page, recommend(DATASET))
    page.clock.install()
    page.route("**/v1/*", lambda route: None)
    page.fill("#n", "3000")
    expect(page.locator("#waiting")).to_have_text("Waiting for the server…")
    expect(page.locator("#sentence")).to_have_css("opacity", "0.3")

    page.clock.fast_forward(30_000)
    expect(page.locator("#sentence")).to_contain_text("did not answer within 30 seconds")
    expect(page.locator("#waiting")).to_be_empty()
    page.unroute("**/v1/*")
    page.get_by_role("button", name="Try again").click()
    expect_answer(page, recommend(DATASET | {"n": 3000}))


@pytest.mark.slow
def test_a_search_for_C_that_fails_or_is_interrupted_says_so(visit):
    page = visit("/#learner=logistic&C=7")
    page.route("**/v1/tune", lambda route: route.abort())
    page.get_by_role("button", name="Find the best C").click()
    expect(page.locator("#tuning")).to_have_text("C is as it was. The server did not answer.")

    page.route("**/v1/tune", lambda route: None)
    page.get_by_role("button", name="Find the best C").click()
    expect(page.locator("#tuning")).to_have_text("Searching…")
    page.fill("#n", "3000")
    expect(page.locator("#tuning")).to_contain_text("The question changed")
    expect(page.locator("#C")).to_have_value("7")


@pytest.mark.slow
def test_each_chart_shows_its_values_under_the_pointer(visit):
    page = visit(charts=True)
    tips = {
        "scores": r"Cut at \S+\s+Minority missed: .*%\s+Majority flagged: .*%",
        "training": r"Rows below \S+\s+Minority, training: ",
        "sweep": r"At [\d.]+\s+Minority: .*%",
        "reliability": r"at a confidence of \d+%\s+As trained: ",
    }
    for name, tip in tips.items():
        page.locator(f"#{name} svg").hover()
        expect(page.get_by_role("tooltip")).to_contain_text(re.compile(tip))
    page.locator("h1").hover()
    expect(page.get_by_role("tooltip")).to_be_hidden()


@pytest.mark.slow
def test_a_stale_reply_never_overwrites_a_newer_one(visit, recommend):
    page, held = visit(charts=True), []
    expect_answer(page, recommend(DATASET))

    def hold_the_older(route):
        older = route.request.post_data_json["dataset"]["n"] == 300
        held.append(route) if older else route.continue_()

    page.route("**/v1/recommend", hold_the_older)
    page.fill("#n", "300")
    page.fill("#n", "9000")
    newer = recommend(DATASET | {"n": 9000})
    expect_drawn_answer(page, newer)
    assert len(held) == 2, "one for the sentence and one for the chart"
    for route in held:
        with page.expect_request_finished(lambda request, own=route.request: request == own):
            route.continue_()
    page.wait_for_timeout(300)
    expect_drawn_answer(page, newer)


@pytest.mark.slow
def test_a_refusal_stands_beside_its_field_until_it_is_put_right(visit, recommend):
    page = visit("/#pi=5")
    expect(page.locator("#pi")).to_have_accessible_description(re.compile("the most is 0.5"))
    expect(page.locator("#errors")).to_be_hidden()

    page.fill("#pi", "0.05")
    page.select_option("#learner", "logistic")
    page.get_by_role("checkbox", name="No penalty").check()
    expect(page.locator("#C")).to_have_accessible_description(
        re.compile("Untick “No penalty”, or choose “Max-margin SVM”")
    )
    expect(page.locator("[aria-invalid]")).to_have_count(1)

    page.get_by_role("button", name="Find the best C").click()
    expect(page.locator("[aria-invalid]")).to_have_count(0)
    learner = {"kind": "logistic", "C": float(page.input_value("#C"))}
    weights = {"none": None, "balanced": "balanced"}[page.input_value("#weights")]
    expect_answer(page, recommend(DATASET, learner | {"class_weight": weights}))


# The server comes first among the fixtures, so that it outlives the page.
@pytest.mark.slow
def test_a_key_is_asked_for_and_kept_out_of_sight(
    start_server, visit, recommend, run_snippets, tmp_path
):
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
    assert run_snippets(page, TAUWISE_CLIENT_KEY="s3cret") == (answer, answer)

    (tmp_path / "large.csv").write_text("x,y\n" + "1,0\n" * 3_000_000)
    page.set_input_files("#file", tmp_path / "large.csv")
    expect(page.locator("#file")).to_have_accessible_description(re.compile("bytes|MiB"))


@pytest.mark.slow
def test_on_a_phone_nothing_overflows_and_the_charts_follow_the_theme(visit):
    page = visit(charts=True, viewport={"width": 340, "height": 700}, color_scheme="dark")
    label = page.locator("#scores svg").get_by_text("Cut at 0")
    expect(label).to_have_css("fill", "rgb(231, 235, 241)")
    page.emulate_media(color_scheme="light")
    expect(label).to_have_css("fill", "rgb(28, 36, 48)")
    expect(page.locator("figure svg")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    cut_off = """texts => texts.filter((text) => {
        const [own, chart] = [text, text.closest("svg")].map((it) => it.getBoundingClientRect());
        const isOutside = own.left < chart.left - 1 || own.right > chart.right + 1;
        return isOutside || text.textContent.endsWith("…");
    }).map((text) => text.textContent)"""
    assert page.locator("figure .role-legend text").count() >= 14
    assert page.locator("figure text").evaluate_all(cut_off) == []


@pytest.mark.slow
def test_on_a_phone_the_answer_stays_in_view_and_a_tap_reads_a_chart(visit):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    page = visit(charts=True, **phone)
    page.locator("#scores svg").tap()
    expect(page.get_by_role("tooltip")).to_contain_text("Minority missed")
    page.locator("#prevalence").tap()
    expect(page.get_by_role("tooltip")).to_be_hidden()

    page.set_viewport_size({"width": 360, "height": 340})  # what a keyboard leaves
    for field in ("#prevalence", "#n"):
        page.locator(field).evaluate("field => field.scrollIntoView({block: 'nearest'})")
        expect(page.locator("#sentence")).to_be_in_viewport(ratio=1)
        expect(page.locator(field)).to_be_in_viewport(ratio=0.9)
        answer, typed = (page.locator(part).bounding_box() for part in ("#lead", field))
        assert typed["y"] >= answer["y"] + answer["height"]


@pytest.mark.slow
def test_no_message_of_the_solver_names_what_the_page_lacks(visit):
    messages = [message for _, message in _REFUSALS.values()] + list(TEXTS.values())
    page = visit("/#learner=hinge")
    expect(page.locator("#results")).to_have_attribute("data-state", "current")
    translate = "async all => all.map((await import('./explorer/problems.js')).inPageWords)"
    said = page.evaluate(translate, messages)
    remedies = " ".join(text.partition(". ")[2] for text in said)
    assert not re.findall(r"\bSend\b|`|/v1/|recommended\.|class_weight|\w=", remedies)
    assert "Use the recipe or the threshold" in remedies
    assert not re.findall(r"[a-z]\.[a-z]", " ".join(said))  # such as the path of a field


@pytest.mark.slow
def test_a_proxys_refusal_is_not_taken_for_silence(visit):
    page = visit()
    page.route("**/v1/*", lambda route: route.fulfill(status=413, body="<h1>Too large</h1>"))
    page.fill("#n", "3000")
    expect(page.locator("#sentence")).to_have_text("No answer: The server gave the status 413.")


@pytest.mark.slow
def test_the_api_reference_can_send_a_request(visit):
    page = visit("/docs")
    page.locator("#operations-Recommendations-post_v1_recommend .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"regime": "separable"')


@pytest.mark.slow
def test_the_page_forbids_outside_code_and_its_library_is_sent_once(server_url):
    policy = httpx.get(server_url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    address = f"{server_url}/explorer/vega.js"
    first = httpx.get(address, headers={"Accept-Encoding": "identity"}, timeout=60)
    assert "window.vegaEmbed" in first.text
    assert httpx.head(address).status_code == 200
    assert httpx.get(address, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
