"""The two file commands, as a person and as a script use them."""

import json
import re

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tauwise
from tauwise.sklearn import linear_estimator
from tests.support.tables import advice_on, command, said

STEPS = (ColumnTransformer, LogisticRegression, make_pipeline, StandardScaler)
NAMES = {kind.__name__: kind for kind in STEPS}

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error::UserWarning")


def draw(labels, seed=0, d=40):
    classes, of_row = np.unique(labels, return_inverse=True)
    noise = np.random.default_rng(seed).standard_normal((len(labels), d))
    return noise + 2.2 * np.eye(len(classes), d)[of_row], np.array(labels)


def saved(path, X, y, **columns):
    pd.DataFrame(X).add_prefix("x").assign(**columns, y=y).to_csv(path)
    return path


def as_told(text, X, y):
    """Whether each row is flagged, by the report's two steps."""
    model = eval(re.search(r"Train (\w+\(.*?\))\. 2\.", text)[1], dict(NAMES)).fit(X, y)
    threshold = float(re.search(r"exceeds the threshold (-?[\d.]*\d)", text)[1])
    sign = -1 if "The score is -decision_function(X)" in text else 1
    return lambda rows: sign * model.decision_function(rows) > threshold


def balanced_error(flagged, positive):
    return ((~flagged[positive]).mean() + flagged[~positive].mean()) / 2


X, Y = draw(["fraud"] * 30 + ["normal"] * 370)
X_NEW, Y_NEW = draw(["fraud", "normal"] * 2000, seed=1)


@pytest.fixture
def binary(tmp_path):
    return saved(tmp_path / "binary.csv", X, Y)


@pytest.fixture
def three(tmp_path):
    return saved(tmp_path / "three.csv", *draw(["a"] * 200 + ["b"] * 15 + ["c"] * 50))


def test_summarize_prints_the_profile_and_keeps_its_notes_apart(binary):
    result = command("summarize", binary)
    assert json.loads(result.stdout)["separation"] == pytest.approx(
        tauwise.summarize(X, Y)["separation"]
    )
    assert "row number or an id" in result.stderr
    assert "--keep" in result.stderr


def test_following_the_report_to_the_letter_gives_the_errors_that_it_forecasts(binary):
    text, advice = said("advise", binary, "--linear"), advice_on(binary, "--linear")
    assert "The minority is 'fraud', with 30 rows" in text
    error = balanced_error(as_told(text, X, Y)(X_NEW), Y_NEW == "fraud")
    low, high = advice["recommended"]["threshold"]["errors"]["interval"]["balanced"]
    assert low < error < high

    plain = balanced_error(
        LogisticRegression().fit(X, Y).predict(X_NEW) == "fraud", Y_NEW == "fraud"
    )
    low, high = advice["plain"]["errors"]["interval"]["balanced"]
    assert error < plain
    assert low < plain < high


def test_training_with_tau_is_given_whole_and_as_a_change_from_the_threshold(binary):
    text, advice = said("advise", binary, "--C", "1"), advice_on(binary, "--C", "1")
    training, change = advice["recommended"]["training"], advice["training_change"]
    weight = training["class_weight"]["minority"]
    assert f"τ = {training['tau']:g}, class weights of {weight:g} for 'fraud'" in text
    assert change["balanced"] < 0
    assert f"{100 * change['balanced']:.1f} points For the least" in text


def test_the_json_is_for_the_columns_as_they_are_and_rises_toward_the_minority(binary):
    advice = advice_on(binary, "--C", "0.5")
    threshold = advice["recommended"]["threshold"]
    assert (advice["preparation"]["as_they_are"], advice["model"]["negated"]) == (True, True)
    assert (threshold["above"], threshold["value"]) == ("minority", float(threshold["printed"]))
    scores = (
        -linear_estimator("logistic", advice["learner"]["C"]).fit(X, Y).decision_function(X_NEW)
    )
    error = balanced_error(scores > threshold["value"], Y_NEW == "fraud")
    assert error == pytest.approx(threshold["errors"]["balanced"], abs=0.05)

    again = tauwise.InProcess().recommend(**advice["question"])["recommended"]["threshold"]
    assert again["value"] == pytest.approx(threshold["value"], abs=scores.std() / 100)


