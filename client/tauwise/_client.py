"""One method for each of the service's routes."""

import csv
import io
import json
import os
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

import orjson

from tauwise._errors import ServiceError
from tauwise._http import HttpTransport
from tauwise._transport import Call, Transport
from tauwise.data.labels import as_array, for_json, is_missing
from tauwise.results.answers import Answer, Answers, Question

Fields = Mapping[str, Any]

_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "csv": "text/csv"}


class Client:
    """A connection to a tauwise service, safe to share between threads.

    Arguments are the fields of the route's JSON body, and an `Answer` is its JSON. A
    `dataset` is a profile from `summarize`, or the fields of an isotropic or spectrum dataset.
    Every failure is a `ServiceError` with the problem's `code`.

    Args:
        url: the service; by default TAUWISE_URL, or else http://127.0.0.1:8000.
        api_key: by default TAUWISE_CLIENT_KEY, or else none.
        timeout: seconds of silence after which a request fails. An upload gets three times this.
        retries: how many more times to send a request that is answered 429 or 503.
    """

    _url: str | None = None

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 60.0,
        retries: int = 3,
    ) -> None:
        http = HttpTransport(url, api_key, timeout, retries)
        self._transport: Transport = http
        self._url = http.url

    def __repr__(self) -> str:
        return f"Client({self._url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the open connections."""
        self._transport.close()

    def recommend(
        self, dataset: Fields, learner: Fields | None = None, objective: Fields | None = None
    ) -> Answer:
        """The errors that training will give, and the threshold and τ that repair them."""
        return self._ask("recommend", _study(dataset, learner, objective))

    def recommend_batch(self, requests: Iterable[Fields]) -> Answers:
        """Up to 10,000 recommendations, in order. One with no answer is `{"problem": …}`."""
        requests = [dict(request) for request in requests]
        results = self._ask("recommend/batch", {"requests": requests})["results"]
        questions = (Question("recommend", request, self._url) for request in requests)
        return Answers(map(Answer.to, questions, results))

    def threshold(
        self,
        scores: Any,
        labels: Any,
        *,
        groups: Any = None,
        weights: Any = None,
        objective: Fields | None = None,
    ) -> Answer:
        """The threshold or the shifts for any classifier, from its scores of rows that it was not
        trained on. The answer also has their `summary`."""
        rows = _arrays(scores=scores, labels=labels, groups=groups, weights=weights)
        return self._decide("threshold", rows, objective)

    def monitor(
        self,
        dataset: Fields,
        scores: Any,
        threshold: float | None = None,
        objective: Fields | None = None,
    ) -> Answer:
        """The prevalence and the precision that a live model's unlabelled scores imply, and the
        threshold that now meets the objective. `dataset` is the summary of its labelled scores."""
        body = _study(dataset, None, objective) | _arrays(scores=scores, threshold=threshold)
        return self._send_rows("monitor", body).labelled(dataset.get("labels"))

    def compare(
        self,
        scores: Fields,
        labels: Any,
        *,
        groups: Any = None,
        weights: Any = None,
        objective: Fields | None = None,
        cross_validated: bool = True,
    ) -> Answer:
        """The best of several models, from their held-out `scores` of the same rows by name: how
        far each other one is behind, and `threshold`'s answer for the best."""
        named = {str(name): as_array(each) for name, each in scores.items()}
        rows = _arrays(labels=labels, groups=groups, weights=weights)
        rows |= {"scores": named, "cross_validated": cross_validated}
        return self._decide("compare", rows, objective)

    def tune(
        self,
        dataset: Fields,
        learner: Fields | None = None,
        objective: Fields | None = None,
        **fields: Any,
    ) -> Answer:
        """The learner with the best C and class weight, and its threshold."""
        return self._ask("tune", _study(dataset, learner, objective) | fields)

    def sweep(self, dataset: Fields, learner: Fields | None = None, **fields: Any) -> Answer:
        """Columns of results as one or two inputs vary."""
        return self._ask("sweep", _study(dataset, learner) | fields)

    def plan(
        self, dataset: Fields, learner: Fields | None = None, *, target: Fields, **fields: Any
    ) -> Answer:
        """The least data that reach the `target` errors, and the floor."""
        return self._ask("plan", _study(dataset, learner) | {"target": target} | fields)

    def calibration(
        self,
        dataset: Fields,
        learner: Fields | None = None,
        objective: Fields | None = None,
        **fields: Any,
    ) -> Answer:
        """How well calibrated the model is, and the slope and offset that calibrate its score."""
        return self._ask("calibration", _study(dataset, learner, objective) | fields)

    def logits(self, dataset: Fields, learner: Fields | None = None, **fields: Any) -> Answer:
        """The distributions of the training and test scores."""
        return self._ask("logits", _study(dataset, learner) | fields)

    def high_imbalance(self, dataset: Fields | None = None, **exponents: float) -> Answer:
        """The phase and the admissible τ, for a dataset or for the exponents `a`, `b` and `c`."""
        return self._ask("high-imbalance", _study(dataset) | exponents)

    def multiclass(
        self, profile: Fields | None = None, *, C: float | None = None, **fields: Any
    ) -> Answer:
        """Class errors and intercept shifts: for a model's summary, or, with `C`, for a profile or
        for `counts`, `d` and `gram`."""
        return self._ask("multiclass", {"profile": profile, "C": C} | _keyed(fields))

    def benign_classification(self, x: Any, y: Any, **fields: Any) -> Answer:
        """Whether the max-margin classifier overfits these weighted points benignly."""
        return self._ask("benign-overfitting/classification", {"x": x, "y": y} | fields)

    def benign_regression(self, x: Any, y: Any, **fields: Any) -> Answer:
        """Whether the minimum-norm interpolator overfits these weighted points benignly."""
        return self._ask("benign-overfitting/regression", {"x": x, "y": y} | fields)

    def render(
        self, route: str, format: Literal["svg", "png", "csv"] = "svg", **fields: Any
    ) -> bytes:
        """The answer of a route such as "sweep" as a figure or as CSV, given the route's body."""
        call = Call("POST", f"/v1/{route}", _json(fields), media_type=_MEDIA_TYPES[format])
        return self._transport.send(call)[0]

    def upload(
        self, file: str | os.PathLike[str], label: str | None = None, **options: Any
    ) -> Answer:
        """Send a whole file to be summarised. Warns of any column that the reader left out."""
        return self._upload("profiles", file, label=label, **options)

    def advise(
        self, file: str | os.PathLike[str], label: str | None = None, **options: Any
    ) -> Answer:
        """Send a whole file, for what `tauwise advise --json` prints. It takes the same options."""
        options = {"file_name": Path(file).name} | options
        advice = self._upload("advice", file, label=label, **options)
        return Answer.to(Question.behind(advice, advice["question"], self._url), advice)

    def simulate(self, dataset: Fields, learner: Fields | None = None, **fields: Any) -> Answer:
        """Start a job that fits real models, with `repeats` and `seed`. `wait` takes its `id`."""
        return self._ask("simulations", _study(dataset, learner) | fields)

    def submit(self, route: str, **fields: Any) -> Answer:
        """Start a long question, such as a large "sweep", as a job."""
        return self._send(Call("POST", f"/v1/{route}", _json(fields), as_job=True))

    def job(self, job_id: str) -> Answer:
        """A job's `status`, `progress` and, once it has succeeded, `result`."""
        return self._send(Call("GET", _job_path(job_id)))

    def cancel(self, job_id: str) -> Answer:
        """Stop a job."""
        return self._send(Call("DELETE", _job_path(job_id)))

    def wait(self, job_id: str, timeout: float = 600.0) -> Answer:
        """A job's result. Raises if it fails, is cancelled, or outlasts `timeout` seconds."""
        deadline, pause = time.monotonic() + timeout, 0.05
        while (job := self.job(job_id))["status"] in ("queued", "running"):
            if (left := deadline - time.monotonic()) <= 0:
                message = f"Job {job_id} is still {job['status']} after {timeout:g} s."
                raise ServiceError("timeout", None, message)
            time.sleep(min(pause, left))
            pause = min(1.5 * pause, 2.0)
        if job["status"] != "succeeded":
            problem = job.get("problem") or {}
            raise ServiceError(
                problem.get("code", f"job_{job['status']}"),
                problem.get("field"),
                problem.get("detail", f"Job {job_id} ended as {job['status']}."),
            )
        return Answer(job["result"])

    def health(self) -> Answer:
        """Raises unless the service is running."""
        return self._send(Call("GET", "/healthz"))

    def readiness(self) -> Answer:
        """Raises unless the service can take requests."""
        return self._send(Call("GET", "/readyz"))

    def metrics(self) -> str:
        """The service's metrics, in Prometheus's text format."""
        return self._transport.send(Call("GET", "/metrics"))[0].decode()

    def _ask(self, route: str, body: dict[str, Any]) -> Answer:
        answer = self._send(Call("POST", f"/v1/{route}", _json(body)))
        return Answer.to(Question(route, body, self._url), answer)

    def _decide(self, route: str, rows: Fields, objective: Fields | None) -> Answer:
        """The answer's chart is drawn from its summary, so that it need not keep the rows."""
        answer = self._send_rows(route, {**rows, "objective": _keyed(objective)})
        body = _study(answer["summary"], None, objective)
        return Answer.to(Question.behind(answer, body, self._url), answer)

    def _send_rows(self, route: str, body: Fields) -> Answer:
        """orjson writes a million scores ten times as fast. It would not do for other bodies, since
        it writes NaN as null, which is refused as a score but is a valid `C`."""
        content = orjson.dumps(body, default=_plain, option=orjson.OPT_NON_STR_KEYS)
        return self._send(Call("POST", f"/v1/{route}", content))

    def _upload(self, route: str, file: str | os.PathLike[str], **options: Any) -> Answer:
        options = {name: value for name, value in options.items() if value is not None}
        for name in ("exclude", "keep", "scores"):
            if names := options.pop(name, None):
                options[name] = names if isinstance(names, str) else _csv_line(names)
        return self._send(Call("POST", f"/v1/{route}", Path(file), options))

    def _send(self, call: Call) -> Answer:
        content, notes = self._transport.send(call)
        for note in notes:
            warnings.warn(note, stacklevel=4)
        try:
            return Answer(json.loads(content))
        except (TypeError, ValueError):
            message = "The answer is not a JSON object. Check that the URL is a tauwise service's."
            raise ServiceError("not_tauwise", None, message) from None


