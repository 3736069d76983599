"""Whether Redis can be used, for the probes, the log and the job routes."""

import asyncio
import logging
from typing import Literal

from tauwise_service.redis_faults import FULL, WRITE_TEST, cause_of
from tauwise_service.redis_link import Link

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.5
PATIENCE_SECONDS = 0.2


class RedisHealth:
    """It has a link of its own, where no large answer stands before a check."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._fault: str | None = None

    @property
    def state(self) -> Literal["ok", "full", "unavailable"]:
        return "ok" if self._fault is None else "full" if self._fault == FULL else "unavailable"

    async def check(self) -> str | None:
        """Why jobs cannot even be read just now, if they cannot."""
        link = self._link
        reply = await link.ask(*WRITE_TEST, within=max(PATIENCE_SECONDS, 2 * link.round_trip))
        fault = link.fault or (cause_of(reply) if isinstance(reply, Exception) else None)
        if fault and fault != self._fault:
            log.warning("%s. Answers still come, but no job can start.", fault)
        elif self._fault and not fault:
            log.info("Redis is back")
        self._fault = fault
        return None if fault == FULL else fault

    async def watch(self) -> None:
        """Keep `state` true to life, until cancelled."""
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            await self.check()
