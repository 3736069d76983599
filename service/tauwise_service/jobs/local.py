"""Jobs without Redis: a pool of local processes, and a temporary SQLite file.

A file, because the pool's processes and all of a server's workers must see the same jobs.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path

import orjson
import psutil

from tauwise_service import logs
from tauwise_service.jobs.perform import ATTEMPTS, give_up, perform
from tauwise_service.jobs.records import Ending, Entry, Snapshot, Spec, check_room
from tauwise_service.settings import Settings
from tauwise_service.worker_process import fork_server, settle_in

ADOPT_SECONDS = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (id TEXT PRIMARY KEY, spec, ending, expires, size, runner);
CREATE TABLE IF NOT EXISTS fields (
    id REFERENCES jobs ON DELETE CASCADE, name, value, PRIMARY KEY (id, name)
);
"""


class FileStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        with closing(sqlite3.connect(path, timeout=30)) as db:
            db.executescript(SCHEMA)

    def add(self, job_id: str, spec: Spec, body: bytes, entry: Entry, settings: Settings) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM jobs WHERE expires < ?", [time.time()])
            rows = db.execute("SELECT expires, size, ending IS NULL FROM jobs")
            check_room(entry, (Entry(*row) for row in rows), settings)
            row = [job_id, orjson.dumps(spec), entry.expires, entry.size, os.getpid()]
            db.execute("INSERT INTO jobs VALUES (?, ?, NULL, ?, ?, ?)", row)
            db.execute("INSERT INTO fields VALUES (?, 'body', ?)", [job_id, body])

    def snapshot(self, job_id: str) -> Snapshot | None:
        with self._transaction() as db:
            query = "SELECT spec, ending FROM jobs WHERE id = ? AND expires >= ?"
            if not (row := db.execute(query, [job_id, time.time()]).fetchone()):
                return None
            names = [name for (name,) in db.execute("SELECT name FROM fields WHERE id=?", [job_id])]
        done = sum(name.startswith("part:") for name in names)
        return Snapshot(Spec(**orjson.loads(row[0])), "started" in names, done, row[1])

    def read(self, job_id: str, name: str) -> bytes | None:
        with self._transaction() as db:
            query = "SELECT value FROM fields WHERE id = ? AND name = ?"
            row = db.execute(query, [job_id, name]).fetchone()
        return row[0] if row else None

    def write(self, job_id: str, name: str, value: bytes) -> None:
        with self._transaction() as db:
            query = "REPLACE INTO fields SELECT id, ?, ? FROM jobs WHERE id = ? AND ending IS NULL"
            db.execute(query, [name, value, job_id])

    def end(self, job_id: str, ending: Ending, outcome: bytes) -> None:
        with self._transaction() as db:
            query = "SELECT spec FROM jobs WHERE id = ? AND ending IS NULL"
            if row := db.execute(query, [job_id]).fetchone():
                entry = Entry.ended(Spec(**orjson.loads(row[0])), outcome)
                query = "UPDATE jobs SET ending = ?, expires = ?, size = ? WHERE id = ?"
                db.execute(query, [ending, entry.expires, entry.size, job_id])
                db.execute("DELETE FROM fields WHERE id = ?", [job_id])
                db.execute("INSERT INTO fields VALUES (?, 'outcome', ?)", [job_id, outcome])

    def count_unfinished(self) -> int:
        with self._transaction() as db:
            query = "SELECT count(*) FROM jobs WHERE ending IS NULL AND expires >= ?"
            return int(db.execute(query, [time.time()]).fetchone()[0])

    def adopt_orphans(self) -> list[tuple[str, Spec]]:
        """The unfinished jobs of server workers that have died. They are now this process's."""
        with self._transaction() as db:
            rows = db.execute("SELECT id, spec, runner FROM jobs WHERE ending IS NULL").fetchall()
            orphans = [(job, spec) for job, spec, runner in rows if not psutil.pid_exists(runner)]
            for job, _ in orphans:
                db.execute("UPDATE jobs SET runner = ? WHERE id = ?", [os.getpid(), job])
        return [(job, Spec(**orjson.loads(spec))) for job, spec in orphans]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
            # The file ends with the server, so there is no point in waiting for the disk.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON; BEGIN IMMEDIATE")
            yield db


class LocalBackend:
    """Each part gets a fresh fork, as on RQ, so that killing one harms no other."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self.store = FileStore(folder / "jobs.sqlite")
        self._settings = settings
        self._slots = ThreadPoolExecutor(settings.job_processes, thread_name_prefix="job")
        self._running: set[BaseProcess] = set()
        self._starting = threading.Lock()
        self._closed = threading.Event()
        if settings.shared_folder:
            threading.Thread(target=self._adopt, daemon=True).start()

    def submit(self, job_id: str, spec: Spec, body: bytes, entry: Entry) -> None:
        self.store.add(job_id, spec, body, entry, self._settings)
        self._queue(job_id, spec)

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        for process in list(self._running):
            process.kill()
        self._slots.shutdown(cancel_futures=True)

    def _queue(self, job_id: str, spec: Spec) -> None:
        for part in range(spec.parts):
            self._slots.submit(self._run, job_id, part)

    def _adopt(self) -> None:
        while not self._closed.wait(ADOPT_SECONDS):
            for job_id, spec in self.store.adopt_orphans():
                logs.log.warning("Taking over a job from a server worker that has died")
                self._queue(job_id, spec)

    def _run(self, job_id: str, part: int) -> None:
        try:
            for _ in range(ATTEMPTS):
                job = self.store.snapshot(job_id)
                if job is None or job.ending or self._attempt(job_id, part):
                    return
        except (OSError, EOFError):
            logs.log.exception("A job's process could not start")
        give_up(self.store, job_id)

    def _attempt(self, job_id: str, part: int) -> bool:
        process = fork_server().Process(target=_perform, args=(self.store, job_id, part))
        with self._starting:
            if self._closed.is_set():
                return True
            process.start()
            self._running.add(process)
        process.join()
        self._running.discard(process)
        return bool(process.exitcode == 0)


def _perform(store: FileStore, job_id: str, part: int) -> None:
    settle_in()
    perform(store, job_id, part)
