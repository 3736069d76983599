"""The explorer's advice on a file, in a real browser against a real server."""

import base64
import gzip
import json
import os
import re
import warnings
from functools import partial
from urllib.parse import parse_qsl, urlencode, urlsplit

import joblib
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tauwise
from tests.support.explorer import NASTY, number_after, write_table

pytestmark = pytest.mark.slow

COUNTS = {"ill": 40, "well": 260}
FIVE = {"ant": 19, "bee": 30, "cat": 45, "dog": 80, "elk": 120}
LINEAR = "/#file_learner=logistic"

# Chromium keeps no reply to an upload for its debugger, so the page notes what it reads.
KEEP_ADVICE = """() => {
    Response.prototype.json = async function () {
        const document = JSON.parse(await this.text());
        if (this.url.includes("/v1/advice")) window.advice = document;
        return document;
    };
}"""


def advised(page, action):
    """Does something that asks for advice. Gives its options, and the advice once it is shown."""
    page.evaluate(KEEP_ADVICE)
    with page.expect_response(lambda r: "/v1/advice" in r.url, timeout=120_000) as asked:
        action()
    assert asked.value.ok
    expect(page.locator("#waiting")).to_be_empty()
    expect(page.locator("#results")).to_have_attribute("data-state", "current")
    return dict(parse_qsl(urlsplit(asked.value.url).query)), page.evaluate("window.advice")


def choose(page, path):
    return advised(page, lambda: page.set_input_files("#file", path))


def view_in(link):
    packed = dict(parse_qsl(link.partition("#")[2]))["view"]
    return json.loads(gzip.decompress(base64.urlsafe_b64decode(packed + "==")))


def link_of(page, is_current=bool):
    """The page writes its address a moment after its answer."""
    expect(page).to_have_url(re.compile("view="))
    if not is_current(view_in(address := page.url)):
        expect(page).not_to_have_url(address)
        return link_of(page, is_current)
    return "/#" + address.partition("#")[2]


def question_of(options):
    return {name: value for name, value in options.items() if name != "file_name"}


def downloaded(page, button, folder):
    with page.expect_download(timeout=120_000) as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "table.csv", COUNTS)


def test_the_page_shows_the_servers_advice_and_a_files_text_stays_text(
    visit, tmp_path, run_snippets
):
    extra = {f"{NASTY}, too": ["a", "b", "c"]}
    path = write_table(tmp_path / f"{NASTY}.csv", {NASTY: 40, "ok": 260}, NASTY, extra)
    page = visit(LINEAR, charts=True)
    page.set_input_files("#file", path)
    expect(page.locator("#sentence")).to_contain_text("Choose the label column")
    options, advice = advised(page, lambda: page.select_option("#label", NASTY))
    assert options == {"label": NASTY, "learner": "logistic", "file_name": path.name}

    sentence, threshold = page.locator("#sentence"), advice["recommended"]["threshold"]
    expect(sentence).to_contain_text(f"predict “{NASTY}” where its negated score exceeds")
    expect(sentence).to_contain_text("Plain training at C = 1 would miss")
    expect(page.locator("#errors tbody tr")).to_have_count(3)
    expect(page.locator("#remarks li", has_text="In theory")).to_have_count(
        int(advice["theory_agrees"])
    )
    assert number_after("logistic regression at C =", sentence.inner_text()) == pytest.approx(
        advice["learner"]["C"], rel=1e-5
    )
    assert number_after("exceeds", sentence.inner_text()) == threshold["value"]
    expect(page.locator("#scores svg")).to_contain_text(
        f"Threshold {threshold['printed']}".replace("-", "−")
    )
    expect(page.locator("figure:not(.refused) svg:visible")).to_have_count(
        2 + advice["theory_agrees"]
    )

    _, advice = advised(page, page.get_by_role("checkbox", name=f"{NASTY}, too").check)
    assert advice["dataset"]["d"] == 12
    expect(page.locator("#file-name")).to_have_text(path.name)
    expect(page.locator("main img")).to_have_count(0)
    assert run_snippets(page) == (advice, advice)
    assert list(tmp_path.iterdir()) == [path]


