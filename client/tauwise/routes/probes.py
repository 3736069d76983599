"""The answers that tell a supervisor whether the service is well."""

from dataclasses import dataclass
from typing import Literal

RedisState = Literal["ok", "full", "unavailable", "not_configured"]


@dataclass
class Health:
    """The process is alive."""

    status: Literal["ok"] = "ok"


@dataclass
class Readiness:
    """The server can answer questions."""

    status: Literal["ok", "degraded"] = "ok"
    """`degraded` when Redis is away or full: answers still come, but no job can start."""
    redis: RedisState = "not_configured"


PROBES = {"/healthz": Health(), "/readyz": Readiness()}
"""With their answers where there is no Redis."""
