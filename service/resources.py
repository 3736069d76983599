"""What one server process owns while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from service.lanes import Allowance, Lanes
from service.memo import Memo
from service.settings import MIB, Settings
from service.shared_cache import SharedCache
from solver.warmup import warm_up


@dataclass(frozen=True)
class Resources:
    settings: Settings
    lanes: Lanes
    memo: Memo
    shared_cache: SharedCache | None
    body_bytes: Allowance
    """Memory for the large request bodies that are being read or waiting their turn."""
    uploads: Allowance


@asynccontextmanager
async def open_resources(settings: Settings) -> AsyncIterator[Resources]:
    """Everything that is opened here is closed in reverse order."""
    warm_up()
    async with AsyncExitStack() as stack:
        lanes = Lanes(settings)
        stack.callback(lanes.close)
        shared = None
        if settings.redis_url:
            shared = SharedCache(settings.redis_url.get_secret_value(), settings.cache_ttl_seconds)
            stack.push_async_callback(shared.close)
            await shared.probe()
            stack.callback(asyncio.create_task(shared.watch()).cancel)
        yield Resources(
            settings=settings,
            lanes=lanes,
            memo=Memo(settings.cache_mib * MIB, shared, lanes),
            shared_cache=shared,
            body_bytes=Allowance("large request bodies", 64 * MIB),
            uploads=Allowance("uploads", 1 + settings.heavy_queue),
        )
