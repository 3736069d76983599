"""Turns a chart into a file's bytes.

vl-convert holds the interpreter lock throughout, so a server calls it in another process.
"""

import os
import subprocess
import sys
from functools import cache
from typing import Any

import orjson

VEGA_LITE, SVG, PNG = "application/vnd.vegalite.v6+json", "image/svg+xml", "image/png"

_first_to_draw = cache(os.getpid)


def draw(chart: dict[str, Any], media_type: str) -> bytes:
    if media_type != VEGA_LITE and "readings" in chart.get("datasets", ()):
        # No pointer reads a file, and the strips for it would be a third of an SVG.
        chart = chart | {"datasets": chart["datasets"] | {"readings": []}}
    spec = orjson.dumps(chart, option=orjson.OPT_SERIALIZE_NUMPY)
    if media_type == VEGA_LITE:
        return spec
    if _first_to_draw() == os.getpid():
        return _render(spec, media_type)
    # vl-convert's thread does not survive a fork, so a child of one that has drawn starts afresh.
    return subprocess.check_output([sys.executable, "-P", __file__, media_type], input=spec)


def _render(spec: bytes, media_type: str) -> bytes:
    import vl_convert

    svg = vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[])
    return svg.encode() if media_type == SVG else vl_convert.svg_to_png(svg, scale=2)


if __name__ == "__main__":
    sys.stdout.buffer.write(_render(sys.stdin.buffer.read(), sys.argv[1]))
