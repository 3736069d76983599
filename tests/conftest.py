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

TAUWISE = str(Path(sys.executable).with_name("tauwise"))

for name in [name for name in os.environ if name.startswith("TAUWISE_")]:
    del os.environ[name]
# Test processes share a few cores, where threaded linear algebra spends its time spinning.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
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
                # A shell makes its background jobs, and so all that they start, ignore Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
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


class Processes(ExitStack):
    """Starts servers, workers and Redis, each in a folder of its own, and stops them on exit."""

    def __init__(self, tmp_path_factory):
        super().__init__()
        self._new_folder = tmp_path_factory.mktemp

    def server(self, **settings):
        """A ready `tauwise serve`, with `url`, `log` and `process`."""
        port = free_port()
        server = self._tauwise("serve", settings | {"port": port})
        server.url = f"http://127.0.0.1:{port}"
        server.wait_for_port(port)
        wait_until(lambda: answers(f"{server.url}/readyz"))
        return server

    def worker(self, **settings):
        return self._tauwise("worker", settings)

    def redis(self, *options):
        """A real Redis with these command-line options; it has `url`."""
        if not shutil.which("redis-server"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
        server = RedisServer(self._new_folder("redis"), options).start()
        self.callback(server.kill)
        return server

    def _tauwise(self, command, settings):
        log = self._new_folder(command) / "output.log"
        process = Process([TAUWISE, command], log, environment_of(settings)).start()
        self.callback(process.stop)
        return process


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url).is_success


@contextmanager
def in_process(**settings):
    from fastapi.testclient import TestClient

    from tauwise_api.app import create_app
    from tauwise_service.settings import Settings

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
    with Processes(tmp_path_factory) as processes:
        yield processes.server().url


@pytest.fixture
def processes(tmp_path_factory):
    with Processes(tmp_path_factory) as processes:
        yield processes


@pytest.fixture(scope="module")
def module_processes(tmp_path_factory):
    with Processes(tmp_path_factory) as processes:
        yield processes


@pytest.fixture
def start_server(processes):
    """Starts `tauwise serve` with the given settings: `start_server(api_keys="a,b").url`."""
    return processes.server


@pytest.fixture
def redis_server(processes):
    return processes.redis()


@pytest.fixture(name="wait_until", scope="session")
def wait_until_fixture():
    return wait_until


@pytest.fixture(scope="session")
def ended():
    """`ended(client, location)` waits for a job to end, and gives its last state."""

    def state_if_ended(client, location):
        state = client.get(location).json()
        return state if state["status"] in ("succeeded", "failed", "cancelled") else None

    return lambda client, location: wait_until(lambda: state_if_ended(client, location), 60)


@pytest.fixture
def no_hidden_shift(monkeypatch):
    """Held-out scores net of the plain fall in their class's training scores, as refits give it."""
    from tauwise.ensemble import heads
    from tauwise.held_out.binary import optimism

    corrections = optimism.corrections

    def without_it(*given):
        found, hidden = corrections(*given)
        return found + hidden, 0 * hidden

    for module in (optimism, heads):
        monkeypatch.setattr(module, "corrections", without_it)
