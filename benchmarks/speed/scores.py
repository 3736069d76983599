"""Answers for held-out scores, in process, beside Platt's logistic fit to the same scores."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import orjson

import tauwise
from benchmarks.rivals import ClassScores, platt_threshold
from benchmarks.speed.table import Timing, baseline, cpu_times, faster
from tauwise_solver.ask import ask

_INPUTS = 20
_QUESTIONS = {
    "balanced error": ("recommend", None),
    "a floor on recall": ("recommend", {"kind": "recall", "at_least": 0.9}),
    "a floor on precision": ("recommend", {"kind": "precision", "at_least": 0.3}),
    "calibration": ("calibration", None),
}


def answers() -> None:
    rng = np.random.default_rng()
    for rows in (500, 100_000):
        y = 1 * (np.arange(rows) < rows // 12)
        samples = [rng.standard_t(5, rows) + 2 * y for _ in range(_INPUTS)]
        summaries = [tauwise.summarize_scores(scores, y) for scores in samples]
        jobs: dict[str, tuple[Callable[[Any], object], list[Any]]] = {
            "Platt": (platt_threshold, [ClassScores.of(scores, y) for scores in samples]),
            "summarize_scores": (partial(tauwise.summarize_scores, y=y), samples),
        }
        jobs |= {
            name: (
                partial(ask, question),
                [orjson.dumps({"dataset": each, "objective": goal}) for each in summaries],
            )
            for name, (question, goal) in _QUESTIONS.items()
        }
        seconds = cpu_times(jobs)
        base = Timing.of(seconds.pop("Platt"))
        baseline(f"Platt's fit to {rows:,} scores", base)
        for name, taken in seconds.items():
            faster(f"  {name}", Timing.of(taken), base)
