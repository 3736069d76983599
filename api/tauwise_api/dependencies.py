"""What routes are given. All are coroutines: FastAPI would run a plain function on a thread."""

from collections.abc import Iterable
from typing import Annotated, TypeVar

from fastapi import Depends, Header, Request

from tauwise_service.resources import Resources
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.base import Options
from tauwise_solver.requests.validation import LONGEST_NAME, parse_value

Query = TypeVar("Query", bound=Options)


async def resources_of(request: Request) -> Resources:
    resources: Resources = request.scope["state"]["resources"]
    return resources


async def owner_of(request: Request) -> str:
    """The gateway's digest of the caller's key."""
    owner: str = request.scope["owner"]
    return owner


async def prefers_job(
    request: Request,
    prefer: Annotated[
        str,
        Header(
            alias="Prefer",
            description="`respond-async` makes a job of the request, whose result is the answer.",
        ),
    ] = "",
) -> bool:
    # The parameter has only the first line of a header that may come in several.
    return "respond-async" in ",".join([prefer, *request.headers.getlist("prefer")]).lower()


def options_in(model: type[Query], request: Request, form: Iterable[tuple[str, str]] = ()) -> Query:
    """The query string and a form's fields, validated as `tauwise.InProcess` validates them."""
    values: dict[str, str] = {}
    for name, value in (*request.query_params.multi_items(), *form):
        if name in values:
            name = name[:LONGEST_NAME]
            raise Refusal("invalid_value", name, f"`{name}` is given twice.")
        values[name] = value
    return parse_value(model, values)


Running = Annotated[Resources, Depends(resources_of)]
Owner = Annotated[str, Depends(owner_of)]
PrefersJob = Annotated[bool, Depends(prefers_job)]