@pytest.mark.parametrize("C", ["1e-7", "1e-4", "0.1", "1000"])
def test_the_threshold_as_printed_holds_along_the_range_of_c(binary, C):
    text = said("advise", binary, "--C", C, "--false-positive-rate", "0.05", "--confidence", "0.5")
    flagged = as_told(text, X, Y)(X_NEW[Y_NEW == "normal"])
    assert flagged.mean() == pytest.approx(0.05, abs=0.025)


def test_flags_that_mark_nearly_every_failure_get_a_threshold_that_uses_them(tmp_path):
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [60, 1940])
    flags = np.zeros((2000, 3))
    flags[np.arange(2, 60), rng.integers(3, size=58)] = 1
    X = np.c_[rng.normal(size=(2000, 3)) + 0.7 * y[:, None], flags]
    text = said("advise", saved(tmp_path / "flags.csv", X, y), "--linear")
    assert balanced_error(as_told(text, X, y)(X), y == 1) < 0.05
    assert "give the label away" in text
    assert "(0.0 to 0.0)" not in text


@pytest.mark.parametrize("options", [["--linear"], ["--C", "1"]])
def test_an_area_in_the_millions_beside_ratios_gets_a_fit_that_converges(tmp_path, options):
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [40, 860])
    ratios = (rng.normal(size=(900, 10)) + 0.8 * y[:, None]) * np.geomspace(0.1, 300, 10) + 5
    X = np.c_[ratios, np.exp(rng.normal(13, 1.2, 900)).round()]
    text = said("advise", saved(tmp_path / "area.csv", X, y), *options)
    flagged = as_told(text, X, y)(X)
    assert max((~flagged[y == 1]).mean(), flagged[y == 0].mean()) < 0.25
    assert text.startswith("Numbers are standardised")


def test_uneven_columns_are_standardised_in_the_line_that_is_printed(tmp_path):
    X, y = load_breast_cancer(return_X_y=True)
    X = np.c_[X, X, X[:, 0] > 14]
    file = saved(tmp_path / "raw.csv", X, y)
    text = said("advise", file, "--C", "1")
    assert "ColumnTransformer" in text
    assert balanced_error(as_told(text, X, y)(X), y == 0) < 0.03
    assert advice_on(file, "--no-standardize")["preparation"]["as_they_are"]


def test_by_default_the_model_finds_a_band_and_the_report_shows_what_a_line_would_cost(tmp_path):
    X = np.random.default_rng(0).normal(size=(600, 4))
    file = saved(tmp_path / "band.csv", X, (abs(X[:, 0]) < 0.2).astype(int))
    advice = advice_on(file)
    assert advice["recommended"]["threshold"]["errors"]["balanced"] < 0.1
    assert advice["linear"]["errors"]["balanced"] > 0.25
    assert "With --linear" in said("advise", file)
    assert "members" not in advice_on(file, "--linear")


def test_a_column_of_scores_gets_the_threshold_for_those_scores(tmp_path):
    scores = 1 / (1 + np.exp(X[:, 1] - X[:, 0]))
    file = saved(tmp_path / "scores.csv", X[:, :2], Y == "fraud", score=scores)
    advice = advice_on(file, "--scores", "score", "--recall", "0.9")
    direct = tauwise.InProcess().recommend(
        tauwise.summarize_scores(scores, Y == "fraud"), objective=advice["question"]["objective"]
    )
    own, expected = (each["recommended"]["threshold"] for each in (advice, direct))
    assert own["value"] == pytest.approx(expected["value"], abs=0.002)
    assert own["errors"]["majority"] == pytest.approx(expected["errors"]["majority"])
    assert advice["dataset"]["d"] == 1
    assert "Predict True where the score exceeds" in said("advise", file, "--scores", "score")
    assert "give it as --scores" in said("advise", file, "--exclude", "x0,x1")


