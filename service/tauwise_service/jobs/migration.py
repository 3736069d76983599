"""Jobs that an earlier release accepted, made to ask what they asked then."""

import orjson

from tauwise_service.jobs.records import Spec
from tauwise_solver.ask import BATCH


def current_body(spec: Spec, body: bytes) -> bytes:
    """In version 1 an objective always spoke of the minority, and a bound was aimed at."""
    if spec.version > 1:
        return body
    request = orjson.loads(body)
    for study in request["requests"] if spec.question == BATCH else [request]:
        # A batch may hold anything at all: its requests are validated one by one.
        if isinstance(study, dict) and isinstance(study.get("objective"), dict):
            study["objective"] |= {"positive": "minority", "confidence": 0.5}
    return orjson.dumps(request)