class InProcess(Client):
    """`Client`'s methods, answers and exceptions, from the solver in this process.

    It needs the solver installed, and no server. A job is run before its id is returned.
    """

    def __init__(self) -> None:
        if not has_solver():
            message = (
                "tauwise's solver is not installed. Install it with `pip install ./solver` in a "
                "checkout, or ask a service with `tauwise.Client(url)`."
            )
            raise ServiceError("no_solver", None, message)
        from tauwise._in_process import InProcessTransport

        self._transport = InProcessTransport()

    def __repr__(self) -> str:
        return "InProcess()"


def has_solver() -> bool:
    return find_spec("tauwise_solver") is not None


def connect(url: str | None = None, api_key: str | None = None) -> Client:
    """The service at `url` or TAUWISE_URL; with neither, this process if it has the solver."""
    local = not (url or os.environ.get("TAUWISE_URL")) and has_solver()
    return InProcess() if local else Client(url, api_key)


def _json(body: Fields) -> bytes:
    return json.dumps(body, default=_plain).encode()


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers, and mappings that are not dicts, as JSON's types."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "keys"):
        return dict(value)
    return None if is_missing(value) else for_json(value)


def _keyed(value: Any) -> Any:
    """With the labels of `costs` and `priors` as keys that JSON can have, which NumPy's are not."""
    if not hasattr(value, "items"):
        return value
    return {for_json(key): _keyed(each) for key, each in value.items()}


def _arrays(**columns: Any) -> dict[str, Any]:
    """Those that are given, from series, frames, tensors or lists."""
    return {name: as_array(values) for name, values in columns.items() if values is not None}


def _study(
    dataset: Fields | None, learner: Fields | None = None, objective: Fields | None = None
) -> dict[str, Any]:
    fields = {"dataset": dataset, "learner": learner, "objective": _keyed(objective)}
    return {name: value for name, value in fields.items() if value is not None}


def _csv_line(names: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def _job_path(job_id: str) -> str:
    return f"/v1/jobs/{quote(job_id, safe='')}"
