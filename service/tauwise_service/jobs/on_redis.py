"""Jobs in Redis, with their parts queued on RQ.

No key of a job has a time to live, so a `volatile-*` eviction policy can drop cached answers but
never a job. An index says when each expires, and servers and workers delete by it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry as Reconnect
from rq import Queue, Retry
from rq.serializers import JSONSerializer

from tauwise_service.executors import overloaded
from tauwise_service.jobs import records
from tauwise_service.jobs.perform import ATTEMPTS
from tauwise_service.jobs.records import Ending, Entry, JobsUnavailable, Snapshot, Spec, StoreFull
from tauwise_service.redis_faults import FULL, cause_of
from tauwise_service.redis_link import SOCKET_SECONDS
from tauwise_service.settings import Settings
from tauwise_solver.cost import MAX_PARTS

QUEUE = "tauwise"
INDEX = "tauwise:jobs"
FUNCTION = "tauwise_service.jobs.worker.run_part"
"""The name in each queued part. It is only a name: workers never import it."""

# Scripts, since a full Redis refuses any transaction, but lets a script that has deleted go on.
WRITE = """
if redis.call('HEXISTS', KEYS[1], 'body') == 1 then redis.call('HSET', KEYS[1], unpack(ARGV)) end
"""
END = """
if redis.call('HEXISTS', KEYS[1], 'body') == 1 then
    redis.call('DEL', KEYS[1])
    redis.call('HSET', KEYS[1], 'spec', ARGV[1], 'ending', ARGV[2], 'outcome', ARGV[3])
    redis.call('HSET', KEYS[2], ARGV[4], ARGV[5])
end
"""


@contextmanager
def _or_unavailable() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        cause = cause_of(error)
        raise (StoreFull if cause == FULL else JobsUnavailable)(cause) from None


class RedisStore:
    def __init__(self, redis: Redis) -> None:
        # The library's annotations do not tell a reply from an awaitable one.
        self._redis: Any = redis

    @classmethod
    def at(cls, url: str) -> "RedisStore":
        """For a server, which would rather refuse a request than try again."""
        timeouts = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}
        return cls(Redis.from_url(url, retry=Reconnect(NoBackoff(), 0), **timeouts))

    @_or_unavailable()
    def snapshot(self, job_id: str) -> Snapshot | None:
        pipeline = self._redis.pipeline(transaction=False).hget(INDEX, job_id).hkeys(_key(job_id))
        entry, names, (spec, ending) = pipeline.hmget(_key(job_id), "spec", "ending").execute()
        values = {"entry": entry, "spec": spec, "ending": ending}
        return records.snapshot_of(dict.fromkeys(map(bytes.decode, names)) | values)

    @_or_unavailable()
    def read(self, job_id: str, name: str) -> bytes | None:
        value: bytes | None = self._redis.hget(_key(job_id), name)
        return value

    @_or_unavailable()
    def write(self, job_id: str, name: str, value: bytes) -> None:
        self._redis.eval(WRITE, 1, _key(job_id), name, value)

    @_or_unavailable()
    def end(self, job_id: str, ending: Ending, outcome: bytes) -> None:
        if spec := self._redis.hget(_key(job_id), "spec"):
            entry = records.entry_once_ended(spec, outcome)
            self._redis.eval(END, 2, _key(job_id), INDEX, spec, ending, outcome, job_id, entry)

    @_or_unavailable()
    def entries(self) -> dict[str, Entry]:
        index = self._redis.hgetall(INDEX)
        return {job_id.decode(): Entry(**orjson.loads(entry)) for job_id, entry in index.items()}

    def delete_expired(self) -> None:
        if expired := [job_id for job_id, entry in self.entries().items() if entry.expired]:
            self._redis.delete(*map(_key, expired))
            self._redis.hdel(INDEX, *expired)

    @_or_unavailable()
    def submit(self, job_id: str, spec: Spec, body: bytes, entry: Entry, limits: Settings) -> None:
        """One transaction, so that a job is accepted with all its parts or not at all."""
        queue = Queue(QUEUE, connection=self._redis, serializer=JSONSerializer)
        parts = [
            Queue.prepare_data(
                FUNCTION,
                args=[job_id, part],
                description=spec.path,
                timeout=-1,  # The job function keeps its own time.
                result_ttl=0,
                retry=Retry(max=ATTEMPTS - 1, enqueue_at_front=True),
            )
            for part in range(spec.parts)
        ]

        def change(pipeline: Any) -> None:
            records.check_room(entry, RedisStore(pipeline).entries().values(), limits)
            pipeline.multi()
            pipeline.hset(_key(job_id), mapping={"spec": orjson.dumps(spec), "body": body})
            pipeline.hset(INDEX, job_id, orjson.dumps(entry))
            queue.enqueue_many(parts, pipeline=pipeline)

        # Cancelled jobs leave their parts queued, for workers to skip.
        if queue.count > limits.max_jobs * MAX_PARTS * 2:
            raise overloaded("The job queue is full.")
        self.delete_expired()
        self._redis.transaction(change, INDEX)

    def close(self) -> None:
        self._redis.close()


def _key(job_id: str) -> str:
    return f"tauwise:job:{job_id}"