def test_the_recipe_on_the_page_runs_unedited_and_without_a_warning(visit, table, monkeypatch):
    page, X = visit(LINEAR), pd.read_csv(table).drop(columns="y")
    _, advice = choose(page, table)
    expect(page.locator("#remarks code").first).to_have_text(advice["model"]["estimator"])
    monkeypatch.chdir(table.parent)
    with warnings.catch_warnings(action="error"):
        exec(page.inner_text("#recipe"), names := {})
    scores = names["model"].estimator_.decision_function(X.to_numpy())
    flagged = -scores > number_after("negated score exceeds", page.inner_text("#sentence"))
    assert ((names["model"].predict(X) == "ill") == flagged).all()


def test_the_default_model_stands_beside_the_linear_one_and_can_be_downloaded(visit, table):
    page = visit()
    options, advice = choose(page, table)
    assert question_of(options) == {"label": "y"}
    own, linear = advice["recommended"]["threshold"]["errors"], advice["linear"]["errors"]
    sentence = page.inner_text("#sentence")
    assert sentence.startswith(f"Use the default model. It misses {own['minority']:.1%}")
    assert f"A linear model alone misses {linear['minority']:.1%}" in sentence
    assert "exceeds" not in sentence
    expect(page.locator("#errors tbody th")).to_have_text(
        ["The default model", "A linear model alone"]
    )

    path = downloaded(page, "Download the model", table.parent)
    assert path.name == "model.joblib"
    model = joblib.load(path)
    assert model.forecast_["recommended"]["threshold"]["errors"]["balanced"] == pytest.approx(
        own["balanced"]
    )
    assert set(model.predict(pd.read_csv(table))) == set(COUNTS)
    held = json.dumps(view_in(link_of(page)))
    assert not re.search("saved_model|estimator|recipe|Classifier|table.csv", held)


def test_subgroups_get_their_own_errors_and_are_in_the_report(visit, tmp_path):
    page = visit(LINEAR)
    choose(page, write_table(tmp_path / "t.csv", COUNTS, extra={"ward": [NASTY, "south", "south"]}))
    expect(page.locator("#subgroups")).to_be_hidden()
    _, advice = advised(page, lambda: page.select_option("#by", "ward"))
    rows = [
        re.compile(f"^“{re.escape(name)}”{count}{advice['subgroups'][name]['recall']['value']:.1%}")
        for name, count in [(NASTY, 100), ("south", 200)]
    ]
    expect(page.locator("#subgroups tbody tr")).to_have_text(rows)
    assert "report" not in advice
    assert "south" in downloaded(page, "Download the report", tmp_path).read_text("utf-8")

    link = link_of(page, lambda view: "subgroups" in view)
    assert not {"report", "suspect_rows"} & view_in(link).keys()
    shared = visit(link)
    expect(shared.locator("#subgroups tbody tr")).to_have_text(rows)
    expect(shared.locator("#downloads")).to_be_hidden()


def test_a_file_of_scores_gets_their_threshold_on_the_right_side(visit, tmp_path):
    is_well = np.arange(400) >= 50
    risk = 1 / (1 + np.exp(-np.random.default_rng(0).normal(2.0 * is_well + 0.5)))
    frame = pd.DataFrame({"age": 40, "p": risk, "y": np.where(is_well, "well", "ill")})
    frame.to_csv(path := tmp_path / "scores.csv", index=False)
    page = visit("/#source=file&file_learner=scores&objective=flag_rate&budget=20%25", charts=True)
    page.set_input_files("#file", path)
    expect(page.locator("#sentence")).to_contain_text("Choose the column of scores")
    options, _ = advised(page, lambda: page.select_option("#score_columns", "p"))
    assert question_of(options) == {"label": "y", "scores": '"p"', "flag_rate": "0.2"}
    sentence = page.inner_text("#sentence")
    cut = number_after("Predict “well” where the score exceeds", sentence)
    assert 0.12 < (risk <= cut).mean() <= 0.2
    assert number_after("A cut at 0.5 would miss", sentence) / 100 == pytest.approx(
        (risk[~is_well] > 0.5).mean(), abs=0.05
    )
    expect(page.locator("#scores svg")).to_contain_text("Threshold")
    expect(page.locator("#model, #save").locator("visible=true")).to_have_count(0)
    expect(visit(link_of(page)).locator("#sentence")).to_have_text(sentence)


