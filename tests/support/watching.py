"""Looks at a real server from outside, and sends it what an HTTP client would not."""

import io
import socket
from contextlib import suppress

import httpx
import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

SLOW_FIT = "/v1/advice?label=y&learner=hinge"


def slow_to_fit() -> bytes:
    """A file on which `SLOW_FIT` takes long."""
    rng, file = np.random.default_rng(0), io.BytesIO()
    y = rng.random(30_000) < 0.15
    np.savez(file, X=rng.normal(size=(len(y), 20)) + 0.2 * y[:, None], y=y)
    return file.getvalue()


def metric(client: httpx.Client, name: str, **labels: str) -> float:
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def connect(url: str | httpx.URL) -> socket.socket:
    return socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=30)


def begin_post(url: str | httpx.URL, path: str, body: bytes, length: int = 0) -> socket.socket:
    """A connection on which `body` has been sent, as the start of `length` bytes if given."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}"
    connection = connect(url)
    connection.sendall(head.encode() + b"\r\n\r\n" + body)
    return connection


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False


def worker_processes(server: psutil.Process) -> list[psutil.Process]:
    """Those that compute for a server with one worker: the children of its fork server."""
    return [p for child in server.children() for p in child.children() if is_alive(p)]
