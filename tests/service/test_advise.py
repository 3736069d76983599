"""The two file commands, as a person and as a script use them."""

import json
import re

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression
from typer.testing import CliRunner

import tauwise
from tauwise_service.cli.main import app


def draw(labels, seed=0, d=40):
    classes, of_row = np.unique(labels, return_inverse=True)
    noise = np.random.default_rng(seed).standard_normal((len(labels), d))
    return noise + 2.2 * np.eye(len(classes), d)[of_row], np.array(labels)


def saved(path, X, y):
    header = ",".join(["", *(f"x{i}" for i in range(X.shape[1])), "y"])
    rows = (",".join(map(str, [row, *X[row], y[row]])) for row in range(len(y)))
    path.write_text("\n".join([header, *rows]))
    return path


def run(command, file, *options):
    return CliRunner().invoke(app, [command, str(file), "--label", "y", *options])


X, Y = draw(["fraud"] * 30 + ["normal"] * 370)


@pytest.fixture
def binary(tmp_path):
    return saved(tmp_path / "binary.csv", X, Y)


@pytest.fixture
def three(tmp_path):
    return saved(tmp_path / "three.csv", *draw(["a"] * 200 + ["b"] * 15 + ["c"] * 50))


def test_summarize_prints_the_profile_and_keeps_its_notes_apart(binary):
    result = run("summarize", binary)
    assert json.loads(result.stdout)["separation"] == pytest.approx(
        tauwise.summarize(X, Y)["separation"]
    )
    assert "row number or an id" in result.stderr
    assert "--keep" in result.stderr


def test_following_the_report_to_the_letter_gives_the_errors_that_it_forecasts(binary):
    text = " ".join(run("advise", binary).stdout.split())
    assert "The minority is 'fraud', with 30 rows" in text
    assert "The score is -decision_function(X)" in text
    call = re.search(r"Train (LogisticRegression\(.*?\))\.", text)[1]
    threshold = float(re.search(r"exceeds the threshold (\S+)", text)[1].rstrip("."))
    model = eval(call, {"LogisticRegression": LogisticRegression}).fit(X, Y)

    X_test, y_test = draw(["fraud", "normal"] * 2000, seed=1)
    error = ((-model.decision_function(X_test) > threshold) != (y_test == "fraud")).mean()
    forecast = json.loads(run("advise", binary, "--json").stdout)["recommended"]["threshold"]
    assert error == pytest.approx(forecast["errors"]["balanced"], abs=0.04)
    assert error < (model.predict(X_test) != y_test).mean()


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_on_unscaled_columns_the_printed_estimator_converges(tmp_path, binary, load):
    X, y = load(return_X_y=True)
    file = saved(tmp_path / "raw.csv", X, y)
    text = " ".join(run("advise", file).stdout.split())
    call = re.search(r"Train (LogisticRegression\(.*?\))\.", text)[1]
    assert eval(call, {"LogisticRegression": LogisticRegression}).fit(X, y).n_iter_ < 100
    assert "--standardize" in text
    for fine in (run("advise", file, "--standardize"), run("advise", binary)):
        assert "--standardize" not in fine.stdout


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--json",
        "--json --learner hinge --C 0.1 --class-weight balanced --recall 0.9",
        "--json --learner square --C inf --cost-ratio 5 --prevalence 0.01",
        "--learner squared_hinge --false-positive-rate 0.05 --standardize",
        "--f1 -C 2",
        "--C 1 --recall 1",
    ],
)
def test_a_service_gives_the_same_advice_as_the_solver_in_process(binary, server_url, options):
    local = run("advise", binary, *options.split())
    assert local.exit_code == 0, local.output
    assert run("advise", binary, *options.split(), "--url", server_url).stdout == local.stdout


def test_three_labels_get_shifts_in_process_and_from_a_service(three, server_url):
    report = run("advise", three).stdout
    assert "The rarest is 'b'" in report
    assert run("advise", three, "--url", server_url).stdout == report
    advice = json.loads(run("advise", three, "--json").stdout)
    assert np.argmax(advice["recommended"]["shifts"]) == 1
    assert "3 labels" in run("advise", three, "--recall", "0.9").stderr


def test_random_labels_are_reported_as_no_signal(tmp_path):
    shuffled = np.random.default_rng(0).permutation(Y)
    assert "no_signal" in run("advise", saved(tmp_path / "noise.csv", X, shuffled)).stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--exclude x99", "No column is named 'x99'"),
        ("--C 0", "must be from"),
        ("--C nan", "must be from"),
        ("--recall 90", "must be from 0 to 1"),
        ("--recall 0.9 --f1", "Give one of"),
        ("--learner max_margin --C 1", "no penalty"),
        ("--class-weight balanced", "needs --C"),
        ("--url nowhere", "must look like"),
    ],
)
def test_a_mistake_gets_a_message_and_a_failing_status(binary, options, words):
    result = run("advise", binary, *options.split())
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert words in result.stderr


def test_a_service_that_needs_a_key_says_where_to_put_it(binary, start_server, monkeypatch):
    url = start_server(api_keys="sesame").url
    assert "TAUWISE_CLIENT_KEY" in run("advise", binary, "--url", url).stderr
    monkeypatch.setenv("TAUWISE_CLIENT_KEY", "sesame")
    assert run("advise", binary, "--url", url).exit_code == 0
