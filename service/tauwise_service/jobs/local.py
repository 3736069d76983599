"""Jobs without Redis: a pool of local processes, and a temporary SQLite file.

A file, because the pool's processes and all of a server's workers must see the same jobs.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import psutil

from tauwise_service.jobs import records
from tauwise_service.jobs.perform import ATTEMPTS, give_up, perform
from tauwise_service.jobs.records import Ending, Entry, Snapshot, Spec
from tauwise_service.logs import log
from tauwise_service.settings import Settings
from tauwise_service.worker_process import Limits, Stopped, WorkerProcess

ADOPT_SECONDS = 1
# The file ends with the server, so there is no point in waiting for the disk.
BEGIN = """
PRAGMA synchronous = OFF;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS fields (id, name, value, PRIMARY KEY (id, name));
"""


class FileStore:
    """A job is a set of named fields, as in Redis."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def snapshot(self, job_id: str) -> Snapshot | None:
        query = "SELECT name, iif(name IN (?, ?, ?), value, NULL) FROM fields WHERE id = ?"
        with self._transaction() as db:
            return records.snapshot_of(dict(db.execute(query, ["entry", "spec", "ending", job_id])))

    def read(self, job_id: str, name: str) -> bytes | None:
        with self._transaction() as db:
            return _read(db, job_id, name)

    def write(self, job_id: str, name: str, value: bytes) -> None:
        query = "REPLACE INTO fields SELECT id, ?, ? FROM fields WHERE id = ? AND name = 'body'"
        with self._transaction() as db:
            db.execute(query, [name, value, job_id])

    def end(self, job_id: str, ending: Ending, outcome: bytes) -> None:
        with self._transaction() as db:
            if (spec := _read(db, job_id, "spec")) and not _read(db, job_id, "ending"):
                entry = records.entry_once_ended(spec, outcome)
                _replace(
                    db, job_id, spec=spec, entry=entry, ending=ending.encode(), outcome=outcome
                )

    def entries(self) -> dict[str, Entry]:
        with self._transaction() as db:
            return _entries(db)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
            db.executescript(BEGIN)
            yield db


def _read(db: sqlite3.Connection, job_id: str, name: str) -> bytes | None:
    query = "SELECT value FROM fields WHERE id = ? AND name = ?"
    row = db.execute(query, [job_id, name]).fetchone()
    return row[0] if row else None


def _replace(db: sqlite3.Connection, job_id: str, **fields: Any) -> None:
    db.execute("DELETE FROM fields WHERE id = ?", [job_id])
    db.executemany("INSERT INTO fields VALUES (?, ?, ?)", [(job_id, *f) for f in fields.items()])


def _entries(db: sqlite3.Connection) -> dict[str, Entry]:
    rows = db.execute("SELECT id, value FROM fields WHERE name = 'entry'")
    return {job_id: Entry(**orjson.loads(entry)) for job_id, entry in rows}


class LocalJobs(FileStore):
    """Each part gets a fresh fork, as on RQ, so that killing one harms no other."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__(folder / "jobs.sqlite")
        self._slots = ThreadPoolExecutor(settings.job_processes, thread_name_prefix="job")
        self._closed = threading.Event()
        if settings.shared_folder:
            threading.Thread(target=self._adopt_orphans, daemon=True).start()

    def submit(self, job_id: str, spec: Spec, body: bytes, entry: Entry, limits: Settings) -> None:
        with self._transaction() as db:
            entries = _entries(db)
            for expired in [other for other in entries if entries[other].expired]:
                _replace(db, expired)
            records.check_room(entry, entries.values(), limits)
            written = {"spec": orjson.dumps(spec), "entry": orjson.dumps(entry)}
            _replace(db, job_id, **written, body=body, runner=os.getpid())
        self._queue(job_id)

    def close(self) -> None:
        self._closed.set()
        self._slots.shutdown(cancel_futures=True)

    def _adopt_orphans(self) -> None:
        """Take over the unfinished jobs of server workers that have died."""
        while not self._closed.wait(ADOPT_SECONDS):
            with self._transaction() as db:
                runners = db.execute("SELECT id, value FROM fields WHERE name = 'runner'")
                orphans = [job_id for job_id, pid in runners if not psutil.pid_exists(pid)]
                for job_id in orphans:
                    db.execute("REPLACE INTO fields VALUES (?, 'runner', ?)", [job_id, os.getpid()])
            for job_id in orphans:
                log.warning("Taking over a job from a server worker that has died")
                self._queue(job_id)

    def _queue(self, job_id: str) -> None:
        job = self.snapshot(job_id)
        for part in range(job.spec.parts if job else 0):
            self._slots.submit(self._run, job_id, part)

    def _run(self, job_id: str, part: int) -> None:
        compute = partial(perform, FileStore(self._path), job_id, part)
        for _ in range(ATTEMPTS):
            job = self.snapshot(job_id)
            if job is None or job.ending or self._closed.is_set():
                return
            with suppress(Stopped, sqlite3.Error), closing(WorkerProcess(Limits())) as process:
                process.call(compute, self._closed.is_set)
                return
        give_up(self, job_id)
