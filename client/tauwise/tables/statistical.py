"""The files of Stata, SAS and SPSS."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from tauwise.tables.limits import NO_LIMITS
from tauwise.tables.sheet import Sheet, Source

_FUNCTIONS = {"Stata": "dta", "SAS": "sas7bdat", "SAS transport": "xport", "SPSS": "sav"}


def _read(reader: str, source: Source) -> Iterator[Sheet]:
    import pyreadstat

    # These files declare their encoding, so only one that was asked for overrides it.
    encoding = None if source.options.encoding == "utf-8" else source.options.encoding

    def read(**options: Any) -> Any:
        with source.path.open("rb") as file:
            return getattr(pyreadstat, f"read_{reader}")(file, encoding=encoding, **options)

    if source.limits != NO_LIMITS:
        declared = read(metadataonly=True)[1]
        rows = declared.number_rows or 0
        source.limits.require_shape(rows, declared.number_columns)
        source.limits.require_bytes(rows * sum(declared.variable_storage_width.values()))
    cells, declared = read(dates_as_pandas_datetime=True)
    source.limits.require_shape(*cells.shape)  # a file need not say how many rows it has
    for name, words in declared.variable_value_labels.items():
        cells[name] = _in_words(cells[name], words)
    yield Sheet(cells, [*cells], source.place_of_label([*cells]))


READERS = {name: partial(_read, reader) for name, reader in _FUNCTIONS.items()}


def _in_words(codes: Any, words: dict[Any, str]) -> Any:
    """Categories if every code has its words. Otherwise text, as for ages with 99 for "refused"."""
    named = codes.map(words)
    if named.count() == codes.count():
        return named.astype("category")
    return named.astype(str).fillna(codes.astype(str).str.removesuffix(".0"))
