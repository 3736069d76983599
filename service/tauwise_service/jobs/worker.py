"""`tauwise worker`: an RQ worker that takes over a dead one's part within seconds."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from redis import Redis
from redis.backoff import ConstantBackoff, NoBackoff
from redis.exceptions import RedisError
from redis.retry import Retry
from rq import Queue, Worker, get_current_job
from rq.exceptions import StopRequested
from rq.intermediate_queue import IntermediateQueue
from rq.job import Job
from rq.serializers import JSONSerializer

from tauwise_service.jobs.on_redis import QUEUE, RedisStore
from tauwise_service.jobs.perform import give_up, perform, preload
from tauwise_service.jobs.records import JobsUnavailable
from tauwise_service.logs import log
from tauwise_service.redis_faults import CLUSTER_TEST, WRITE_TEST, cause_of

BEAT_SECONDS = 2
PRESUMED_DEAD_SECONDS = 7


def run_part(job_id: str, part: int) -> None:
    queued = get_current_job()
    assert queued is not None
    perform(RedisStore(queued.connection), job_id, part)


class _Part(Job):
    """RQ would import the function that a part names, which ties stored jobs to our layout."""

    @property
    def func(self) -> Callable[[str, int], None]:
        return run_part


class _Handover(IntermediateQueue):
    """Holds a part for the moment between leaving the queue and starting. RQ waits a minute."""

    def should_be_cleaned_up(self, job_id: str) -> bool:
        since = self.get_first_seen(job_id)
        patience = timedelta(seconds=PRESUMED_DEAD_SECONDS)
        return since is not None and datetime.now(UTC) - since > patience


class _Queue(Queue):
    @property
    def intermediate_queue(self) -> IntermediateQueue:
        return _Handover(self.key, connection=self.connection)


class _Worker(Worker):
    @property
    def dequeue_timeout(self) -> int:
        return BEAT_SECONDS

    @property
    def was_told_to_stop(self) -> bool:
        return self._shutdown_requested_date is not None

    def request_stop(self, signum: int, frame: object) -> None:
        """SIGTERM lets the part finish. Ctrl-C leaves it to another worker, as a kill would."""
        if signum == signal.SIGINT:
            if self.horse_pid:
                with suppress(ProcessLookupError):
                    os.kill(self.horse_pid, signal.SIGKILL)
            os._exit(128 + signum)
        super().request_stop(signum, frame)  # type: ignore[no-untyped-call]

    def get_heartbeat_ttl(self, job: Job, working_time: float = 0.0) -> int:
        return PRESUMED_DEAD_SECONDS

    def run_maintenance_tasks(self) -> None:
        (queue,) = self.queues
        # A worker that died holding one of these would put off every rescue by minutes.
        for lock in (queue.registry_cleaning_key, queue.started_job_registry.cleanup_lock_key):
            if self.connection.ttl(lock) > PRESUMED_DEAD_SECONDS:
                self.connection.expire(lock, PRESUMED_DEAD_SECONDS)
        super().run_maintenance_tasks()  # type: ignore[no-untyped-call]
        store = RedisStore(self.connection)
        for part_id in queue.failed_job_registry.get_job_ids():
            if part := queue.fetch_job(part_id):
                give_up(store, part.args[0])
                part.delete()
        store.delete_expired()


def work(redis_url: str) -> None:
    """Work until a signal says stop. RQ quits when Redis fails it; this starts it again."""
    preload()
    log.info("The worker is ready")
    logged = None
    with suppress(StopRequested):
        while True:
            try:
                _check(redis_url)
                logged = None
                worker = _worker(redis_url)
                try:
                    worker.work(logging_level="WARNING")
                finally:
                    if worker.was_told_to_stop:
                        raise StopRequested
            except (RedisError, JobsUnavailable) as error:
                cause = cause_of(error) if isinstance(error, RedisError) else error.cause
                if cause != logged:
                    log.warning("%s. The worker keeps trying.", logged := cause)
            time.sleep(1)


def _check(redis_url: str) -> None:
    """Meet a fault here, where it can be named, rather than somewhere inside RQ."""
    redis: Any = Redis.from_url(redis_url, retry=Retry(NoBackoff(), 0))
    with redis:
        redis.execute_command(*CLUSTER_TEST)
        # RQ cannot start on a full Redis, so its upkeep would never make room.
        RedisStore(redis).delete_expired()
        redis.execute_command(*WRITE_TEST)


def _worker(redis_url: str) -> _Worker:
    worker = _Worker(
        [QUEUE],
        # The retries carry a running part over a quick restart of Redis.
        connection=Redis.from_url(redis_url, retry=Retry(ConstantBackoff(0.5), 10)),
        queue_class=_Queue,
        job_class=_Part,
        serializer=JSONSerializer,
        job_monitoring_interval=BEAT_SECONDS,
        maintenance_interval=BEAT_SECONDS - 1,
    )
    worker.max_connection_wait_time = BEAT_SECONDS
    return worker
