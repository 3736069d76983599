"""A simulation, cut into parts by its repeats."""

import math

import orjson

from tauwise_solver.cost import MAX_PARTS, Cost, Work, share_of
from tauwise_solver.encoding import to_json
from tauwise_solver.simulation.experiment import Experiment, conclude, design
from tauwise_solver.simulation.trial import run_trial

SECONDS_PER_PART = 0.5
"""Long beside the cost of starting a part, and short enough for progress to show."""


def simulation_work(experiment: Experiment) -> Work:
    plan, repeats = design(experiment), range(experiment.repeats)

    def compute(part: int, parts: int) -> bytes:
        share = repeats[share_of(len(repeats), part, parts)]
        return to_json([run_trial(plan, repeat) for repeat in share])

    def combine(parts: list[bytes]) -> bytes:
        trials = [trial for part in parts for trial in orjson.loads(part)]
        # A part that release 0.1 stored lacks the recipe. Its seeds give the same datasets again.
        for repeat, trial in enumerate(trials):
            if trial and "training.balanced" not in trial:
                trials[repeat] = run_trial(plan, repeat)
        return to_json(conclude(plan, trials))

    cost = Cost(
        parts=min(len(repeats), MAX_PARTS, math.ceil(plan.seconds / SECONDS_PER_PART)),
        result_bytes=650 * len(repeats) + 100 * len(plan.dataset.components),
        seconds=plan.seconds,
        memory_bytes=plan.memory_bytes,
    )
    return Work(cost, compute, combine)
