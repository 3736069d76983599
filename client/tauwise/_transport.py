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


class Transport(Protocol):
    def send(self, call: Call) -> tuple[bytes, list[str]]:
        """The answer, and the notes of an uploaded file's reader. Or raises `ServiceError`."""

    def close(self) -> None: ...
