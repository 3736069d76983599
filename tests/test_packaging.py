"""The distributions, installed as users get them, and a client made from the reference."""

import subprocess
import sys
import tomllib
import zipfile
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import tauwise

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
ASK = "recommend({'n': 10000, 'd': 4000, 'pi': 0.15, 'signal': 1.75})"
THRESHOLD = pytest.approx(-0.6309, abs=1e-4)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment_with(folder, *requirements):
    """The interpreter of a new virtual environment, which ignores PYTHONPATH."""
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    python = folder / "venv/bin/python"
    install = ["-I", "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    run(sys.executable, *install, *requirements, cwd=folder)
    return python, "-I"


def test_the_wheel_holds_only_our_names_and_answers_in_process(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert f"-{tauwise.__version__}-" in wheel.name
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info" not in name} == {
        "tauwise",
        "tauwise_api",
        "tauwise_service",
        "tauwise_solver",
    }
    assert "tauwise_api/explorer/index.html" in names

    python = environment_with(tmp_path, "--constraint", ROOT / "requirements.txt", wheel)
    script = f"import tauwise, tauwise_api.app; answer = tauwise.InProcess().{ASK}"
    script += "; print(answer['recommended']['threshold']['value'])"
    assert float(run(*python, "-c", script, cwd=tmp_path)) == THRESHOLD


def test_the_client_alone_summarises_and_asks_a_server(tmp_path, server_url):
    python = environment_with(tmp_path, ROOT / "client")
    script = f"""
import numpy as np, tauwise
y = np.arange(60) < 15
X = np.random.default_rng(0).normal(size=(60, 20)) + y[:, None]
service = tauwise.Client({server_url!r})
service.recommend(tauwise.summarize(X, y), {{"kind": "logistic", "C": 1}})
try:
    tauwise.InProcess()
except tauwise.ServiceError as error:
    print(error.code, service.{ASK}["recommended"]["threshold"]["value"])
"""
    code, threshold = run(*python, "-c", script, cwd=tmp_path).split()
    assert (code, float(threshold)) == ("no_solver", THRESHOLD)


def test_the_library_and_the_solver_fit_in_process_and_name_each_missing_extra(tmp_path):
    rows = "".join(f"{i % 7 + i % 2},{i % 2}\n" for i in range(60))
    (tmp_path / "data.csv").write_text(f"a,y\n{rows}")
    script = """
import importlib.util, numpy as np, tauwise
from importlib.metadata import version

assert not any(map(importlib.util.find_spec, ["fastapi", "redis", "rq", "tauwise_service"]))
assert version("tauwise") == version("tauwise-solver") == tauwise.__version__
service, dataset = tauwise.InProcess(), {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5}
assert service.wait(service.simulate(dataset, repeats=1)["id"])["fitted"] == 1

def sklearn():
    from tauwise.sklearn import RebalancedClassifier
    y = np.arange(60) < 15
    X = np.random.default_rng(0).normal(size=(60, 20)) + y[:, None]
    assert RebalancedClassifier().fit(X, y).score(X, y) > 0.9

def charts():
    assert service.render("recommend", "svg", dataset=dataset).startswith(b"<svg")

def files():
    assert service.advise("data.csv", "y")["errors"]

for extra in (sklearn, charts, files):
    try:
        extra()
    except ImportError as error:
        assert f"pip install './client[{extra.__name__}]'" in str(error), error
        print(extra.__name__)
"""
    pinned = "--constraint", ROOT / "requirements.txt"
    for extras, missing in [
        ("", "sklearn charts files"),
        ("[sklearn]", "charts files"),
        ("[charts,files]", ""),
    ]:
        python = environment_with(tmp_path, *pinned, f"{ROOT}/client{extras}", ROOT / "solver")
        assert run(*python, "-c", script, cwd=tmp_path).split() == missing.split()


def test_the_servers_dependencies_include_those_of_the_packages_that_it_holds():
    server, client, solver = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "client", "solver")
    )
    extras = [client["optional-dependencies"][name] for name in ("sklearn", "charts", "files")]
    stated = {each.name: each.specifier for each in map(Requirement, server["dependencies"])}
    for needed in map(Requirement, chain(client["dependencies"], solver["dependencies"], *extras)):
        (oldest,) = (bound.version for bound in stated[needed.name] if bound.operator == ">=")
        assert oldest in needed.specifier, needed


def test_a_generated_client_makes_the_readmes_request(tmp_path, server_url, monkeypatch):
    # The generator asks for older libraries than ours, so it gets an environment of its own.
    python = environment_with(tmp_path, "openapi-python-client==0.29.1")
    monkeypatch.setenv("PATH", str(python[0].parent), prepend=":")
    generate = ["generate", "--url", f"{server_url}/openapi.json", "--fail-on-warning"]
    run(*python, "-m", "openapi_python_client", *generate, cwd=tmp_path)
    script = f"""
import sys
sys.path.append("tauwise-client")
from tauwise_client import Client
from tauwise_client.api.recommendations import post_v1_recommend
from tauwise_client.models import IsotropicInput, RecommendRequest
body = RecommendRequest(dataset=IsotropicInput(n=10000, d=4000, pi=0.15, signal=1.75))
print(post_v1_recommend.sync(client=Client({server_url!r}), body=body).recommended.threshold.value)
"""
    assert float(run(*python, "-c", script, cwd=tmp_path)) == THRESHOLD
