"""How large a table may be. Readers check before they unpack, from metadata where there is any."""

import math
from dataclasses import dataclass

from tauwise._errors import DataError


@dataclass(frozen=True)
class Limits:
    values: float = math.inf
    rows: float = math.inf
    columns: float = math.inf
    unpacked_mib: float = math.inf

    def require_shape(self, rows: int, columns: int, values: int | None = None) -> None:
        """`values` is for a table whose cells are lists, or mostly absent."""
        _require(columns, self.columns, "columns")
        _require(rows, self.rows, "rows")
        _require(rows * columns if values is None else values, self.values, "values")

    def require_bytes(self, unpacked: int) -> None:
        _require(unpacked / 2**20, self.unpacked_mib, "MiB once unpacked")


NO_LIMITS = Limits()
UPLOAD_LIMITS = Limits(values=25_000_000, rows=2_000_000, columns=100_000, unpacked_mib=512)
# Enough to be read at full speed, and some tens of megabytes in memory.
BATCH_VALUES = 2**20


def _require(amount: float, limit: float, unit: str) -> None:
    if amount > limit:
        message = (
            f"The file holds more than {limit:,.0f} {unit}, the limit for an upload. "
            "Run `tauwise advise` or `tauwise summarize` where the file is."
        )
        raise DataError("too_large", "file", message)
