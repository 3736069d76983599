"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "tests/stored/manual_0.2.0").iterdir())
ADDRESS = "http://127.0.0.1:8000"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_python(code, folder, server_url):
    return run([sys.executable, "-c", code.replace(ADDRESS, server_url)], folder)


def run_shell(code, folder, server_url):
    """With curl made to fail on an error status, and `tauwise` taken from this environment."""
    prelude = f'curl() {{ command curl --fail "$@"; }}; PATH="{Path(sys.executable).parent}:$PATH"'
    return run(
        ["bash", "-euo", "pipefail", "-c", f"{prelude}\n{code}".replace(ADDRESS, server_url)],
        folder,
    )


def run_examples(page, server_url, folder):
    """`python` blocks run in order as one program, then `bash` blocks. `sh` blocks do not run."""
    code = "\n".join(blocks(page, "python"))
    for library in ("torch", "mlflow"):
        if f"import {library}" in code and not find_spec(library):
            pytest.skip(f"{library} is not installed")
    run_python(code, folder, server_url)
    run_shell("\n".join(blocks(page, "bash")), folder, server_url)


@pytest.fixture(autouse=True)
def local_mlflow(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    # The slim MLflow that the tests install has no database.
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (tmp_path / "runs").as_uri())
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")


@pytest.mark.slow
@each_page
def test_examples_run(page, server_url, tmp_path):
    run_examples(page, server_url, tmp_path)


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
@pytest.mark.parametrize("page", ["recipes.md", "production.md"])
def test_the_javascript_example_prints_a_number(page, server_url, tmp_path):
    (code,) = blocks(ROOT / "docs" / page, "js")
    printed = run(
        ["node", "--input-type=module", "-e", code.replace(ADDRESS, server_url)], tmp_path
    )
    assert float(printed.split()[0]) > 0


@pytest.mark.slow
@pytest.mark.parametrize("page", RELEASED, ids=lambda page: page.name)
def test_the_last_releases_examples_still_run(page, server_url, tmp_path):
    """These pages are frozen: they stand for the programs that users wrote from them."""
    run_examples(page, server_url, tmp_path)


def test_the_readme_shows_real_output(server_url, tmp_path):
    readme = PAGES[0]
    answer = json.loads(run_shell(blocks(readme, "bash")[0], tmp_path, server_url))
    assert_shown(json.loads(blocks(readme, "json")[0]), answer)
    printed = run_python(blocks(readme, "python")[0], tmp_path, server_url)
    assert printed == blocks(readme, "text")[0]


def assert_shown(shown, real):
    """Each field that is shown is in the answer, with its numbers rounded to four decimals."""
    if isinstance(shown, dict):
        for name in shown:
            assert_shown(shown[name], real[name])
    else:
        assert shown == (round(real, 4) if isinstance(real, float) else real)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            slugs = [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
            assert anchor in slugs, f"{target}#{anchor}"
