"""Where the server is installed and started: read-only folders, and other people's code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import tauwise_solver
from tests.conftest import TAUWISE, Process, answers, free_port

pytestmark = pytest.mark.slow

STUDY = {"dataset": {"n": 60, "d": 30, "pi": 0.2, "signal": 1.5}}
# Without this capability, permissions bind root as they do any user.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
ADD = """
from tauwise_solver.kernel.compilation import compiled
from callee import amount

@compiled(allowance=0)
def add(x):
    return x + amount()

print(add(1))
"""
AMOUNT = """
def amount():
    return {}
"""


def serve(processes, wait_until, folder, command, environment):
    port = free_port()
    server = Process([*command, "--port", str(port)], folder / "output.log", environment).start()
    processes.callback(server.stop)
    server.wait_for_port(port)
    wait_until(lambda: answers(f"http://127.0.0.1:{port}/readyz"))
    server.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30)
    processes.enter_context(server.client)
    return server


def uses_other_processes(client, ended):
    sweep = STUDY | {"vary": [{"input": "pi", "start": 0.1, "stop": 0.5}]}
    job = client.post("/v1/simulations", json=STUDY | {"repeats": 1}).headers["location"]
    return client.post("/v1/sweep", json=sweep).is_success and ended(client, job)["result"]


def forbid_writing(*folders):
    subprocess.run(["chmod", "-R", "a-w", *folders], check=True)


def test_code_in_the_working_directory_is_never_run(processes, wait_until, ended, tmp_path):
    for name in ("api", "service", "tauwise_api", "tauwise_service", "multiprocessing", "numpy"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text(f"open('{name}.ran', 'w')")
    server = serve(processes, wait_until, tmp_path, [TAUWISE, "serve", "--workers", "2"], {})
    assert uses_other_processes(server.client, ended)
    assert not list(tmp_path.glob("*.ran"))


@pytest.mark.parametrize("name", ["t", "t" * 100], ids=["short", "long"])
def test_any_temporary_folder_serves_and_is_left_empty(
    processes, wait_until, ended, tmp_path_factory, name
):
    folder = tmp_path_factory.mktemp(name)
    command = [TAUWISE, "serve", "--workers", "2"]
    server = serve(processes, wait_until, folder, command, {"TMPDIR": str(folder)})
    assert uses_other_processes(server.client, ended)
    server.process.terminate()
    assert server.process.wait(30) == 0
    assert list(folder.iterdir()) == [server.log]


def test_a_read_only_install_and_home_start_from_the_compiled_kernels(
    processes, wait_until, ended, tmp_path, client
):
    kernels = os.environ.get("NUMBA_CACHE_DIR") or Path(
        tauwise_solver.__path__[0], "kernel/__pycache__"
    )
    shutil.copytree(kernels, tmp_path / "kernels")
    (tmp_path / "home").mkdir()
    forbid_writing(tmp_path / "kernels", tmp_path / "home")
    environment = {
        "NUMBA_CACHE_DIR": str(tmp_path / "kernels"),
        "HOME": str(tmp_path / "home"),
        "XDG_CACHE_HOME": str(tmp_path / "home"),
        "NUMBA_DEBUG_CACHE": "1",
        "PYTHONUNBUFFERED": "1",
    }
    server = serve(processes, wait_until, tmp_path, [*AS_A_USER, TAUWISE, "serve"], environment)
    assert uses_other_processes(server.client, ended)
    assert f"data loaded from '{tmp_path / 'kernels'}" in server.log.read_text()
    assert "Compiling" not in server.log.read_text()


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_with_a_read_only_install_code_is_kept_at_home_if_it_can_be_and_is_never_stale(
    tmp_path, home_is_writable
):
    for name in ("install", "home", "sources"):
        (tmp_path / name).mkdir()
    forbid_writing(tmp_path / "install", *([] if home_is_writable else [tmp_path / "home"]))
    (tmp_path / "sources/add.py").write_text(ADD)
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    environment = os.environ | home | {"NUMBA_CACHE_DIR": str(tmp_path / "install")}

    def run_with(amount):
        (tmp_path / "sources/callee.py").write_text(AMOUNT.format(amount))
        command = [*AS_A_USER, sys.executable, tmp_path / "sources/add.py"]
        run = subprocess.run(command, env=environment, text=True, capture_output=True, check=True)
        return int(run.stdout), "Compiling" in run.stderr

    assert run_with(1) == (2, True)
    if home_is_writable:
        assert [run_with(1), run_with(10)] == [(2, False), (11, True)]
