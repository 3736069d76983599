"""The explorer: its page at /, and its files under /explorer."""

import gzip
from functools import cache
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from tauwise_api.requests import resources_of
from tauwise_service.cache import key_of
from tauwise_solver.cost import CostClass

FOLDER = Path(__file__).parents[1] / "explorer"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    # Browsers ask again each time, so that an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}


class Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(HEADERS)
        return response


@cache
def zipped_vega() -> bytes:
    """Vega, Vega-Lite and Vega-Embed: the very versions that draw the server's figures."""
    import vl_convert

    return gzip.compress(vl_convert.javascript_bundle(None).encode())  # type: ignore[arg-type]


files = Files(directory=FOLDER)
router = APIRouter()


@router.get("/", include_in_schema=False)
async def page(request: Request) -> Response:
    return await files.get_response("index.html", request.scope)


# Or the folder's files would take a HEAD, and find nothing.
@router.api_route("/explorer/vega.js", methods=["GET", "HEAD"], include_in_schema=False)
async def vega(request: Request) -> Response:
    release = version("vl-convert-python")
    headers = HEADERS | {"ETag": f'W/"{release}"', "Vary": "Accept-Encoding"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    # Bundling holds the interpreter lock for about a second.
    key = key_of("vega", release)
    script, _ = await resources_of(request).cache.answer(key, CostClass.DRAWING, zipped_vega)
    if "gzip" in request.headers.get("accept-encoding", ""):
        headers["Content-Encoding"] = "gzip"
    else:
        script = gzip.decompress(script)
    return Response(script, headers=headers, media_type="text/javascript")