def test_the_printed_band_of_scores_decides_rows_at_the_accuracy_asked_for(visit, tmp_path):
    y = np.repeat(["no", "yes"], [1500, 500])
    scores = np.random.default_rng(0).normal(size=len(y)) + 2 * (y == "yes")
    pd.DataFrame({"score": scores, "y": y}).to_csv(path := tmp_path / "scores.csv", index=False)
    page = visit("/#file_learner=scores&objective=accuracy&accuracy=0.97")
    page.set_input_files("#file", path)
    page.select_option("#score_columns", "score")
    expect(sentence := page.locator("#sentence")).to_contain_text("Pass the other rows")
    low, high, decided = (
        number_after(words, sentence.inner_text()) for words in ("at most", "exceeds", "decide")
    )
    taken = (scores <= low) | (scores > high)
    assert 100 * taken.mean() == pytest.approx(decided, abs=1)
    assert 0.97 <= np.mean((scores > high)[taken] == (y == "yes")[taken]) < 0.985
    shared = visit(link_of(page))
    expect(shared.locator("#sentence")).to_have_text(sentence.inner_text())
    expect(shared.locator("#code")).to_be_hidden()


def test_abstention_says_nothing_of_subgroups_at_a_threshold_that_it_does_not_use(visit, tmp_path):
    page = visit(LINEAR)
    choose(page, write_table(tmp_path / "wards.csv", COUNTS, extra={"ward": ["east", "west"]}))
    advised(page, lambda: page.select_option("#by", "ward"))
    with page.expect_request(lambda request: "/v1/advice" in request.url) as asked:
        page.select_option("#objective", "accuracy")
    assert "by=" not in asked.value.url
    expect(page.locator("#sentence")).to_contain_text("can decide")
    expect(page.locator("#by")).to_be_hidden()


def test_many_classes_can_pass_on_doubtful_rows_too(visit, tmp_path):
    page = visit(f"{LINEAR}&objective=accuracy&accuracy=0.6")
    page.set_input_files("#file", write_table(tmp_path / "five.csv", FIVE))
    expect(page.locator("#sentence")).to_contain_text("best class leads by less than")
    expect(page.locator("#errors tbody tr")).to_have_count(5)
    expect(page.locator("#downloads")).to_be_hidden()
    page.fill("#accuracy", "0.999")
    expect(page.locator("#sentence")).to_contain_text("cannot be shown to reach")
    advised(page, lambda: page.select_option("#file_learner", "default"))
    page.select_option("#objective", "balanced_error")
    expect(page.locator("#downloads")).to_be_visible()


def test_the_only_date_is_the_time_until_another_or_none_is_chosen(visit, tmp_path):
    days = pd.date_range("2024-01-01", periods=300).strftime("%Y-%m-%d")
    page = visit(LINEAR)
    _, advice = choose(page, write_table(tmp_path / "dated.csv", COUNTS, extra={"day": list(days)}))
    assert advice["dataset"]["time"] == "day"
    expect(page.locator("#notes")).to_contain_text("set “Time column” to “None”")
    page.get_by_text("More on reading").click()
    for choice, time in [("None", None), ("x0", "x0")]:
        _, advice = advised(page, partial(page.select_option, "#time", label=choice))
        assert advice["dataset"]["time"] == time


def test_with_the_commoner_class_positive_both_errors_are_called_misses(visit, table):
    page = visit(f"{LINEAR}&objective=recall&recall=0.95&file_positive=majority")
    errors = choose(page, table)[1]["recommended"]["threshold"]["errors"]
    both = rf"misses {errors['majority']:.1%}.* of “well” and {errors['minority']:.1%}.* of “ill”"
    expect(page.locator("#sentence")).to_contain_text(re.compile(both))
    assert "flag" not in page.inner_text("#sentence") + page.inner_text("#errors")


