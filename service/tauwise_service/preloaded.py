"""Imported by the fork server, whose only hook is an import."""

import gc
import signal

import tauwise_service.answering  # noqa: F401
from tauwise_service.jobs.perform import preload

# Its children would be taken for dead if a signal to the whole group ended it. It ends with them.
signal.signal(signal.SIGTERM, signal.SIG_IGN)
preload()
# A collection in a child would otherwise copy every page that it shares.
gc.freeze()
