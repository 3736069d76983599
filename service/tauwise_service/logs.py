"""Logs as JSON lines on standard error. They hold no keys, bodies, queries or job ids."""

import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

log = logging.getLogger("tauwise_service")
request_id: ContextVar[str] = ContextVar("request_id", default="")


def configure(level: str) -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_JsonHandler()], force=True)
    logging.captureWarnings(True)
    # Other libraries stay at warnings: their chatter is long, and may quote what they are given.
    for name in (log.name, "uvicorn"):
        logging.getLogger(name).setLevel(level.upper())


def write(level: str, message: str, **fields: object) -> None:
    """Write one line. Called directly for each request, where `logging` would cost too much."""
    line = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    if current := request_id.get():
        line["request_id"] = current
    sys.stderr.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE).decode())


def stack_of(error: BaseException) -> list[str]:
    """Where it was raised, going on into the process that it came from, if it did."""
    frames = traceback.extract_tb(error.__traceback__)
    return [*(f"{f.filename}:{f.lineno} {f.name}" for f in frames), *vars(error).get("stack", ())]


class _JsonHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, object] = {"logger": record.name}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text can quote a caller's data, so only its type and path are kept.
            fields["error"] = type(error).__name__
            fields["stack"] = stack_of(error)
        write(record.levelname.lower(), record.getMessage(), **fields)
