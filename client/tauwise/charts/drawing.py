"""Turns a chart into a file's bytes.

vl-convert holds the interpreter lock throughout, so a server calls it in another process.
"""

import os
import subprocess
import sys
from functools import cache

import orjson

from tauwise._errors import require_extra
from tauwise._typing import Json

VEGA_LITE, SVG, PNG = "application/vnd.vegalite.v6+json", "image/svg+xml", "image/png"

_first_to_draw = cache(os.getpid)
_TO_SVG = """
import sys, vl_convert
spec = sys.stdin.buffer.read().decode()
sys.stdout.buffer.write(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode())
"""


def draw(chart: Json, media_type: str) -> bytes:
    if media_type != VEGA_LITE and "readings" in chart.get("datasets", ()):
        # No pointer reads a file, and the strips for it would be a third of an SVG.
        chart = chart | {"datasets": chart["datasets"] | {"readings": []}}
    spec = orjson.dumps(chart, option=orjson.OPT_SERIALIZE_NUMPY)
    if media_type == VEGA_LITE:
        return spec
    require_extra("charts", "vl_convert")
    import vl_convert

    if _first_to_draw() == os.getpid():
        svg = vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[])
    else:
        # vl-convert's thread does not survive a fork, so a child of one that has drawn starts anew.
        svg = subprocess.check_output([sys.executable, "-P", "-c", _TO_SVG], input=spec).decode()
    return svg.encode() if media_type == SVG else vl_convert.svg_to_png(svg, scale=2)
