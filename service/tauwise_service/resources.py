"""What one server process owns while it runs."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from tauwise.routes.jobs import MIB
from tauwise_service.cache import Cache
from tauwise_service.executors import Allowance, Executors
from tauwise_service.jobs.local import LocalJobs
from tauwise_service.jobs.service import JobService
from tauwise_service.scratch import server_folder
from tauwise_service.settings import Settings
from tauwise_service.worker_process import when_orphaned
from tauwise_solver.warmup import warm_up


@dataclass(frozen=True)
class Resources:
    settings: Settings
    executors: Executors
    cache: Cache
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
        if url := settings.redis_url and settings.redis_url.get_secret_value():
            from tauwise_service.jobs.on_redis import RedisStore
            from tauwise_service.redis_cache import RedisCache

            redis = RedisCache(url, settings.cache_ttl_seconds)
            await redis.keep_open(stack)
            jobs = JobService(settings, RedisStore.at(url), redis.check)
        else:
            folder = settings.shared_folder or stack.enter_context(server_folder())
            redis, jobs = None, JobService(settings, LocalJobs(settings, folder))
        stack.callback(jobs.close)
        files = 1 + settings.heavy_queue
        yield Resources(
            settings=settings,
            executors=executors,
            cache=Cache(settings.cache_mib * MIB, redis, executors),
            jobs=jobs,
            body_bytes=Allowance("large request bodies", 64 * MIB),
            upload_bytes=Allowance("uploads", files * settings.max_upload_mib * MIB),
        )
