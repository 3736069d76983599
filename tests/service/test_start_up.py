"""A wrong setting stops start-up with a message that names it."""

import gc
import os
import signal
import subprocess
import sys

import pytest
import uvicorn
from typer.testing import CliRunner

from tauwise_service import logs
from tauwise_service.cli.main import app


@pytest.fixture
def run(monkeypatch):
    """Runs a command up to the point of listening, and notes the address that it would take."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(gc, "disable", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(logs, "configure", lambda level: None)
    monkeypatch.setattr(uvicorn, "run", lambda *_, host, **options: print("listening on", host))
    return lambda command, **variables: CliRunner().invoke(app, command, env=variables)


@pytest.mark.parametrize(
    ("command", "variables", "named"),
    [
        ("serve", {"TAUWISE_CACHE_MIB": "lots"}, "TAUWISE_CACHE_MIB"),
        ("serve", {"TAUWISE_REDIS_URL": "http://:hunter2@127.0.0.1"}, "TAUWISE_REDIS_URL"),
        ("serve", {"TAUWISE_REDIS_URL": "redis://:hunter2/x@127.0.0.1"}, "TAUWISE_REDIS_URL"),
        ("serve", {"TAUWISE_REDIS_URL": "redis://127.0.0.1?pasword=hunter2"}, "TAUWISE_REDIS_URL"),
        ("serve", {"TAUWISE_API_KEY": "hunter2"}, "Did you mean TAUWISE_API_KEYS"),
        ("serve", {"TAUWISE_API_KEYS": " , "}, "TAUWISE_API_KEYS"),
        ("serve --workers 0", {}, "TAUWISE_WORKERS"),
        ("serve --host 0.0.0.0", {}, "TAUWISE_API_KEYS"),
        ("serve --host 0.0.0.0", {"TAUWISE_API_KEYS": ""}, "TAUWISE_API_KEYS"),
        ("worker", {}, "TAUWISE_REDIS_URL"),
    ],
)
def test_start_up_stops_and_names_the_setting_but_no_secret(run, command, variables, named):
    result = run(command, **variables)
    assert result.exit_code == 2
    assert named in result.output
    assert "hunter2" not in result.output


def test_it_listens_on_loopback_unless_told_otherwise(run):
    assert "listening on 127.0.0.1" in run("serve").output


@pytest.mark.parametrize("name", ["TAUWISE_API_KEYS", "TAUWISE_ALLOW_ANONYMOUS"])
def test_another_address_needs_keys_or_an_explicit_waiver(run, name):
    assert "listening on 0.0.0.0" in run("serve --host 0.0.0.0", **{name: "true"}).output


@pytest.mark.slow
def test_once_warmed_up_no_example_has_to_wait_for_machine_code(pytestconfig):
    script = """
import tauwise
from tauwise_solver.kernel.compilation import _Cache
from tauwise_solver.warmup import warm_up
from tests.support.routes import EXAMPLES

warm_up()
_Cache.load_overload = None
for path, body in EXAMPLES:
    tauwise.InProcess()._ask(path.removeprefix("/v1/"), body)
"""
    subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, check=True)


def test_the_command_line_loads_no_heavy_library_before_it_must():
    script = "import sys, tauwise_service.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "fastapi", "redis"} & set(loaded)
