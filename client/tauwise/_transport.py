"""One request method, behind which stands a server or this process."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    body: bytes | Path | None = None
    """JSON, or a file to upload."""
    query: dict[str, Any] = field(default_factory=dict)
    media_type: str | None = None
    """The form of the answer, if it is not JSON."""
    as_job: bool = False


@dataclass(frozen=True)
class Reply:
    content: bytes
    notes: list[str] = field(default_factory=list)
    """What the reader of an uploaded file has to say."""


class Transport(Protocol):
    def send(self, call: Call) -> Reply:
        """Raises `ServiceError` unless the call succeeds."""

    def close(self) -> None: ...
