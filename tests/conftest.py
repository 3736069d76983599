"""Fixtures: the application in process, real server processes, and a real Redis."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

for name in [name for name in os.environ if name.startswith("TAUWISE_")]:
    del os.environ[name]

TAUWISE = str(Path(sys.executable).with_name("tauwise"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return value


class Process:
    """A program in its own process group, with its output in the file `log`."""

    def __init__(self, command, log, environment=None):
        self.command, self.log, self.environment = command, log, environment or {}

    def start(self):
        with self.log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command,
                env=os.environ | self.environment,
                cwd=self.log.parent,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self

    def wait_for_port(self, port):
        def listening():
            assert self.process.poll() is None, self.log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(listening, seconds=120)

    def kill(self):
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(3)
        self.kill()


class RedisServer(Process):
    def __init__(self, folder, options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        super().__init__([*command, *options], folder / "redis.log")

    def start(self):
        super().start().wait_for_port(self.port)
        return self


def environment_of(settings):
    return {f"TAUWISE_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def serving(folder, **settings):
    port = free_port()
    command = [TAUWISE, "serve", "--port", str(port)]
    server = Process(command, folder / "server.log", environment_of(settings)).start()
    server.url = f"http://127.0.0.1:{port}"
    try:
        server.wait_for_port(port)
        httpx.get(f"{server.url}/readyz", timeout=120).raise_for_status()
        yield server
    finally:
        server.stop()


@contextmanager
def in_process(**settings):
    from fastapi.testclient import TestClient

    from api.app import create_app
    from service.settings import Settings

    with TestClient(create_app(Settings(**settings)), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture(scope="session")
def client():
    """An HTTP client of the application in this process, with default settings."""
    with in_process() as client:
        yield client


@pytest.fixture
def make_client():
    """Makes a client of a fresh application: `make_client(api_keys="a,b")`."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(in_process(**settings))


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """The address of a `tauwise serve` process with default settings."""
    with serving(tmp_path_factory.mktemp("server")) as server:
        yield server.url


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts `tauwise serve` with the given settings; the result has `url`, `log` and `process`."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            serving(tmp_path_factory.mktemp("server"), **settings)
        )


@pytest.fixture
def start_redis(tmp_path_factory):
    """Starts a real Redis with the given command-line options; the result has `url`."""
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
    with ExitStack() as stack:

        def start(*options):
            server = RedisServer(tmp_path_factory.mktemp("redis"), options).start()
            stack.callback(server.kill)
            return server

        yield start


@pytest.fixture
def redis_server(start_redis):
    return start_redis()


@pytest.fixture(name="wait_until", scope="session")
def wait_until_fixture():
    return wait_until
