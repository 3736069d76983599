"""Records as JSON. Every answer is written here, so it has the same bytes on every path."""

import orjson


def to_json(record: object) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)
