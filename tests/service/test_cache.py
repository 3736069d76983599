import asyncio
import time

import pytest

from tauwise_service.cache import Cache
from tauwise_service.executors import Executors
from tauwise_service.settings import Settings
from tauwise_solver.cost import CostClass


@pytest.fixture
def cache():
    executors = Executors(Settings(heavy_queue=1))
    yield Cache(10_000, None, executors)
    executors.close()


def together(*awaitables):
    async def gather():
        return await asyncio.gather(*awaitables, return_exceptions=True)

    return asyncio.run(gather())


def test_equal_requests_in_flight_are_solved_once(cache):
    calls = []

    def solve():
        calls.append(time.sleep(0.02))
        return b"answer"

    results = together(*(cache.answer(b"key", CostClass.HEAVY, solve) for _ in range(20)))
    assert len(calls) == 1
    assert [body for body, _ in results] == [b"answer"] * 20


def test_a_failure_reaches_all_who_wait_and_is_not_kept(cache):
    results = together(*(cache.answer(b"key", CostClass.LIGHT, lambda: 1 / 0) for _ in range(2)))
    assert [type(result) for result in results] == [ZeroDivisionError] * 2
    assert together(cache.answer(b"key", CostClass.LIGHT, lambda: b"ok")) == [(b"ok", "solver")]


def test_a_full_heavy_queue_sheds_and_leaves_the_light_one_open(cache):
    classes = [CostClass.HEAVY] * 3 + [CostClass.LIGHT]
    results = together(*(cache.answer(b"%d" % i, c, lambda: b"") for i, c in enumerate(classes)))
    assert [getattr(result, "code", None) for result in results] == [None, None, "overloaded", None]


def test_the_cache_is_bounded_by_bytes_and_drops_the_oldest(cache):
    def source(key, size=1000):
        return together(cache.answer(key, CostClass.INLINE, lambda: bytes(size)))[0][1]

    for index in range(20):
        source(b"%d" % index)
    assert (source(b"19"), source(b"0")) == ("memory", "solver")
    assert [source(b"huge", 20_000) for _ in range(2)] == ["solver", "solver"]


def test_the_same_bytes_are_recalled_only_for_the_same_route_and_form(make_client):
    client = make_client()
    body = b'{"dataset": {"n": 1000, "d": 400, "pi": 0.1, "signal": 1.5}}'
    asked = [
        ("/v1/recommend", "application/json"),
        ("/v1/recommend", "application/vnd.vegalite.v6+json"),
        ("/v1/calibration", "application/json"),
    ]
    rounds = [
        [client.post(path, content=body, headers={"Accept": form}) for path, form in asked]
        for _ in range(3)
    ]
    assert len({response.content for response in rounds[0]}) == 3
    for first, second, third in zip(*rounds, strict=True):
        assert first.content == second.content == third.content
        for header in ("cache-status", "content-type", "vary"):
            assert second.headers[header] == third.headers[header]