def test_scores_are_read_as_they_are_beside_a_column_of_names(tmp_path):
    X, y = draw(["fraud"] * 200 + ["normal"] * 800, d=1)
    names = [f"Ms given{k % 250} family{k // 4}" for k in range(1000)]
    plain, named = (
        said("advise", saved(tmp_path / "s.csv", X + 5, y, **more), "--scores", "x0")
        for more in ({}, {"name": names})
    )
    assert named == plain


@pytest.mark.parametrize("option", ["--scores", "--by", "--groups", "--time"])
def test_the_label_cannot_serve_another_option(tmp_path, option):
    file = saved(tmp_path / "s.csv", X[:, :2], Y)
    assert f"{option} cannot be the --label" in command("advise", file, option, "y").stderr


def test_rows_with_no_subgroup_are_named_as_missing(tmp_path):
    file = saved(tmp_path / "s.csv", X[:, :2], Y, ward=np.resize(["a", "b", ""], len(Y)))
    assert [*advice_on(file, "--linear", "--by", "ward")["subgroups"]] == ["a", "b", "(missing)"]


def test_an_option_for_two_classes_is_named_where_there_are_more(tmp_path):
    file = saved(tmp_path / "s.csv", *draw(["a", "b", "c"] * 20, d=3))
    assert "--prevalence" in command("advise", file, "--prevalence", "0.1").stderr


def test_subgroups_doubtful_labels_and_the_page_come_with_the_advice(tmp_path):
    X, y = draw(["fraud"] * 100 + ["normal"] * 500, d=4)
    X[:100, 0] += 3
    X[:30, 0], X[599, 0] = X[100:130, 0], 9
    ward = np.where((np.arange(600) < 30) | (np.arange(600) % 300 > 250), "<b>North", "South")
    ward[40] = " south"
    file, page = saved(tmp_path / "wards.csv", X, y, ward=ward), tmp_path / "report.html"
    options = "--by", "Ward", "--exclude", "ward", "--report", str(page)
    advice = advice_on(file, *options)
    north, south = (advice["subgroups"][name]["recall"] for name in ("<b>North", "South"))
    assert north["high"] < south["low"]
    assert len(advice["subgroups"]) == 2
    assert "Line 601" in [row["place"] for row in advice["suspect_rows"]]
    assert "subgroup_breaks_bound" in said("advise", file, *options, "--recall", "0.8")
    assert "&lt;b&gt;North" in page.read_text()
    assert "No column is named 'wing'" in command("advise", file, "--by", "wing").stderr


def test_a_files_only_date_makes_the_errors_those_of_later_rows(tmp_path):
    rng = np.random.default_rng(0)
    y = np.repeat(rng.random(30) < 0.3, 40).astype(int)
    X = np.repeat(rng.normal(size=(30, 12)), 40, axis=0) + 0.3 * rng.normal(size=(1200, 12))
    file = saved(tmp_path / "t.csv", X, y, at=pd.date_range("2024-03-01", periods=1200, freq="min"))
    later, shuffled = (
        advice_on(file, "--linear", *options)["recommended"]["threshold"]["errors"]["balanced"]
        for options in ([], ["--exclude", "at"])
    )
    assert shuffled < 0.3 < 0.35 < later  # the columns tell the stretch, and nothing of the label
    assert "The errors are for later rows, by 'at'" in said("advise", file, "--linear")


def test_a_linear_model_of_a_file_does_not_extrapolate_a_year(tmp_path):
    rng, year = np.random.default_rng(0), np.repeat(np.arange(2000, 2020), 40)
    y = rng.random(800) < np.linspace(0.4, 0.1, 800)
    X = rng.normal(size=(800, 2)) + y[:, None]
    file = saved(tmp_path / "years.csv", X, y, year=year, row_time=np.arange(800))
    text = said("advise", file, "--linear", "--time", "row_time", "--save", str(tmp_path / "m"))
    assert "does not use column 'year'" in text
    model = joblib.load(tmp_path / "m")
    assert model.coef_[0, model.feature_names_in_.tolist().index("year")] == 0


