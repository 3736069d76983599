import numpy as np
import pytest

import tauwise
from tauwise.charts.classes import error_against_size
from tauwise.charts.drawing import SVG, draw
from tests.support.classes import ask


def answer_for(counts):
    y = np.repeat(np.arange(len(counts)), counts)
    scores = np.random.default_rng(0).normal(size=(len(y), len(counts))) + np.log(counts)
    scores[np.arange(len(y)), y] += 4
    return ask(dataset=tauwise.summarize_scores(scores, [f"<tag {k:04}>" for k in y]))


@pytest.mark.parametrize("counts", [[40, 20, 5], [9] * 12, np.geomspace(40, 1, 150).astype(int)])
def test_each_class_is_drawn_before_and_after_and_the_worst_is_named(counts):
    answer = answer_for(counts)
    chart = error_against_size(None, answer)
    after = answer.recommended.errors.per_class
    assert [dot["y"] for dot in chart["datasets"]["dots"]] == answer.errors.per_class + after
    assert f"&lt;tag {np.argsort(after)[-1]:04}&gt;" in draw(chart, SVG).decode()


def test_very_many_classes_are_thinned_and_keep_their_trend():
    datasets = error_against_size(None, answer_for(np.geomspace(8, 1, 900).astype(int)))["datasets"]
    assert len(datasets["dots"]) <= 806
    trained = [point["y"] for point in datasets["trends"] if point["series"] == "As trained"]
    assert trained[0] > trained[-1] + 0.2
