"""Records as JSON. Every answer is written here, so it has the same bytes on every path."""

import orjson


def to_json(record: object) -> bytes:
    # The questions that serve as cache keys hold pydantic models, whose fields `vars` gives.
    return orjson.dumps(record, default=vars, option=orjson.OPT_SERIALIZE_NUMPY)
