"""Version 0.1 pickled a class by this module's name, so the name stays."""

from tauwise._typing import Array


class Alignment:
    """The log-odds of a model that 0.1 fitted refer to (score − `offset`) / `scale`."""

    scale: float
    offset: Array | float
