"""What one server process owns while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tauwise_service.cache.tiers import Cache
from tauwise_service.executors import Allowance, Executors
from tauwise_service.jobs.local import LocalBackend
from tauwise_service.jobs.service import JobService
from tauwise_service.settings import MIB, Settings
from tauwise_solver.warmup import warm_up

if TYPE_CHECKING:
    from tauwise_service.cache.on_redis import SharedCache


@dataclass(frozen=True)
class Resources:
    settings: Settings
    executors: Executors
    cache: Cache
    shared_cache: "SharedCache | None"
    jobs: JobService
    body_bytes: Allowance
    """Memory for the large request bodies that are being read or waiting their turn."""
    uploads: Allowance


@asynccontextmanager
async def open_resources(settings: Settings, *, may_fork: bool) -> AsyncIterator[Resources]:
    """Everything that is opened here is closed in reverse order."""
    warm_up()
    async with AsyncExitStack() as stack:
        executors = Executors(settings, may_fork=may_fork)
        stack.callback(executors.close)
        if settings.redis_url:
            shared, jobs = await _on_redis(settings, settings.redis_url.get_secret_value(), stack)
        else:
            shared, jobs = None, _local_jobs(settings, stack)
        stack.callback(jobs.close)
        yield Resources(
            settings=settings,
            executors=executors,
            cache=Cache(settings.cache_mib * MIB, shared, executors),
            shared_cache=shared,
            jobs=jobs,
            body_bytes=Allowance("large request bodies", 64 * MIB),
            uploads=Allowance("uploads", 1 + settings.heavy_queue),
        )


async def _on_redis(
    settings: Settings, url: str, stack: AsyncExitStack
) -> tuple["SharedCache", JobService]:
    from tauwise_service.cache.on_redis import SharedCache
    from tauwise_service.jobs.on_redis import RedisBackend

    shared = SharedCache(url, settings.cache_ttl_seconds)
    stack.push_async_callback(shared.close)
    await shared.probe()
    stack.callback(asyncio.create_task(shared.watch()).cancel)
    return shared, JobService(settings, RedisBackend(settings, url), is_up=lambda: shared.available)


def _local_jobs(settings: Settings, stack: AsyncExitStack) -> JobService:
    folder = settings.shared_folder or stack.enter_context(TemporaryDirectory(prefix="tauwise-"))
    return JobService(settings, LocalBackend(settings, Path(folder)), is_up=lambda: True)