def test_scores_get_wider_intervals_from_their_time_and_from_a_patient_column(tmp_path):
    rng, visit = np.random.default_rng(0), np.arange(600) // 30
    y = rng.random(600) < 0.3
    score = 1.5 * y * rng.normal(1, 1, 20)[visit] + 0.5 * rng.normal(size=600)
    dates = pd.date_range("2024", periods=600)
    file = saved(tmp_path / "s.csv", score[:, None], y, patient_id=visit, date=dates)

    def width(*options):
        errors = advice_on(file, "--scores", "x0", *options)["recommended"]["threshold"]["errors"]
        return np.ptp(errors["interval"]["balanced"])

    alone = width("--exclude", "patient_id")
    assert 1.3 * alone < min(width(), width("--exclude", "patient_id", "--time", "date"))


def test_a_column_of_scores_for_each_class_gets_shifts(tmp_path):
    logits, y = draw(["a"] * 200 + ["b"] * 15 + ["c"] * 50, d=3)
    three = saved(tmp_path / "three.csv", logits - [0, 3, 1], y)
    advice = advice_on(three, "--scores", "x0,x1,x2")
    assert advice["recommended"]["errors"]["balanced"] < 0.2
    rotated = saved(tmp_path / "rotated.csv", np.roll(logits - [0, 3, 1], 1, axis=1), y)
    assert advice_on(rotated, "--scores", "x1,x2,x0")["recommended"] == advice["recommended"]
    assert "to the logits" in said("advise", three, "--scores", "x0,x1,x2")


def test_with_several_rows_for_each_patient_the_errors_are_for_new_patients(tmp_path):
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(60), 8)
    y = (patient < 10).astype(int)
    X = (rng.normal(size=(60, 100))[patient] + rng.normal(size=(480, 100))) / 2**0.5 + 0.2 * y[
        :, None
    ]
    file = saved(tmp_path / "visits.csv", X, y, patient_id=[f"P{p}" for p in patient])
    text, advice = said("advise", file, "--C", "1"), advice_on(file, "--C", "1")
    assert "60 groups by 'patient_id'" in text
    flags, new = as_told(text, X, y), rng.normal(size=(3000, 100))
    low, high = advice["recommended"]["threshold"]["errors"]["interval"]["balanced"]
    assert 0.15 < low < ((~flags(new + 0.2)).mean() + flags(new).mean()) / 2 < high


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--precision 0.5", "a precision of at least 0.5 on 'fraud', with 90% confidence"),
        ("--mcc", "the best Matthews correlation"),
        ("--fbeta 2", "the best F2 score on 'fraud'"),
        ("--recall 0.9 --positive normal --confidence 0.8", "0.9 on 'normal', with 80% confidence"),
        ("--cost-ratio 5 --prevalence 0.01", "when 0.01 of the rows are 'fraud'"),
    ],
)
def test_the_report_names_the_aim_and_shows_its_value(binary, options, words):
    text, advice = (
        run(binary, "--linear", *options.split())
        for run in (lambda *a: said("advise", *a), advice_on)
    )
    assert words in text
    value = advice["recommended"]["threshold"]["errors"]["objective"]
    assert f"balanced {advice['objective']['measure']}" in text
    assert f") {value:.3g} With τ" in text


@pytest.mark.parametrize(("labels", "typed"), [((True, False), "False"), ((1, 0), "0")])
def test_the_positive_class_is_typed_as_the_file_has_it(tmp_path, labels, typed):
    file = saved(tmp_path / "typed.csv", X, np.where(Y == "fraud", *labels))
    assert advice_on(file, "--f1", "--positive", typed)["objective"]["positive"] == "majority"


def test_where_either_class_may_be_meant_the_command_asks_which(tmp_path):
    file = saved(tmp_path / "even.csv", *draw(["complaint", "other"] * 50))
    assert "--positive 'complaint' or" in command("advise", file, "--recall", "0.9").stderr
    advice = advice_on(file, "--recall", "0.9", "--positive", "complaint")
    assert advice["dataset"]["labels"][advice["objective"]["positive"]] == "complaint"


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--json --learner hinge --C 0.1 --class-weight balanced --recall 0.9",
        "--json --learner square --C inf --cost-ratio 5 --prevalence 0.01",
        "--learner squared_hinge --false-positive-rate 0.05 --standardize",
        "--f1 -C 2",
        "--C 1 --recall 1",
    ],
)
def test_a_service_gives_the_same_advice_as_the_solver_in_process(binary, server_url, options):
    local = command("advise", binary, *options.split())
    assert local.exit_code == 0, local.output
    assert command("advise", binary, *options.split(), "--url", server_url).stdout == local.stdout


