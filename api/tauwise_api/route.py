"""How one of the solver's questions becomes a route."""

from collections.abc import Callable, Coroutine
from inspect import cleandoc
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from tauwise_api import bodies
from tauwise_api.dependencies import Owner, PrefersJob, Running, resources_of
from tauwise_api.negotiation import choose
from tauwise_api.openapi import DescribedAs, accepted_as_job, answered_in, described, with_examples
from tauwise_service import answering
from tauwise_service.executors import Share
from tauwise_service.representations import JSON, media_types
from tauwise_service.resources import Resources
from tauwise_solver.ask import QUESTIONS, REQUESTS
from tauwise_solver.encoding import to_json


class QuestionRoute(APIRoute):
    """A route, named for a question, whose body is read within limits and passed on as it came.

    The solver validates it, which for a large one must not happen on the event loop.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, limit = super().get_route_handler(), REQUESTS[self.name].max_bytes

        async def read_then_handle(request: Request) -> Response:
            with Share((await resources_of(request)).body_bytes) as memory:
                body = await bodies.read(request, limit, memory)
                return await handle(_Unparsed(request, body))

        return read_then_handle


class _Unparsed(Request):
    def __init__(self, request: Request, body: bytes) -> None:
        super().__init__(request.scope, request.receive)
        # FastAPI would call an empty body missing, and the solver's message says more.
        self._text = body or b" "

    async def body(self) -> bytes:
        return self._text

    json = body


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
    media_type, headers = JSON, {}
    if len(offered := media_types(name)) > 1:
        media_type = choose(",".join(request.headers.getlist("accept")), offered)
        headers["Vary"] = "Accept"
    content, source = await answering.answer(await resources_of(request), name, body, media_type)
    headers["Cache-Status"] = "tauwise; fwd=miss" if source == "solver" else "tauwise; hit"
    return Response(content, headers=headers, media_type=media_type)


async def accepted(resources: Resources, name: str, body: bytes, owner: str) -> Response:
    job = await answering.start_job(resources, name, body, owner)
    return Response(to_json(job), 202, {"Location": f"/v1/jobs/{job.id}"}, JSON)
