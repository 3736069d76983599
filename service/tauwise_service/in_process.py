"""A model that 0.2 pickled with `url=InProcess()` names its transport by this module."""

from tauwise._in_process import InProcessTransport

__all__ = ["InProcessTransport"]
