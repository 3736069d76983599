"""Serves each entry of the library's table of questions."""

from codecs import BOM_UTF8
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import lru_cache, partial
from inspect import cleandoc
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Body, Depends, Header, Request, Response
from fastapi.routing import APIRoute
from mimeparse import MimeTypeParseException, best_match

from tauwise.routes.answering import JSON, media_types, not_acceptable
from tauwise.routes.table import ROUTES, InParts, Route
from tauwise_api import openapi, requests
from tauwise_service import answering
from tauwise_service.executors import Share
from tauwise_solver.ask import BATCH
from tauwise_solver.encoding import to_json

router = APIRouter(prefix="/v1", responses=openapi.PROBLEMS)


class QuestionRoute(APIRoute):
    """Its endpoint only describes it. The body is read within limits and passed on as it came,
    since a large one must not be validated on the event loop, and a cached one need not be."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return partial(_respond, self.name)


async def _respond(name: str, request: Request) -> Response:
    route, resources = ROUTES[name], requests.resources_of(request)
    with Share(resources.body_bytes) as memory:
        # The declared type is ignored, so that plain `curl -d` works.
        body = await requests.limited(request, route.question.request.max_bytes, memory).body()
        body = body.removeprefix(BOM_UTF8)  # Windows editors and shells put one before UTF-8.
        if route.is_job("respond-async" in _header(request, "prefer")):
            job = await answering.start_job(resources, name, body, request.scope["owner"])
            return Response(to_json(job), 202, {"Location": f"/v1/jobs/{job.id}"}, JSON)
        if name == BATCH:
            return Response(await answering.answer_batch(resources, body), media_type=JSON)
        return await answered(request, name, body)


async def answered(request: Request, name: str, body: bytes) -> Response:
    """The answer in the form that the caller likes best."""
    media_type = choose(_header(request, "accept"), name)
    content, source = await answering.answer(requests.resources_of(request), name, body, media_type)
    headers = {"Cache-Status": "tauwise; fwd=miss" if source == "solver" else "tauwise; hit"}
    if len(media_types(name)) > 1:
        headers["Vary"] = "Accept"
    return Response(content, headers=headers, media_type=media_type)


@lru_cache(maxsize=128)
def choose(accept: str, name: str) -> str:
    """The route's type that the caller likes best. Ties go to one named outright, or the first."""
    offered = media_types(name)
    with suppress(MimeTypeParseException):
        if best := JSON if offered == (JSON,) else best_match(offered[::-1], accept or "*/*"):
            return str(best)
    raise not_acceptable(name)


def _header(request: Request, name: str) -> str:
    """All of its lines, in lower case."""
    return ",".join(request.headers.getlist(name)).lower()


_PREFER = "`respond-async` makes a job of the request, whose result is the answer."


async def _prefer(_: Annotated[str, Header(alias="Prefer", description=_PREFER)] = "") -> None: ...


def _add(name: str, route: Route) -> None:
    question, is_always_job = route.question, route.job == "always"
    if isinstance(question, InParts):
        answer, responses = question.answer, {}
    else:
        answer, responses = get_type_hints(question.solve)["return"], openapi.answered_in(name)
    schema = openapi.DescribedAs(question.request)
    examples = {title: {"value": body} for title, body in route.examples.items()}
    summary, _, description = cleandoc(route.doc).partition("\n\n")

    async def endpoint(body: Annotated[bytes, schema, Body(openapi_examples=examples)]) -> None: ...

    router.add_api_route(
        f"/{name}",
        endpoint,
        methods=["POST"],
        name=name,
        tags=[route.tag],
        summary=summary,
        description=description,
        dependencies=[Depends(_prefer)] if route.job == "optional" else [],
        status_code=202 if is_always_job else 200,
        response_model=None if is_always_job else openapi.described(answer),
        responses=responses | ({} if route.job == "never" else openapi.accepted_as_job(answer)),
        route_class_override=QuestionRoute,
    )


for entry in ROUTES.items():
    _add(*entry)
