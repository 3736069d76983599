"""The kinds of route that a module in `api/routes` can declare.

Such a module holds `ROUTES`, a list of these, which are served and documented; or a function
`mount(app)`, for pages and static files; or both. Every path under /v1 gets keys, limits, logs and
metrics without asking. `api/routes/recommend.py` is the example to copy.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from tauwise_api import bodies, uploads
from tauwise_api.job_state import accepted
from tauwise_api.negotiation import JSON, choose
from tauwise_api.validation import parse_json, parse_query
from tauwise_service import metrics
from tauwise_service.cache.tiers import key_of, to_json
from tauwise_service.executors import CostClass
from tauwise_service.jobs.records import Cost, Work
from tauwise_service.resources import Resources
from tauwise_service.settings import MIB

Q = TypeVar("Q")
A = TypeVar("A")
M = TypeVar("M", bound=BaseModel)


def resources_of(request: Request) -> Resources:
    resources: Resources = request.scope["state"]["resources"]
    return resources


@dataclass(kw_only=True)
class Route:
    """What the API reference says about a route."""

    path: str
    summary: str
    description: str
    """Markdown; indentation is removed."""
    answer: Any
    """The answer's type, usually a dataclass whose attribute docstrings describe its fields."""
    method: str = "POST"
    status: int = 200
    tag: str = "Questions"
    request: type[BaseModel] | None = None
    """The model of the JSON body."""
    query: type[BaseModel] | None = None
    """The model of the query string."""
    examples: Mapping[str, Any] = field(default_factory=dict)
    """Request bodies by title. The tests post each one and expect success."""
    max_body_bytes: int = MIB

    @property
    def media_types(self) -> tuple[str, ...]:
        return (JSON,)

    async def handle(self, request: Request) -> Response:
        raise NotImplementedError

    def __reduce__(self) -> tuple[object, ...]:
        """A route goes to another process by name."""
        return route_at, (self.method, self.path)


@dataclass(kw_only=True)
class PlainRoute(Route):
    """A route that makes its own response."""

    handler: Callable[[Request], Awaitable[Response]]

    async def handle(self, request: Request) -> Response:
        return await self.handler(request)


@dataclass(kw_only=True)
class BodyRoute(Route):
    """A route that takes a JSON body."""

    as_job: bool = False
    """Whether `Prefer: respond-async` makes a job of it. With `status` 202 it always is one."""

    async def handle(self, request: Request) -> Response:
        with ExitStack() as held:
            memory = resources_of(request).body_bytes
            body = await bodies.read(request, self.max_body_bytes, memory, held)
            if self.as_job and (self.status == 202 or _prefers_job(request)):
                return await self._submit(request, body)
            return await self.respond(request, body)

    async def respond(self, request: Request, body: bytes) -> Response:
        raise NotImplementedError

    def work(self, body: bytes) -> Work:
        """Validate the body and cut it into a job's parts; on the server, then on each worker."""
        raise NotImplementedError

    async def _submit(self, request: Request, body: bytes) -> Response:
        resources = resources_of(request)
        cost = await resources.executors.parsing.run(partial(self._cost, body))
        return accepted(await resources.jobs.submit(self.path, body, cost, request.scope["owner"]))

    def _cost(self, body: bytes) -> Cost:
        return self.work(body).cost


