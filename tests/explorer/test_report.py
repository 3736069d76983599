"""The report's page, in a browser."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tauwise.sklearn import RebalancedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::tauwise.sklearn.ForecastWarning")

MARKUP = "<img src=x onerror=f()>{{7*7}}"


@pytest.mark.parametrize(("classes", "charts"), [(2, 4), (3, 2)])
def test_the_page_stands_alone_and_keeps_text_as_text(browser, tmp_path, classes, charts):
    rng = np.random.default_rng(0)
    y = rng.integers(1, classes, 600) * (rng.random(600) < 0.3)
    frame = pd.DataFrame({"noise": rng.normal(size=600), MARKUP: rng.normal(size=600) + 2 * y})
    frame = (frame + 7000).round(3)
    model = RebalancedClassifier(LogisticRegression(max_iter=1000))
    model.fit(frame, np.array(["</svg>&", MARKUP, "é"])[y])
    by, path = np.where(np.arange(600) % 2, MARKUP, "plain"), tmp_path / "report.html"
    report = model.report(by=by, lines=lambda row: f"line {row + 2}", notes=[MARKUP])
    report.save(path)

    with browser.new_context(viewport={"width": 400, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        assert not faults
        assert page.locator("img, script").count() == 0
        assert page.locator("figure > svg:visible").count() == charts
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        for section in ("#subgroups", "#data", "#model"):
            assert MARKUP in page.inner_text(section)
        assert page.locator("#model td").first.inner_text() == MARKUP
        assert f"{model.forecast_.expected.balanced_error.value:.1%}" in page.inner_text(
            "#forecast"
        )
        assert f"line {report.suspect_rows[0] + 2}" in page.inner_text("#suspects")
    text = path.read_text("utf-8")
    assert not [value for value in frame.to_numpy().ravel() if str(value) in text]
