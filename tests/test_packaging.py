"""The distributions, installed as users get them, and a client made from the reference."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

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
