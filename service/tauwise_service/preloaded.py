"""Imported by the fork server, whose only hook is an import."""

import gc
import os
import signal
from importlib import import_module

# A signal to the whole group is for the server, which decides what to finish. The fork server's
# children inherit this, and it ends with them.
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
# Only server workers count anything, and their folder is gone if they stop while this still loads.
os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)
import_module("tauwise_service.answering")
import_module("tauwise_service.jobs.perform").preload()
# A collection in a child would otherwise copy every page that it shares.
gc.freeze()
