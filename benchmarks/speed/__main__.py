"""Time every feature beside its baseline.

python -m benchmarks.speed [SECTION ...] [--datasets FOLDER]
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.speed import classes, data, files, fitted, http, in_process, scaling, scores
from benchmarks.speed.table import HEADER
from tauwise_solver.warmup import warm_up


def main() -> None:
    options = argparse.Namespace()
    sections: dict[str, Callable[[], None]] = {
        "solver": in_process.solver,
        "questions": in_process.questions,
        "http": http.requests,
        "routes": http.routes,
        "rows": http.rows_of_scores,
        "workers": scaling.workers,
        "summarize": lambda: data.summaries(options.datasets),
        "sparse": data.large_both_ways,
        "fitted": fitted.models,
        "default": fitted.default_model,
        "scores": scores.answers,
        "classes": classes.many_classes,
        "thousand": classes.thousand_classes,
        "tables": files.tables,
        "commands": data.commands,
        "growth": scaling.growth,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}; by default all")
    parser.add_argument("--datasets", type=Path, help="real .npz datasets for `summarize`")
    parser.parse_args(namespace=options)
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    warm_up()
    with threadpool_limits(1):
        for name in options.sections or sections:
            print(f"\n{name:{len(name)}}{HEADER[len(name) :]}")
            sections[name]()


main()
