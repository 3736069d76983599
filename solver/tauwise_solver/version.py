"""A version that changes whenever the solver does, so that no cache outlives the code behind it."""

import hashlib
from pathlib import Path


def source_digest(folder: Path) -> str:
    """A short digest of the Python sources under `folder`."""
    sources = b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:16]


VERSION = source_digest(Path(__file__).parent)
