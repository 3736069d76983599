"""Turns a chart into a file's bytes.

vl-convert holds the interpreter lock throughout, so a server calls it in another process.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import orjson

from tauwise_service.charts.parts import Spec

Q = TypeVar("Q")
A = TypeVar("A")

VEGA_LITE, SVG, PNG = "application/vnd.vegalite.v6+json", "image/svg+xml", "image/png"


def figures(chart: Callable[[Q, A], Spec]) -> dict[str, Callable[[Q, A], bytes]]:
    """A route's `representations`: its chart as SVG, as PNG, and as Vega-Lite for pages."""

    def write(media_type: str, question: Q, answer: A) -> bytes:
        return draw(chart(question, answer), media_type)

    return {media_type: partial(write, media_type) for media_type in (SVG, PNG, VEGA_LITE)}


def draw(chart: Spec, media_type: str) -> bytes:
    spec = orjson.dumps(chart, option=orjson.OPT_SERIALIZE_NUMPY)
    if media_type == VEGA_LITE:
        return spec
    import vl_convert

    svg = vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[])
    return svg.encode() if media_type == SVG else vl_convert.svg_to_png(svg, scale=2)
