"""What one server process owns while it runs."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tauwise_service.cache.tiers import Cache
from tauwise_service.executors import Allowance, Executors
from tauwise_service.jobs.local import LocalBackend
from tauwise_service.jobs.service import JobService
from tauwise_service.scratch import server_folder
from tauwise_service.settings import MIB, Settings
from tauwise_service.worker_process import when_orphaned
from tauwise_solver.warmup import warm_up

if TYPE_CHECKING:
    from tauwise_service.cache.on_redis import SharedCache
    from tauwise_service.redis_health import RedisHealth

CONNECT_SECONDS = 3
"""How long start-up waits for Redis before it goes on without."""


@dataclass(frozen=True)
class Resources:
    settings: Settings
    executors: Executors
    cache: Cache
    redis: "RedisHealth | None"
    jobs: JobService
    body_bytes: Allowance
    """Memory for the large request bodies that are being read or waiting their turn."""
    upload_bytes: Allowance
    """Likewise, room in the temporary folder for files."""


@asynccontextmanager
async def open_resources(settings: Settings, *, may_fork: bool) -> AsyncIterator[Resources]:
    """Everything that is opened here is closed in reverse order."""
    warm_up()
    async with AsyncExitStack() as stack:
        executors = Executors(settings, may_fork=may_fork)
        stack.callback(executors.close)
        if settings.shared_folder:
            when_orphaned(lambda: os.kill(os.getpid(), signal.SIGTERM))
        if url := settings.redis_url:
            shared, redis, jobs = await _on_redis(settings, url.get_secret_value(), stack)
        else:
            folder = settings.shared_folder or stack.enter_context(server_folder())
            shared, redis, jobs = None, None, JobService(settings, LocalBackend(settings, folder))
        stack.callback(jobs.close)
        files = 1 + settings.heavy_queue
        yield Resources(
            settings=settings,
            executors=executors,
            cache=Cache(settings.cache_mib * MIB, shared, executors),
            redis=redis,
            jobs=jobs,
            body_bytes=Allowance("large request bodies", 64 * MIB),
            upload_bytes=Allowance("uploads", files * settings.max_upload_mib * MIB),
        )


async def _on_redis(
    settings: Settings, url: str, stack: AsyncExitStack
) -> tuple["SharedCache", "RedisHealth", JobService]:
    from tauwise_service.cache.on_redis import SharedCache
    from tauwise_service.jobs.on_redis import RedisBackend
    from tauwise_service.redis_health import RedisHealth
    from tauwise_service.redis_link import Link

    def keep_running(work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        stack.push_async_callback(asyncio.wait, [task])
        stack.callback(task.cancel)

    for_cache, for_health = links = Link(url), Link(url)
    for link in links:
        keep_running(link.keep_open())
    with suppress(TimeoutError):
        async with asyncio.timeout(CONNECT_SECONDS):
            for link in links:
                await link.tried.wait()
    health = RedisHealth(for_health)
    await health.check()
    keep_running(health.watch())
    jobs = JobService(settings, RedisBackend(settings, url), health.check)
    return SharedCache(for_cache, health, settings.cache_ttl_seconds), health, jobs
