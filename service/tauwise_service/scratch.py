"""Temporary files that do not outlive a server, however it ends."""

import fcntl
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.util import get_temp_dir
from pathlib import Path
from typing import IO

PREFIX, LOCK = "tauwise-serve-", "in-use.lock"
SHARED_MEMORY = "/dev/shm"
LONGEST_SOCKET_FOLDER = 70
"""A Unix socket's whole path may have about 104 bytes."""


def find_temporary_folder() -> bool:
    """Settle where a server and all its processes write, if they can. Call it before they start."""
    has_shared_memory = os.access(SHARED_MEMORY, os.W_OK)
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        # A container with a read-only root and no volume at /tmp still has its shared memory.
        if not has_shared_memory:
            return False
        os.environ["TMPDIR"] = SHARED_MEMORY
    folder = tempfile.gettempdir()
    if len(os.fsencode(folder)) > LONGEST_SOCKET_FOLDER:
        tempfile.tempdir = SHARED_MEMORY if has_shared_memory else "/tmp"
    get_temp_dir()  # For the fork servers' sockets. The workers inherit it.
    tempfile.tempdir = folder
    return True


@contextmanager
def nameless_file() -> Iterator[tuple[IO[bytes], Path]]:
    """A file to write, and a path by which this user's other processes can read it.

    On Linux it is in no folder, so the system frees it even if the server is killed.
    """
    if sys.platform == "linux":
        with tempfile.TemporaryFile() as file:
            yield file, Path(f"/proc/{os.getpid()}/fd/{file.fileno()}")
    else:
        with server_folder() as folder, (folder / "upload").open("wb") as file:
            yield file, folder / "upload"


@contextmanager
def server_folder() -> Iterator[Path]:
    """A private folder. One that a killed server has left goes when the next is made."""
    for lock in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError), lock.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(lock.parent)
    with tempfile.TemporaryDirectory(prefix=PREFIX) as name, Path(name, "new").open("w") as file:
        # The lock gets its name only once it is held, so that nobody takes it for a stale one.
        fcntl.flock(file, fcntl.LOCK_EX)
        Path(name, "new").rename(Path(name, LOCK))
        yield Path(name)
