"""How one of the solver's questions becomes a route."""

from collections.abc import Callable, Coroutine
from inspect import cleandoc
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from tauwise.charts.representations import JSON, media_types
from tauwise_api.bodies import Body
from tauwise_api.dependencies import Owner, PrefersJob, Running, resources_of
from tauwise_api.negotiation import choose
from tauwise_api.openapi import DescribedAs, accepted_as_job, answered_in, described, with_examples
from tauwise_service import answering
from tauwise_service.executors import Share
from tauwise_service.resources import Resources
from tauwise_solver.ask import QUESTIONS, REQUESTS
from tauwise_solver.encoding import to_json


class QuestionRoute(APIRoute):
    """A route, named for a question, whose body is read within limits and passed on as it came.

    The solver validates it, which for a large one must not happen on the event loop. A body that
    is known to the cache is answered from there.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, name = super().get_route_handler(), self.name
        limit = REQUESTS[name].max_bytes
        always_at_once = name in QUESTIONS and 202 not in self.responses

        async def read_then_handle(request: Request) -> Response:
            resources = await resources_of(request)
            with Share(resources.body_bytes) as memory:
                body = await Body(request, limit, memory).whole()
                if always_at_once and len(body) <= answering.SMALL_BYTES:
                    media_type = _preferred(request, name)
                    if content := answering.recall(resources, name, body, media_type):
                        return _response(name, content, media_type, is_hit=True)
                return await handle(_Unparsed(request, body))

        return read_then_handle


class _Unparsed(Request):
    def __init__(self, request: Request, body: bytes) -> None:
        scope = request.scope
        # The declared type makes no difference here, and FastAPI would take long over parsing it.
        scope["headers"] = [header for header in scope["headers"] if header[0] != b"content-type"]
        super().__init__(scope, request.receive)
        # FastAPI would call an empty body missing, and the solver's message says more.
        self._text = body or b" "

    async def body(self) -> bytes:
        return self._text


def add_question(
    router: APIRouter,
    name: str,
    *,
    summary: str,
    description: str,
    examples: dict[str, Any],
    may_be_job: bool = False,
) -> None:
    """Serve one of the solver's `QUESTIONS`. The tests post each example and expect an answer."""
    question = QUESTIONS[name]
    body_schema = DescribedAs(question.request), with_examples(examples)
    answer = get_type_hints(question.solve)["return"]

    async def at_once(
        body: Annotated[bytes, body_schema[0], body_schema[1]], request: Request
    ) -> Response:
        return await answered(request, name, body)

    async def at_once_or_as_job(
        body: Annotated[bytes, body_schema[0], body_schema[1]],
        request: Request,
        as_job: PrefersJob,
        resources: Running,
        owner: Owner,
    ) -> Response:
        if as_job:
            return await accepted(resources, name, body, owner)
        return await answered(request, name, body)

    router.add_api_route(
        f"/{name}",
        at_once_or_as_job if may_be_job else at_once,
        methods=["POST"],
        name=name,
        summary=summary,
        description=cleandoc(description),
        response_model=described(answer),
        responses=answered_in(media_types(name)) | (accepted_as_job(answer) if may_be_job else {}),
        route_class_override=QuestionRoute,
    )


async def answered(request: Request, name: str, body: bytes) -> Response:
    """The answer in the form that the caller likes best."""
    media_type = _preferred(request, name)
    content, source = await answering.answer(await resources_of(request), name, body, media_type)
    return _response(name, content, media_type, is_hit=source != "solver")


def _preferred(request: Request, name: str) -> str:
    if len(offered := media_types(name)) == 1:
        return JSON
    lines = [value for header, value in request.scope["headers"] if header == b"accept"]
    return choose(b",".join(lines).decode("latin-1"), offered)


def _response(name: str, content: bytes, media_type: str, *, is_hit: bool) -> Response:
    headers = {"Cache-Status": "tauwise; hit" if is_hit else "tauwise; fwd=miss"}
    if len(media_types(name)) > 1:
        headers["Vary"] = "Accept"
    return Response(content, headers=headers, media_type=media_type)


async def accepted(resources: Resources, name: str, body: bytes, owner: str) -> Response:
    job = await answering.start_job(resources, name, body, owner)
    return Response(to_json(job), 202, {"Location": f"/v1/jobs/{job.id}"}, JSON)
