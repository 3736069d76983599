"""`tauwise advise --plot` draws the advice that it prints."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from typer.testing import CliRunner

from tauwise_service.cli.main import app


@pytest.fixture
def advise(tmp_path):
    def run(labels, *options):
        y = np.repeat(labels, [30, 200, 70][: len(labels)])
        X = np.random.default_rng(0).normal(size=(len(y), 20)) + 0.6 * (y == labels[0])[:, None]
        np.savez(tmp_path / "data.npz", X=X, y=y)
        command = ["advise", tmp_path / "data.npz", "--label", "y", *options]
        return CliRunner().invoke(app, list(map(str, command)))

    return run


def test_the_figure_marks_the_printed_threshold_with_or_without_a_service(
    advise, tmp_path, server_url
):
    here, there = tmp_path / "here.svg", tmp_path / "there.SVG"
    advice = json.loads(advise(["a", "b"], "--json", "--plot", here).stdout)
    advise(["a", "b"], "--plot", there, "--url", server_url)
    threshold = advice["recommended"]["threshold"]["printed"].replace("-", "−")
    assert f"Threshold {threshold}" in ElementTree.parse(here).getroot().itertext()
    assert "Scores of held-out rows, smoothed" in ElementTree.parse(here).getroot().itertext()
    assert here.read_bytes() == there.read_bytes()


@pytest.mark.parametrize(
    ("labels", "options"), [(["a", "b", "c"], []), (["a", "b"], ["--learner", "hinge", "--mcc"])]
)
def test_other_advice_gives_a_figure_too(advise, tmp_path, labels, options):
    assert advise(labels, *options, "--plot", tmp_path / "figure.png").exit_code == 0
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "cause"), [("data.npz", ".png"), ("no/such.svg", "folder")])
def test_a_bad_name_is_refused_before_any_work(advise, tmp_path, name, cause):
    result = advise(["a", "b"], "--plot", tmp_path / name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