def test_no_choice_for_one_file_acts_on_the_next(visit, table, tmp_path):
    european = tmp_path / "european.csv"
    european.write_text(table.read_text().replace(",", ";").replace(".", ","), encoding="cp1252")
    page = visit(f"{LINEAR}&file_C=0.001&objective=cost&prevalence=0.001")
    choose(page, european)
    page.get_by_text("More on reading").click()
    page.get_by_label("Commas mark decimals").check()
    page.get_by_label("Standardise").select_option("Yes")
    page.get_by_role("checkbox", name="x3").check()
    page.select_option("#file_positive", "majority")
    page.get_by_label("Encoding").fill("cp1252")
    page.keyboard.press("Tab")
    expect(page.locator("#curl")).to_contain_text(re.compile("encoding=cp1252&decimal_comma=true"))

    options, _ = choose(page, table)
    assert options == {"label": "y", "file_name": "table.csv"}


def test_each_tab_keeps_its_own_learner_and_a_typed_C_stays(visit, table):
    page = visit(f"{LINEAR}&learner=hinge&C=7")
    _, advice = choose(page, table)
    assert advice["learner"]["kind"] == "logistic"
    advised(page, lambda: page.fill("#file_C", "0,25"))
    options, advice = advised(page, page.get_by_role("checkbox", name="x3").check)
    assert (options["exclude"], advice["learner"]["C"]) == ('"x3"', 0.25)
    expect(page.locator("#sentence")).to_contain_text("Cut at 0, it would miss")

    page.get_by_role("radio", name="Statistics").check()
    expect(page.locator("#sentence")).to_contain_text("A hinge-loss SVM at C = 7 would")
    page.route("**/v1/advice*", lambda route: route.abort())
    page.get_by_role("radio", name="A file").check()
    expect(page.locator("#sentence")).to_contain_text("logistic regression at C = 0.25")


def test_ids_are_ticked_by_the_server_gain_nothing_and_few_groups_are_answered(visit, tmp_path):
    extra = {"row_id": [f"{i}-AB" for i in range(300)], "ward": list("nsew")}
    page = visit(LINEAR)
    _, without = choose(page, write_table(tmp_path / "table.csv", FIVE, extra=extra))
    page.get_by_label("Find a column").fill("ROW")
    expect(page.locator("#columns input")).to_have_count(1)
    expect(page.locator("#columns input")).to_be_checked()
    expect(page.locator("#notes")).to_contain_text("To use it as a feature, untick it.")
    options, advice = advised(page, page.locator("#columns input").uncheck)
    assert advice["errors"]["balanced"] == pytest.approx(without["errors"]["balanced"], abs=0.01)
    assert options["keep"] == '"row_id"'

    page.get_by_text("More on reading").click()
    _, advice = advised(page, lambda: page.select_option("#groups", "ward"))
    assert advice["dataset"]["groups"] == {"column": "ward", "count": 4}


def test_a_class_in_doubt_is_asked_for_and_the_bound_is_its_own(visit, tmp_path):
    page = visit("/#objective=recall&confidence=80%25")
    page.set_input_files("#file", write_table(tmp_path / "even.csv", {"ill": 150, "well": 140}))
    positive = page.locator("#file_positive")
    expect(positive).to_have_accessible_description(re.compile("(?=.*ill)(?=.*well)"))
    options, advice = advised(page, lambda: positive.select_option("majority"))
    assert (options["recall"], options["confidence"]) == ("0.9", "0.8")
    recall = 1 - advice["recommended"]["threshold"]["errors"]["majority"]
    assert recall >= 0.9
    expect(page.locator("#sentence")).to_contain_text(f"of “well” (recall {recall:.1%})")
    expect(positive.locator(":checked")).to_have_text("ill (commoner)")


