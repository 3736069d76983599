"""What FastAPI's generator needs to describe the routes, and what client generators need of it."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, NewType

import orjson
from fastapi import Depends, FastAPI, Query
from fastapi.routing import APIRoute
from pydantic import ConfigDict, GetJsonSchemaHandler, SkipValidation, TypeAdapter
from pydantic_core import CoreSchema
from pydantic_core.core_schema import chain_schema

from tauwise._typing import Json
from tauwise.routes.answering import JSON, media_types
from tauwise.routes.jobs import Job
from tauwise_api.problems import MEDIA_TYPE
from tauwise_solver.refusal import ProblemDocument

Responses = dict[int | str, Json]

INTRODUCTION = """\
Given only a dataset's statistics, tauwise forecasts a linear classifier's parameters and class \
errors, and recommends the threshold or margin ratio τ that repairs them. Start with \
`POST /v1/recommend`.

Errors are fractions from 0 to 1. A value that is undefined or overflows is null. A request with \
no answer gets an RFC 9457 problem document, with a stable `code` and the `field` at fault."""

_DOCUMENTED = ConfigDict(
    use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
)


@dataclass(frozen=True)
class DescribedAs:
    """Annotates JSON that travels as bytes with the type that it holds."""

    kind: Any

    def __get_pydantic_json_schema__(self, _: CoreSchema, handler: GetJsonSchemaHandler) -> Json:
        # As the one step of a chain it is referred to by name, where alone it would be copied in.
        return handler(chain_schema([_core_schema(self.kind)]))


@cache
def _core_schema(kind: Any) -> CoreSchema:
    # Under another name a plain dataclass takes a configuration, and its docstrings are read.
    renamed: Any = NewType
    return TypeAdapter(renamed("Described", kind), config=_DOCUMENTED).core_schema


def described(answer: Any) -> Any:
    """A `response_model` that costs nothing until the reference is asked for."""
    return Annotated[Any, DescribedAs(answer)]


def described_query(model: Any) -> Any:
    """A dependency that only lists the parameters, for a route that reads them by `options_in`."""

    async def listed(_: Annotated[model, Query(), SkipValidation]) -> None: ...

    return Depends(listed)


def answered_in(name: str) -> Responses:
    """The other forms are named in words: as `content` they cost generated clients JSON's type."""
    others = ", ".join(f"`{media_type}`" for media_type in media_types(name) if media_type != JSON)
    forms = f"The answer. By `Accept` it also comes as {others}." if others else "The answer."
    said = "`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same."
    return {200: {"description": forms, "headers": _header("Cache-Status", said)}}


def accepted_as_job(answer: Any) -> Responses:
    said = f"A job has been made. Follow `Location` until it has a {answer.__name__} as `result`."
    location = _header("Location", "`/v1/jobs/{id}`")
    return {202: {"description": said, "model": described(Job), "headers": location}}


def _header(name: str, description: str) -> Json:
    return {name: {"description": description, "schema": {"type": "string"}}}


_PROBLEMS = {
    "422": "An input is invalid, or the question has no answer.",
    "4XX": "The request is malformed, too large, or not allowed.",
    "503": "Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.",
}
PROBLEMS: Responses = {
    status: {"description": text, "model": described(ProblemDocument)}
    for status, text in _PROBLEMS.items()
}


def operation_id(route: APIRoute) -> str:
    return "_".join([min(route.methods or ()).lower(), *re.findall(r"\w+", route.path_format)])


def document(app: FastAPI) -> Json:
    """FastAPI's document, with what it cannot know: the gateway's keys, and the problems' type."""
    whole = FastAPI.openapi(app)
    for path, operations in whole["paths"].items():
        for operation in operations.values() if path.startswith("/v1") else ():
            operation["security"] = [{}, {"key": []}]
            for status in _PROBLEMS:
                content = operation["responses"][status]["content"]
                content[MEDIA_TYPE] = content.pop(JSON)
    said = "Needed when the server sets TAUWISE_API_KEYS."
    key = {"type": "http", "scheme": "bearer", "description": said}
    whole["components"]["securitySchemes"] = {"key": key}
    for schema in whole["components"]["schemas"].values():
        _suit_generators(schema)
    return whole


def _suit_generators(schema: Json) -> None:
    """openapi-python-client drops answers whose titles clash, and openapi-typescript makes a field
    with a default required. Titles only repeat names, and a default is as clear in words."""
    for part in (schema, *schema.get("properties", {}).values()):
        part.pop("title", None)
        if (default := part.pop("default", None)) is not None and "const" not in part:
            said = f"Default: `{orjson.dumps(default).decode()}`."
            part["description"] = f"{part.get('description', '')} {said}".strip()
