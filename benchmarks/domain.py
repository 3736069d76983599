"""Put random requests from the whole domain to the solver, and count how each one ends.

python -m benchmarks.domain [--requests 100000] [--seed 0]
"""

import argparse
import gc
import time
from collections import Counter, defaultdict
from contextlib import suppress

import numpy as np

from tauwise_solver.questions.recommend import recommend
from tauwise_solver.refusal import Refusal
from tauwise_solver.study import Study
from tauwise_solver.warmup import warm_up
from tests.support.domain import ending, random_studies


def answer(study: Study) -> None:
    with suppress(Refusal):
        recommend(study)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    endings: Counter[str] = Counter()
    seconds = defaultdict(list)
    for study in random_studies(options.requests, options.seed):
        start = time.thread_time()
        answer(study)
        seconds[study.learner.kind].append(time.thread_time() - start)
        endings[result := ending(study)] += 1
        if result in ("not_converged", "bad_residual"):
            print(result, study)
    for result, count in endings.most_common():
        print(f"{result:24}{count:8,}")
    print(f"\n{'ms of CPU':18}{'median':>8}{'p99':>8}{'slowest':>8}")
    for kind, times in sorted(seconds.items()):
        median, p99, slowest = 1e3 * np.percentile(times, [50, 99, 100])
        print(f"{kind:18}{median:8.3f}{p99:8.3f}{slowest:8.1f}")


if __name__ == "__main__":
    warm_up()
    gc.disable()  # A collection would pass for the slowest corner.
    main()