@dataclass(kw_only=True)
class QuestionRoute(BodyRoute, Generic[Q, A]):
    """A memoized call of the solver.

    `request` needs a method `question()` that gives the argument of `solve`, a dataclass that
    orjson can write. It runs on every request, hit or miss, so it should be quick. It and `solve`
    decline by raising `Refusal`.
    """

    request: type[BaseModel]
    solve: Callable[[Q], A]
    weight: CostClass | Callable[[Q], CostClass] = CostClass.LIGHT
    representations: Mapping[str, Callable[[Q, A], bytes]] = field(default_factory=dict)
    """Other media types than JSON, each with the function that writes it."""

    @property
    def media_types(self) -> tuple[str, ...]:
        return (JSON, *self.representations)

    def question_in(self, body: bytes) -> Q:
        question: Q = parse_json(self.request, body).question()  # type: ignore[attr-defined]
        return question

    async def respond(self, request: Request, body: bytes) -> Response:
        # A route that is worth a job can make a large question of a small body, such as a grid.
        if len(body) <= bodies.SMALL_BYTES and not self.as_job:
            return await self.ask(request, self.question_in(body))
        media_type, parsing = self._media_type(request), resources_of(request).executors.parsing
        key, weight = await parsing.run(partial(self._identify_body, body, media_type))
        compute = partial(self._compute_body, body, media_type)
        return await self._memoized(request, media_type, key, weight, compute)

    async def ask(self, request: Request, question: Q) -> Response:
        media_type = self._media_type(request)
        key, weight = self._identify(question, media_type)
        compute = partial(self.compute, question, media_type)
        return await self._memoized(request, media_type, key, weight, compute)

    def work(self, body: bytes) -> Work:
        question = self.question_in(body)
        heavy = self._identify(question, JSON)[1] is CostClass.HEAVY
        return Work(
            Cost(1, result_bytes=(32 if heavy else 1) * MIB),
            lambda *_: self.compute(question),
            b"".join,
        )

    def compute(self, question: Q, media_type: str = JSON) -> bytes:
        answer = self.solve(question)
        if media_type == JSON:
            return to_json(answer)
        return self.representations[media_type](question, answer)

    def _media_type(self, request: Request) -> str:
        if not self.representations:
            return JSON
        return choose(request.headers.get("accept", ""), self.media_types)

    def _identify(self, question: Q, media_type: str) -> tuple[bytes, CostClass]:
        weight = self.weight(question) if callable(self.weight) else self.weight
        if media_type != JSON:
            weight = max(weight, CostClass.DRAWING if "image/" in media_type else CostClass.LIGHT)
        return key_of(f"{self.path} {media_type}", question), weight

    # These two take the body, since it crosses to another process more cheaply than its question.
    def _identify_body(self, body: bytes, media_type: str) -> tuple[bytes, CostClass]:
        return self._identify(self.question_in(body), media_type)

    def _compute_body(self, body: bytes, media_type: str) -> bytes:
        return self.compute(self.question_in(body), media_type)

    async def _memoized(
        self,
        request: Request,
        media_type: str,
        key: bytes,
        weight: CostClass,
        compute: Callable[[], bytes],
    ) -> Response:
        body, source = await resources_of(request).cache.answer(key, weight, compute)
        metrics.ANSWERS_FROM[source].inc()
        headers = {"Cache-Status": "tauwise; fwd=miss" if source == "solver" else "tauwise; hit"}
        if self.representations:
            headers["Vary"] = "Accept"
        return Response(body, headers=headers, media_type=media_type)


@dataclass(kw_only=True)
class UploadRoute(Route, Generic[M]):
    """A route that takes a file, up to TAUWISE_MAX_UPLOAD_MIB. Nothing of it is kept.

    The file is the body, or part of a form whose other fields join the query.
    """

    query: type[M]
    process: Callable[[Path, M], object]
    """Gets the temporary file, whose name says nothing, and the query; runs on a thread."""

    async def handle(self, request: Request) -> Response:
        resources = resources_of(request)
        chunks = bodies.chunks(request, resources.settings.max_upload_mib * MIB)
        with resources.uploads.take(), TemporaryDirectory(prefix="tauwise-") as folder:
            path = Path(folder, "upload")
            if uploads.is_form(request):
                fields = await uploads.save_form(request, chunks, path)
                query = parse_query(self.query, request.query_params, fields)
            else:
                query = parse_query(self.query, request.query_params)
                await uploads.save_body(chunks, path)
            body = await resources.executors.upload.run(lambda: to_json(self.process(path, query)))
        return Response(body, headers={"Cache-Control": "no-store"}, media_type=JSON)


def _prefers_job(request: Request) -> bool:
    return "respond-async" in ",".join(request.headers.getlist("prefer")).lower()


@cache
def route_at(method: str, path: str) -> Route:
    from tauwise_api.catalogue import all_routes  # It imports the modules that import this one.

    return next(route for route in all_routes() if (route.method, route.path) == (method, path))