def test_without_url_nothing_is_sent_anywhere(binary, monkeypatch):
    monkeypatch.setenv("TAUWISE_URL", "nowhere")
    assert command("advise", binary).exit_code == 0


def test_three_labels_get_shifts_in_process_and_from_a_service(three, server_url):
    report = command("advise", three).stdout
    assert "The rarest is 'b'" in report
    assert command("advise", three, "--url", server_url).stdout == report
    advice = advice_on(three, "--C", "1")
    assert np.argmax(advice["recommended"]["shifts"]) == 1
    assert advice["dataset"]["counts"] == [200, 15, 50]
    assert "3 labels" in command("advise", three, "--recall", "0.9").stderr


def test_three_labels_are_promised_a_gain_over_plain_training_and_none_from_zero_shifts(tmp_path):
    X, y = draw(["a"] * 400 + ["b"] * 15 + ["c"] * 50, d=10)
    X[:, :3] += np.random.default_rng(2).standard_normal((len(y), 3))
    file = saved(tmp_path / "three.csv", X, y)
    X_new, y_new = draw(["a", "b", "c"] * 3000, seed=1, d=10)
    X_new[:, :3] += np.random.default_rng(3).standard_normal((len(y_new), 3))
    low, high = advice_on(file, "--linear")["plain"]["errors"]["interval"]["balanced"]
    assert low < 1 - LogisticRegression().fit(X, y).score(X_new, y_new) < high
    assert "Error with plain training" in said("advise", file, "--linear")
    balanced = said("advise", file, "--C", "1", "--class-weight", "balanced")
    assert "Predict as usual, with no shifts" in balanced
    assert "Shift" not in balanced


def test_copies_of_a_row_are_counted_as_rows(tmp_path):
    file = saved(tmp_path / "copies.csv", np.r_[X, X[:50]], np.r_[Y, Y[:50]])
    assert said("advise", file).startswith(
        "450 rows, 40 features. The minority is 'fraud', with 60"
    )


def test_random_labels_are_reported_as_no_signal(tmp_path):
    shuffled = np.random.default_rng(0).permutation(Y)
    assert "no_signal" in said("advise", saved(tmp_path / "noise.csv", X, shuffled))


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--exclude x1 --exclude x2,x99", 1, "No column is named 'x99'"),
        ("--C 0", 2, "--C should be at least"),
        ("--C nan", 2, "--C should be a finite number"),
        ("--recall 90", 2, "--recall should be at most 1"),
        ("--recall 0.9 --f1", 2, "Give one of --recall, --f1"),
        ("--learner max_margin --C 1", 2, "no penalty"),
        ("--class-weight balanced", 2, "needs --C"),
        ("--f1 --positive frud", 1, 'no class "frud"'),
        ("--save nowhere/model.joblib", 2, "no folder"),
        ("--save same --report same", 2, "Two outputs"),
        ("--url nowhere", 1, "must look like"),
    ],
)
def test_a_mistake_gets_a_message_and_a_failing_status(binary, options, status, words):
    result = command("advise", binary, *options.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr


def test_the_data_are_never_written_over(binary):
    before = binary.read_bytes()
    assert command("advise", binary, "--save", str(binary)).exit_code == 2
    assert binary.read_bytes() == before


@pytest.mark.slow
def test_a_service_that_needs_a_key_says_where_to_put_it(binary, start_server, monkeypatch):
    url = start_server(api_keys="sesame").url
    assert "TAUWISE_CLIENT_KEY" in command("advise", binary, "--url", url).stderr
    monkeypatch.setenv("TAUWISE_CLIENT_KEY", "sesame")
    assert command("advise", binary, "--url", url).exit_code == 0
