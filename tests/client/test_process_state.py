"""The library leaves its caller's process as it found it, and works after a fork."""

import subprocess
import sys

import pytest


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
