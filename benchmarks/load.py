"""A server on loopback, and a client light enough to load it."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

TAUWISE = str(Path(sys.executable).with_name("tauwise"))


@dataclass
class Reply:
    status: int
    head: bytes
    """The status line and headers, in lower case."""
    body: bytes
    seconds: float


class Connection:
    """HTTP/1.1 with keep-alive and no more. A full client costs more CPU than the server does."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def send(self, path: str, body: bytes | None = None, accept: str = "*/*") -> Reply:
        """POST the body, or GET if there is none."""
        start = time.perf_counter()
        line = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: localhost\r\n"
        line += f"Accept: {accept}\r\n"
        headers = f"Content-Type: application/json\r\nContent-Length: {len(body or b'')}\r\n\r\n"
        self._writer.write((line + headers).encode() + (body or b""))
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
        content = await self._reader.readexactly(length)
        return Reply(int(head[9:12]), head, content, time.perf_counter() - start)


@asynccontextmanager
async def connect(port: int) -> AsyncIterator[Connection]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        yield Connection(reader, writer)
    finally:
        writer.close()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(
    command: Sequence[str], environment: Mapping[str, str] = {}
) -> Iterator[subprocess.Popen[bytes]]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, env={**os.environ, **environment}, stdout=quiet, stderr=quiet
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(
    environment: Mapping[str, str] = {}, program: Sequence[str] = (TAUWISE, "serve")
) -> Iterator[tuple[int, int]]:
    """Runs a server, and gives its port and process id."""
    port = free_port()
    with running([*program, "--port", str(port)], environment) as server:
        while not _is_ready(port):
            if server.poll() is not None:
                raise RuntimeError("The server did not start. Run `tauwise serve` to see why.")
            time.sleep(0.05)
        yield port, server.pid


def _is_ready(port: int) -> bool:
    try:
        return httpx.get(f"http://127.0.0.1:{port}/readyz").is_success
    except httpx.TransportError:
        return False
