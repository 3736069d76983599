"""Turns a chart into a file's bytes.

vl-convert holds the interpreter lock throughout, so a server calls it in another process.
"""

import orjson

from tauwise.charts.parts import Spec

VEGA_LITE, SVG, PNG = "application/vnd.vegalite.v6+json", "image/svg+xml", "image/png"


def draw(chart: Spec, media_type: str) -> bytes:
    if media_type != VEGA_LITE and "readings" in chart.get("datasets", ()):
        # No pointer reads a file, and the strips for it would be a third of an SVG.
        chart = chart | {"datasets": chart["datasets"] | {"readings": []}}
    spec = orjson.dumps(chart, option=orjson.OPT_SERIALIZE_NUMPY)
    if media_type == VEGA_LITE:
        return spec
    import vl_convert

    svg = vl_convert.vegalite_to_svg(spec.decode(), allowed_base_urls=[])
    return svg.encode() if media_type == SVG else vl_convert.svg_to_png(svg, scale=2)
