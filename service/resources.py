"""What one server process owns while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from service.jobs.desk import JobDesk
from service.jobs.local import LocalBackend
from service.jobs.records import Backend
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
    jobs: JobDesk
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
        jobs = JobDesk(settings, _job_backend(settings, stack), shared)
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


def _job_backend(settings: Settings, stack: AsyncExitStack) -> Backend:
    if settings.redis_url is None:
        folder = settings.shared_folder or stack.enter_context(TemporaryDirectory("", "tauwise-"))
        return LocalBackend(settings, Path(folder))
    from service.jobs.on_redis import RedisBackend

    redis = Redis.from_url(
        settings.redis_url.get_secret_value(),
        socket_timeout=1,
        socket_connect_timeout=1,
        retry=Retry(NoBackoff(), 0),
    )
    return RedisBackend(settings, redis)
