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
from starlette.requests import Request

from tauwise.routes.jobs import MIB
from tauwise_api import requests
from tauwise_service.executors import Allowance, Executors, Share
from tauwise_service.scratch import server_folder
from tauwise_service.settings import Settings
from tauwise_solver.refusal import Refusal
from tests.support.watching import begin_post, is_alive, metric

PATH = "/v1/profiles?label=y"
rows = np.random.default_rng(0).standard_normal((60, 2))
CSV = "a,b,y\n" + "".join(f"{a},{b},{int(i < 20)}\n" for i, (a, b) in enumerate(rows))


@pytest.mark.parametrize(
    ("reader", "limit"),
    [
        pytest.param(
            partial(time.sleep, 100), "2 s that TAUWISE_UPLOAD_SECONDS", marks=pytest.mark.slow
        ),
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


def hold(mib, seconds):
    held = b"x" * (mib * MIB)
    time.sleep(seconds)
    return len(held)


def in_order_of_ending(settings, *readers):
    """The place of each reader among those sent."""
    executors, ended = Executors(settings, may_fork=True), []

    async def upload(place, reader):
        await executors.upload.run(reader)
        ended.append(place)

    async def upload_all():
        await asyncio.gather(*(upload(*each) for each in enumerate(readers)))

    asyncio.run(upload_all())
    executors.close()
    return ended


@pytest.mark.slow
def test_a_quick_upload_passes_slow_ones():
    slow, quick = partial(hold, 0, 6), partial(hold, 0, 0)
    places = in_order_of_ending(Settings(), slow, slow, quick)
    assert places[0] == 2


@pytest.mark.slow
def test_an_upload_that_would_pass_the_shared_memory_limit_waits_and_is_answered():
    large = partial(hold, 500, 4)
    settings = Settings(upload_memory_mib=1200)
    start = time.monotonic()
    places = in_order_of_ending(settings, large, large, partial(hold, 0, 0))
    assert places == [2, 0, 1]
    assert time.monotonic() - start > 8, "the two large ones overlapped"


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


@pytest.mark.slow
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
    def trickle():
        return asyncio.sleep(0.02, {"type": "http.request", "body": b"a", "more_body": True})

    monkeypatch.setattr(requests, "IDLE_SECONDS", 0.1)
    request = Request({"type": "http", "headers": []}, trickle)
    with pytest.raises(Refusal, match="paused"):
        asyncio.run(requests.limited(request, 100, Share(Allowance("bodies", MIB))).body())
