"""Type aliases that the whole library shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Codes = NDArray[np.intp]
"""A number from 0 for each row, such as its class or its group."""
Json = dict[str, Any]
