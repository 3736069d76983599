"""The OpenAPI document, made from the routes. `python -m tauwise_api.openapi` prints it as YAML."""

import re
import sys
from collections.abc import Iterable
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

from tauwise_api.catalogue import all_routes
from tauwise_api.job_state import Job
from tauwise_api.negotiation import JSON
from tauwise_api.problems import MEDIA_TYPE, ProblemDocument
from tauwise_api.route import BodyRoute, QuestionRoute, Route, UploadRoute
from tauwise_api.uploads import FORM

Json = dict[str, Any]

INTRODUCTION = """\
Given only a dataset's statistics, tauwise forecasts a linear classifier's parameters and class \
errors, and recommends the threshold or margin ratio τ that repairs them. Start with \
`POST /v1/recommend`.

Errors are fractions from 0 to 1. A value that is undefined or overflows is null. A request with \
no answer gets an RFC 9457 problem document, with a stable `code` and the `field` at fault."""

TAGS = ["Recommendations", "Questions", "Jobs", "Operations"]
PROBLEMS = {
    "422": "An input is invalid, or the question has no answer.",
    "4XX": "The request is malformed, too large, or not allowed.",
    "503": "Overloaded, or Redis is needed and away. Come back after `Retry-After` seconds.",
}
CACHE_STATUS = {
    "description": "`tauwise; hit` or `tauwise; fwd=miss` (RFC 9211). The body is the same.",
    "schema": {"type": "string"},
}
PREFER = {
    "name": "Prefer",
    "in": "header",
    "description": "`respond-async` makes a job of the request, whose result is the JSON answer.",
    "schema": {"type": "string", "examples": ["respond-async"]},
}


class _Untitled(GenerateJsonSchema):
    """Leaves out the titles that only repeat a field's name."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document() -> Json:
    routes = sorted(all_routes(), key=lambda r: (r.tag not in TAGS or TAGS.index(r.tag), r.path))
    schemas, components = _schemas(
        requests=[route.request for route in routes if route.request],
        answers=[ProblemDocument, *(route.answer for route in routes)],
    )
    paths: Json = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "tauwise",
            "version": version("tauwise-server"),
            "description": INTRODUCTION,
            "license": {"name": "MIT", "identifier": "MIT"},
        },
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {
                f"HttpError{status}": {
                    "description": text,
                    "content": {MEDIA_TYPE: {"schema": schemas[ProblemDocument]}},
                }
                for status, text in PROBLEMS.items()
            },
            "securitySchemes": {
                "key": {
                    "type": "http",
                    "scheme": "bearer",
                    "description": "Needed when the server sets TAUWISE_API_KEYS.",
                }
            },
        },
    }


def _operation(route: Route, schemas: dict[Any, Json]) -> Json:
    content: Json = {media_type: {} for media_type in route.media_types}
    if JSON in content:
        content[JSON] = {"schema": schemas[route.answer]}
    success: Json = {"description": route.summary, "content": content}
    operation: Json = {
        "operationId": "_".join([route.method.lower(), *re.findall(r"\w+", route.path)]),
        "tags": [route.tag],
        "summary": route.summary,
        "description": cleandoc(route.description),
        "parameters": _parameters(route),
        "responses": {str(route.status): success},
    }
    if isinstance(route, QuestionRoute):
        success["headers"] = {"Cache-Status": CACHE_STATUS}
    if isinstance(route, BodyRoute) and route.as_job:
        operation["responses"]["202"] = _accepted(schemas[Job], schemas[route.answer])
        if route.status != 202:
            operation["parameters"].append(PREFER)
    if route.request:
        examples = {title: {"value": body} for title, body in route.examples.items()}
        body = {JSON: {"schema": schemas[route.request], "examples": examples}}
        operation["requestBody"] = {"required": True, "content": body}
    if isinstance(route, UploadRoute):
        file = {"type": "string", "format": "binary"}
        form = {"type": "object", "properties": {"file": file}, "required": ["file"]}
        body = {"application/octet-stream": {"schema": file}, FORM: {"schema": form}}
        operation["requestBody"] = {"required": True, "content": body}
    if route.path.startswith("/v1"):
        operation["security"] = [{}, {"key": []}]
        for status in PROBLEMS:
            operation["responses"][status] = {"$ref": f"#/components/responses/HttpError{status}"}
    return operation


def _accepted(job: Json, answer: Json) -> Json:
    result = {"properties": {"result": {"anyOf": [answer, {"type": "null"}]}}}
    return {
        "description": "A job has been made. Follow `Location` until it has a `result`.",
        "headers": {"Location": {"description": "`/v1/jobs/{id}`", "schema": {"type": "string"}}},
        "content": {JSON: {"schema": {"allOf": [job, result]}}},
    }


def _parameters(route: Route) -> list[Json]:
    parameters: list[Json] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", route.path)
    ]
    if route.query:
        query = route.query.model_json_schema(schema_generator=_Untitled)
        for name, schema in query["properties"].items():
            required = name in query.get("required", ())
            parameter = {"name": name, "in": "query", "required": required, "schema": schema}
            parameter["description"] = schema.pop("description", "")
            if "examples" in schema:
                parameter["example"] = schema.pop("examples")[0]
            parameters.append(parameter)
    return parameters


def _schemas(*, requests: Iterable[Any], answers: Iterable[Any]) -> tuple[dict[Any, Json], Json]:
    """Each type's schema, and the named schemas that those refer to.

    The types become fields of two throwaway models, because that is how plain dataclasses, which
    know nothing of pydantic, come to have their attribute docstrings read.
    """
    config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )
    groups: dict[JsonSchemaMode, list[Any]] = {
        "serialization": list(dict.fromkeys(answers)),
        "validation": list(dict.fromkeys(requests)),
    }
    holders: list[tuple[type[BaseModel], JsonSchemaMode]] = []
    for mode, types in groups.items():
        fields: Json = {f"field{i}": (type_, ...) for i, type_ in enumerate(types)}
        holders.append((create_model(mode, __config__=config, **fields), mode))
    _, top = models_json_schema(
        holders, ref_template="#/components/schemas/{model}", schema_generator=_Untitled
    )
    components = top["$defs"]
    schemas: dict[Any, Json] = {}
    for mode, types in groups.items():
        schemas.update(zip(types, components.pop(mode)["properties"].values(), strict=True))
    return schemas, components


def as_yaml() -> str:
    import yaml

    class Readable(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
            return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    return yaml.dump(document(), Dumper=Readable, sort_keys=False, allow_unicode=True, width=100)


if __name__ == "__main__":
    sys.stdout.write(as_yaml())
