"""No edit to any kind of summary, or to any route's example, gives a 500 or a stall.

The edits are seeded. `EDITS=2000 pytest tests/api/test_edited_bodies.py` tries more of them.
"""

import copy
import itertools
import json
import os
import random
from functools import cache

import httpx
import numpy as np
import psutil
import pytest
from sklearn.linear_model import LogisticRegression

import tauwise
from tests.support.routes import EXAMPLES
from tests.support.watching import is_alive, worker_processes

pytestmark = pytest.mark.slow

EDITS = int(os.environ.get("EDITS", "60"))
STALL_CPU_SECONDS = 2
FACTORS = [0, -1, 1e-300, 1e-99, 1e-12, 1e-3, 1e3, 1e12, 1e140, 1e300]
VALUES = [0, 1, -1, 2, 0.5, 5e-324, 1e-99, 1e15, 1e200, -1e308, 2**63, 2**64, None, "", "a" * 1001]
OBJECTIVES = [
    {"kind": "balanced"},
    {"kind": "f1"},
    {"kind": "mcc"},
    {"kind": "recall", "at_least": 0.9},
    {"kind": "precision", "at_least": 0.5},
]
LEARNERS = [{"kind": kind, "C": 1.0} for kind in ("logistic", "hinge", "square")]
ROUTES = dict(reversed(EXAMPLES))


def sample(classes, d):
    rng = np.random.default_rng(classes)
    y = np.minimum(np.arange(160) // 30, classes - 1)
    return rng.standard_normal((160, d)) + 1.5 * np.eye(d)[y], y


def of_model(X, y, **options):
    return tauwise.summarize(X, y, model=LogisticRegression().fit(X, y), **options)


def of_scores(X, y, **options):
    classes = y.max() + 1
    return tauwise.summarize_scores(X[:, 1] if classes == 2 else X[:, :classes], y, **options)


SUMMARIES = {
    "profile": lambda: tauwise.summarize(*sample(2, 20)),
    "wide profile": lambda: tauwise.summarize(*sample(2, 400)),
    "model": lambda: of_model(*sample(2, 20)),
    "scores": lambda: of_scores(*sample(2, 20)),
    "grouped, weighted scores": lambda: of_scores(
        *sample(2, 20), groups=np.arange(160) // 3, sample_weight=1 + np.arange(160) % 4
    ),
    "profile of three classes": lambda: tauwise.summarize(*sample(3, 20)),
    "model of three classes": lambda: of_model(*sample(3, 20)),
    "scores of five classes": lambda: of_scores(*sample(5, 20)),
}


@cache
def summary(kind):
    return json.loads(json.dumps(SUMMARIES[kind]()))


def scaled(value, factor):
    if isinstance(value, list):
        return [scaled(item, factor) for item in value]
    return max(-1e308, min(value * factor, 1e308)) if type(value) in (int, float) else value


def edit(parent, rng):
    """Change one thing somewhere inside `parent`, and say what."""
    key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    value, draw = parent[key], rng.random()
    if value and (isinstance(value, dict) or (isinstance(value, list) and draw < 0.3)):
        return f"{key}.{edit(value, rng)}"
    if isinstance(value, list) and draw < 0.5:
        shapes = {"emptied": [], "cut": value[1:], "reversed": value[::-1], "doubled": value * 2}
        shapes["made constant"] = value[:1] * len(value)
        how, parent[key] = rng.choice(list(shapes.items()))
        return f"{key} {how}"
    if isinstance(value, list) or draw < 0.5:
        parent[key] = scaled(value, factor := rng.choice(FACTORS))
        return f"{key} times {factor:g}"
    parent[key] = rng.choice(VALUES)
    return f"{key} = {parent[key]!r:.30}"


@pytest.fixture(scope="module")
def fault_of(module_processes):
    """Posts a body, and gives its status and what was wrong with the server's conduct."""
    server = module_processes.server(job_max_seconds=1, request_seconds=5)
    process = psutil.Process(server.process.pid)
    members = [process]
    forms = itertools.cycle(["*/*", "*/*", "application/vnd.vegalite.v6+json, */*;q=0.1"])

    def cpu_seconds():
        return sum(sum(p.cpu_times()[:2]) for p in members if is_alive(p))

    def post(path, body):
        if path == "/v1/recommend/batch" and "requests" not in body:
            body = {"requests": [body]}
        before = cpu_seconds()
        response = client.post(path, content=json.dumps(body), headers={"Accept": next(forms)})
        if response.elapsed.total_seconds() > 0.1:  # Looking for new processes is slow.
            members[1:] = worker_processes(process)
        spent = cpu_seconds() - before
        if response.status_code == 202:
            client.delete(response.headers["location"])
        if response.status_code >= 500:
            lines = map(json.loads, reversed(server.log.read_text().splitlines()))
            logged = next((line for line in lines if "stack" in line), {"error": "", "stack": [""]})
            return False, f"{response.status_code} {logged['error']} at {logged['stack'][-1]}"
        # A sweep that has been made larger may rightly take longer, within the deadline.
        stalled = spent > STALL_CPU_SECONDS or "stopped unfinished" in response.text
        stalled &= path != "/v1/sweep"
        return response.is_success, f"{spent:.0f} s of CPU" if stalled else None

    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield post


@pytest.mark.parametrize("kind", SUMMARIES)
def test_edited_summaries_on_every_route_that_takes_them(fault_of, kind):
    rng, faults = random.Random(kind), []
    bodies = [
        (path, {"dataset": summary(kind)} | rest)
        for path, example in ROUTES.items()
        for base in [{key: example[key] for key in example.keys() & {"vary", "target"}}]
        for rest in (base, base | {"learner": rng.choice(LEARNERS)})
    ]
    bodies += [("/v1/recommend", {"dataset": summary(kind), "objective": o}) for o in OBJECTIVES]
    bodies.append(("/v1/multiclass", {"dataset": summary(kind), "C": 1.0}))
    answered = []
    for path, body in bodies:
        is_answered, fault = fault_of(path, body)
        answered += [(path, body)] * is_answered
        faults += [f"{path}, unedited: {fault}"] * bool(fault)
    for _ in range(EDITS):
        path, body = copy.deepcopy(rng.choice(answered))
        edits = [edit(body["dataset"], rng) for _ in range(rng.choice([1, 1, 2]))]
        if fault := fault_of(path, body)[1]:
            faults.append(f"{path}, {body | {'dataset': edits}}: {fault}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("field", "factor"),
    [("ridge", 1e140), ("ridge", 1e12), ("skewness_majority", 1e200), ("trace", 1e-99)],
)
@pytest.mark.parametrize("path", ["/v1/recommend", "/v1/tune", "/v1/plan"])
def test_edits_that_once_stalled_the_server_or_gave_500(fault_of, path, field, factor):
    profile = summary("wide profile")
    dataset = profile | {field: scaled(profile[field], factor)}
    assert fault_of(path, ROUTES[path] | {"dataset": dataset})[1] is None


def test_edited_examples_of_every_route(fault_of):
    rng, faults = random.Random(0), []
    for _ in range(4 * EDITS):
        path, body = copy.deepcopy(rng.choice(EXAMPLES))
        edits = [edit(body, rng) for _ in range(rng.choice([1, 1, 2]))]
        if fault := fault_of(path, body)[1]:
            faults.append(f"{path}, {edits}, {body!r:.300}: {fault}")
    assert not faults, "\n".join(faults)
