"""What one server process owns while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from service.jobs.desk import JobDesk
from service.jobs.local import LocalBackend
from service.lanes import Allowance, Lanes
from service.memo import Memo
from service.settings import MIB, Settings
from solver.warmup import warm_up

if TYPE_CHECKING:
    from service.shared_cache import SharedCache


@dataclass(frozen=True)
class Resources:
    settings: Settings
    lanes: Lanes
    memo: Memo
    shared_cache: "SharedCache | None"
    jobs: JobDesk
    body_bytes: Allowance
    """Memory for the large request bodies that are being read or waiting their turn."""
    uploads: Allowance


@asynccontextmanager
async def open_resources(settings: Settings, *, may_fork: bool) -> AsyncIterator[Resources]:
    """Everything that is opened here is closed in reverse order."""
    warm_up()
    async with AsyncExitStack() as stack:
        lanes = Lanes(settings, may_fork=may_fork)
        stack.callback(lanes.close)
        if settings.redis_url:
            shared, jobs = await _on_redis(settings, settings.redis_url.get_secret_value(), stack)
        else:
            shared, jobs = None, _local_jobs(settings, stack)
        stack.callback(jobs.close)
        yield Resources(
            settings=settings,
            lanes=lanes,
            memo=Memo(settings.cache_mib * MIB, shared, lanes),
            shared_cache=shared,
            jobs=jobs,
            body_bytes=Allowance("large request bodies", 64 * MIB),
            uploads=Allowance("uploads", 1 + settings.heavy_queue),
        )


async def _on_redis(
    settings: Settings, url: str, stack: AsyncExitStack
) -> tuple["SharedCache", JobDesk]:
    from service.jobs.on_redis import RedisBackend
    from service.shared_cache import SharedCache

    shared = SharedCache(url, settings.cache_ttl_seconds)
    stack.push_async_callback(shared.close)
    await shared.probe()
    stack.callback(asyncio.create_task(shared.watch()).cancel)
    return shared, JobDesk(settings, RedisBackend(settings, url), is_up=lambda: shared.available)


def _local_jobs(settings: Settings, stack: AsyncExitStack) -> JobDesk:
    folder = settings.shared_folder or stack.enter_context(TemporaryDirectory(prefix="tauwise-"))
    return JobDesk(settings, LocalBackend(settings, Path(folder)), is_up=lambda: True)
