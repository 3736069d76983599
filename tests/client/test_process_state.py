"""The library leaves its caller's process as it found it, and works after a fork."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tauwise._threads import threads_for


def output_of(script):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
    return subprocess.check_output(command, text=True, timeout=100).split()


@pytest.mark.slow
def test_a_fork_of_a_process_that_has_drawn_draws_the_same():
    script = """
import multiprocessing, tauwise

def draw():
    dataset = {"n": 1000, "d": 100, "pi": 0.1, "signal": 1}
    return tauwise.InProcess().render("recommend", "png", dataset=dataset)

first = draw()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(draw).get(60) == first)
"""
    assert output_of(script) == ["True"]


@pytest.mark.slow
def test_forks_that_share_a_client_get_their_own_answers(server_url):
    script = f"""
import multiprocessing, tauwise
client = tauwise.Client({server_url!r}, timeout=10, retries=0)

def auc(signal):
    return client.recommend({{"n": 1000, "d": 900, "pi": 0.1, "signal": signal}})["auc"]

signals = [1 + step / 100 for step in range(200)]
alone = list(map(auc, signals))
with multiprocessing.get_context("fork").Pool(4) as pool:
    print(pool.map_async(auc, signals).get(60) == alone)
"""
    assert output_of(script) == ["True"]


@pytest.mark.slow
def test_a_progress_bar_starts_no_thread_and_leaves_the_start_method_open():
    script = """
import multiprocessing, threading, numpy as np, tauwise
X = np.random.default_rng(0).normal(size=(40, 3))
tauwise.summarize_batches([(X, X[:, 0] > 0)], progress=True)
print(threading.active_count(), multiprocessing.get_start_method(allow_none=True))
"""
    assert output_of(script) == ["1", "None"]


@pytest.mark.slow
def test_a_fork_does_not_inherit_another_threads_limit_on_blas():
    script = """
import multiprocessing, os, threading
os.environ["OPENBLAS_NUM_THREADS"] = "2"
from threadpoolctl import threadpool_info
from tauwise._threads import threads_for

def sizes():
    with threads_for(1):
        within = {pool["num_threads"] for pool in threadpool_info()}
    return within, {pool["num_threads"] for pool in threadpool_info()}

def limit_for_ever():
    with threads_for(1):
        limited.set()
        threading.Event().wait()

before, limited = sizes(), threading.Event()
threading.Thread(target=limit_for_ever, daemon=True).start()
limited.wait()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(sizes).get(60) == before)
"""
    assert output_of(script) == ["True"]


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@contextmanager
def blas_at(threads):
    """Set by a thread that has ended, since a living one would keep the others from changing it."""
    (before,) = blas_threads()
    in_a_thread(threadpool_limits, threads, "blas")
    yield
    in_a_thread(threadpool_limits, before, "blas")


def in_a_thread(function, *arguments):
    thread = threading.Thread(target=function, args=arguments)
    thread.start()
    thread.join()


@pytest.mark.parametrize("first", [lambda: threads_for(1), lambda: threadpool_limits(1, "blas")])
def test_limits_on_blas_that_overlap_in_two_threads_leave_it_as_it_was(first):
    with blas_at(2), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        outer, inner = one.submit(first).result(), threads_for(1)
        one.submit(outer.__enter__).result()
        other.submit(inner.__enter__).result()
        assert blas_threads() == {1}
        one.submit(outer.__exit__, None, None, None).result()
        other.submit(inner.__exit__, None, None, None).result()
        assert blas_threads() == {2}