def test_a_link_shows_the_same_advice_and_a_cut_one_is_explained(visit, tmp_path):
    extra = {"pay": [20_000, 90_000, 55_000], "town": ["north", "south"]}
    path = write_table(tmp_path / "secret.csv", COUNTS, extra=extra)
    page = visit(LINEAR)
    _, advice = choose(page, path)
    link = link_of(page)
    assert len(link) < 8000
    assert "LogisticRegression" not in json.dumps(view_in(link))
    assert "on standardised columns" in page.inner_text("#sentence")

    shared = visit(link, charts=True)
    expect(shared.locator("#sentence")).to_have_text(page.inner_text("#sentence"))
    expect(shared.locator("#notes")).to_contain_text(advice["preparation"]["description"])
    expect(shared.locator("#scores svg")).to_contain_text("Threshold")
    expect(shared.locator("#objective")).to_be_disabled()
    expect(shared.locator("pre:visible")).to_have_count(0)

    for length in (len(link) - 2, 2000, link.index("view=") + 5):
        shared.goto("about:blank")
        shared.goto(page.url.partition("/#")[0] + link[:length])
        expect(shared.locator("#sentence")).to_contain_text("This link was cut short")


def test_the_file_dropped_on_its_link_is_asked_the_same_and_another_is_not(visit, tmp_path):
    path = write_table(tmp_path / "table.csv", COUNTS, "state", {"row_id": range(300)})
    page = visit(f"{LINEAR}&objective=recall&file_positive=majority")
    page.set_input_files("#file", path)
    advised(page, lambda: page.select_option("#label", "state"))
    advised(page, page.get_by_role("checkbox", name="row_id").uncheck)
    asked = advised(page, page.get_by_role("checkbox", name="x3").check)
    chosen = [asked[0][name] for name in ("exclude", "keep", "positive")]
    assert chosen == ['"x3"', '"row_id"', "majority"]
    link = link_of(page, lambda view: len(view["choices"]["ticks"]) == 2)

    def after_dropping(file):
        shared = visit(link)
        expect(shared.locator("#file-name")).to_have_text("A view shared by link")
        assert "untick" not in shared.inner_text("#notes")
        return choose(shared, file)

    assert after_dropping(path) == asked
    options, _ = after_dropping(write_table(tmp_path / "other.csv", COUNTS))
    assert question_of(options) == {"label": "y"}


def test_a_link_asks_for_the_key_that_its_charts_need(start_server, visit, table):
    page = visit(LINEAR)
    choose(page, table)
    shared = visit(link_of(page), server=start_server(api_keys="s3cret").url, charts=True)
    expect(shared.locator("#sentence")).to_have_text(page.inner_text("#sentence"))
    shared.get_by_label("API key").fill("s3cret")
    shared.keyboard.press("Enter")
    expect(shared.locator("#scores svg")).to_contain_text("Threshold")
    expect(shared.locator("#key-form, .refused").locator("visible=true")).to_have_count(0)


def test_a_link_that_holds_a_profile_opens(visit, server_url):
    y = np.repeat(["a", "b"], [30, 200])
    X = np.random.default_rng(0).normal(size=(230, 20)) + 0.6 * (y == "a")[:, None]
    profile = tauwise.summarize(X, y)
    view = {"source": "file", "learner": "logistic", "C": 0.1, "profile": json.dumps(profile)}
    page = visit(f"/#{urlencode(view)}")
    with tauwise.Client(server_url) as client:
        errors = client.recommend(profile, {"kind": "logistic", "C": 0.1})["errors"]
    expect(page.locator("#sentence")).to_contain_text(f"would miss {errors['minority']:.1%}")
    expect(page.locator("#linked")).to_contain_text("30 minority rows of 230")


