"""Links that 0.2's explorer wrote still show their answer. They are never rewritten."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

LINKS = json.loads(Path(__file__).with_name("stored_links.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("statistics", ["96.3%", "5.0%", "−3.07"]),
        ("two_classes", ["“ill”", "−0.936", "21.9%", "23.4%"]),
        ("five_classes", ["47.4%"]),
    ],
)
@pytest.mark.slow
def test_a_link_shows_what_it_showed(visit, name, figures):
    page = visit(LINKS[name]["link"], charts=True)
    for figure in figures:
        assert figure in LINKS[name]["sentence"]
        expect(page.locator("#sentence")).to_contain_text(re.compile(re.escape(figure)))
    expect(page.locator(".plot svg").first).to_be_visible()
    if name != "statistics":
        expect(page.locator("#file_learner")).to_have_value("logistic")
