"""Whatever a file does to its reader, and however it arrives, the server is unharmed."""

import asyncio
import io
import os
import time
import zipfile
from contextlib import ExitStack
from functools import partial

import httpx
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tauwise_api import bodies
from tauwise_api.problems import HttpError
from tauwise_service.executors import Allowance, Executors, Share
from tauwise_service.scratch import server_folder
from tauwise_service.settings import MIB, Settings
from tauwise_solver.refusal import Refusal
from tests.support.watching import begin_post, is_alive, metric

PATH = "/v1/profiles?label=y"
rows = np.random.default_rng(0).standard_normal((60, 2))
CSV = "a,b,y\n" + "".join(f"{a},{b},{int(i < 20)}\n" for i, (a, b) in enumerate(rows))


@pytest.mark.parametrize(
    ("reader", "limit"),
    [
        (partial(time.sleep, 100), "2 s that TAUWISE_UPLOAD_SECONDS"),
        (partial(list, range(10**8)), "400 MiB that TAUWISE_UPLOAD_MEMORY_MIB"),
        (partial(bytearray, 2**60), "400 MiB that TAUWISE_UPLOAD_MEMORY_MIB"),
        (os.abort, "crashed its reader"),
    ],
    ids=["hangs", "swells", "asks for too much", "aborts"],
)
def test_a_reader_past_a_limit_is_stopped_and_the_limit_named(reader, limit):
    executors = Executors(Settings(upload_seconds=2, upload_memory_mib=400), may_fork=True)
    with pytest.raises(Refusal, match=limit) as refused:
        asyncio.run(executors.upload.run(reader))
    assert (refused.value.code, refused.value.field) == ("too_large", "file")
    assert asyncio.run(executors.upload.run(partial(abs, -1))) == 1
    executors.close()


def repeated_text(file):
    codes = np.zeros(12_000_000, np.int8)
    text = pa.DictionaryArray.from_arrays(codes, ["a" * 200])
    pq.write_table(pa.table({"x": text, "y": codes}), file, store_schema=False)


def long_header(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("X.npy", "w") as array:
            array.write(b"\x93NUMPY\x02\x00" + (2**30).to_bytes(4, "little"))
            for _ in range(1024):
                array.write(b" " * MIB)
        with archive.open("y.npy", "w") as array:
            np.save(array, np.arange(2))


def commas(file):
    file.write(b"y" + b"," * 10**7 + b"\n")


def many_labels(file):
    y = np.arange(12_500_000) % 2 == 0
    np.savez_compressed(file, X=np.zeros((len(y), 1), np.int8), y=y)


@pytest.mark.slow
def test_small_files_that_unpack_to_gigabytes_leave_the_servers_memory_alone(processes):
    server = processes.server()
    process = psutil.Process(server.process.pid)
    assert httpx.post(server.url + PATH, content=CSV, timeout=30).status_code == 200
    idle = process.memory_info().rss
    for write in (repeated_text, long_header, commas, many_labels):
        write(file := io.BytesIO())
        problem = httpx.post(server.url + PATH, content=file.getvalue(), timeout=30).json()
        assert problem["status"] == 422, write.__name__
        assert process.memory_info().rss - idle < 10 * MIB
    assert httpx.post(server.url + PATH, content=CSV, timeout=30).status_code == 200


def test_slow_uploads_are_counted_block_nobody_and_die_with_a_killed_server(
    processes, wait_until, tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    server = processes.server()
    with httpx.Client(base_url=server.url, timeout=30) as client, ExitStack() as slow:
        for _ in range(8):
            slow.enter_context(begin_post(server.url, PATH, b"secret," * 20_000, length=MIB))
        wait_until(lambda: metric(client, "tauwise_queue_depth", lane="upload") == 8)
        assert client.post(PATH, content=CSV).json()["kind"] == "profile"

        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(lambda: not any(map(is_alive, children)), seconds=5)
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    (left,) = tmp_path.glob("tauwise-*")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with server_folder() as in_use, server_folder():
        assert (left.exists(), in_use.exists()) == (False, True)


def test_a_body_that_trickles_is_cut_off(monkeypatch):
    class Trickle:
        def __init__(self):
            self.scope = {"headers": []}

        async def receive(self):
            return await asyncio.sleep(0.02, {"type": "", "body": b"a", "more_body": True})

    monkeypatch.setattr(bodies, "IDLE_SECONDS", 0.1)
    with pytest.raises(HttpError, match="body_timeout"):
        asyncio.run(bodies.Body(Trickle(), 100, Share(Allowance("bodies", MIB))).whole())