def test_a_dropped_file_of_five_labels_shows_each_class_with_its_rows(visit, tmp_path):
    page = visit(charts=True)
    text = write_table(tmp_path / "five.csv", FIVE).read_text()
    drop = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'a')); return d }"
    transfer = {"dataTransfer": page.evaluate_handle(drop, text)}
    _, advice = advised(page, lambda: page.dispatch_event("main", "drop", transfer))
    own, linear = (advice[way]["errors"]["balanced"] for way in ("recommended", "linear"))
    expect(page.locator("#sentence")).to_contain_text(
        re.compile(f"Use the default model.* {own:.1%}.*linear model alone would have {linear:.1%}")
    )
    rows = [re.compile(f"^“{label}”{count}") for label, count in FIVE.items()]
    expect(page.locator("#errors tbody tr")).to_have_text(rows)
    page.locator("#scores .mark-symbol.role-mark path").first.hover(force=True)
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile("ant.*19"))

    link = link_of(page)
    assert len(link) < 8000
    expect(visit(link).locator("#errors tbody tr")).to_have_text(rows)

    advised(page, lambda: page.select_option("#file_learner", "logistic"))
    _, advice = advised(page, page.get_by_role("checkbox", name="x3").check)
    own, plain = (way["errors"]["balanced"] for way in (advice, advice["plain"]))
    assert plain > own
    sentence = page.inner_text("#sentence")
    assert re.match(
        f"Train logistic regression .* {own:.1%}.*Plain training .* {plain:.1%}", sentence
    )
    assert "Add" not in sentence
    expect(page.locator("#scores figcaption")).to_contain_text(f"Balanced error: {own:.1%}")
    expect(page.locator("#scores")).not_to_have_class(re.compile("refused"))


def test_a_file_corrected_on_disk_is_asked_for_again_and_keeps_its_choices(visit, table):
    page = visit(LINEAR)
    choose(page, table)
    write_table(table, {"ill": 50, "well": 260})
    os.utime(table, (0, table.stat().st_mtime + 5))
    page.get_by_role("checkbox", name="x3").check()
    expect(page.locator("#file")).to_have_accessible_description(re.compile("Choose it again"))
    choose(page, table)
    expect(page.locator("#file-facts")).to_have_text("50 minority rows of 310, 11 features")


def test_what_is_no_table_is_refused_in_the_pages_own_words(visit, tmp_path):
    page = visit()
    files = [
        ("photo.png", page.screenshot(), "photo.png is not a table"),
        ("photo", page.screenshot(), "give its “Encoding”"),
        ("line.csv", b"x,y1,02,13,0", "no line breaks"),
    ]
    for name, content, words in files:
        (tmp_path / name).write_bytes(content)
        page.set_input_files("#file", tmp_path / name)
        expect(page.locator("#file")).to_have_accessible_description(re.compile(words))
        assert not re.search("curl|--|`", page.inner_text("#sentence"))


def test_a_refused_model_is_answered_with_choices_that_the_tab_has(visit, table):
    page = visit("/#file_learner=max_margin")
    page.set_input_files("#file", table)
    remedy = re.compile("Choose “SVM, hinge” or “Logistic regression”\\.")
    expect(page.locator("#file_learner")).to_have_accessible_description(remedy)


def test_a_label_that_is_not_offered_can_be_named(visit, tmp_path):
    page = visit()
    page.once("dialog", lambda dialog: dialog.accept("kind"))
    page.set_input_files("#file", write_table(tmp_path / "table.csv", COUNTS, "kind"))
    advised(page, lambda: page.select_option("#label", label="Another name…"))
    expect(page.locator("#file-facts")).to_have_text("40 minority rows of 300, 12 features")


def test_every_kind_of_file_is_answered(visit, table):
    frame = pd.read_csv(table)
    X, y = frame.drop(columns="y"), (frame["y"] == "ill").astype(int)
    frame.to_excel(table.with_suffix(".xlsx"), index=False)
    frame.to_parquet(table.with_suffix(".parquet"))
    table.with_suffix(".gz").write_bytes(gzip.compress(table.read_bytes()))
    np.savez(table.with_suffix(".npz"), X=X, y=y)
    attributes = "".join(f"@attribute {name} numeric\n" for name in X)
    data = frame.to_csv(header=False, index=False)
    table.with_suffix(".arff").write_text(
        f"@relation table\n{attributes}@attribute y {{ill,well}}\n@data\n{data}"
    )
    cells = (" ".join(f"{j}:{x}" for j, x in enumerate(row, 1)) for row in X.to_numpy())
    table.with_suffix(".svm").write_text("".join(map("{} {}\n".format, y, cells)))

    page = visit()
    for suffix in (".xlsx", ".parquet", ".gz", ".npz", ".arff", ".svm"):
        choose(page, table.with_suffix(suffix))
        expect(page.locator("#file-facts")).to_have_text("40 minority rows of 300, 12 features")
