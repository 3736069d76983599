"""The files of Stata, SAS and SPSS."""

from collections.abc import Iterator
from typing import Any

from pandas.api.types import infer_dtype

from tauwise.tables.sheet import Sheet, Source


def read_statistical(suffix: str, source: Source) -> Iterator[Sheet]:
    import pyreadstat

    # These files declare their encoding, so only one that was asked for overrides it.
    encoding = None if source.options.encoding == "utf-8" else source.options.encoding

    def read(**options: Any) -> Any:
        with source.path.open("rb") as file:
            return getattr(pyreadstat, f"read_{suffix}")(file, encoding=encoding, **options)

    declared = read(metadataonly=True)[1]
    rows = declared.number_rows or 0
    source.limits.require_shape(rows, declared.number_columns)
    source.limits.require_bytes(rows * sum(declared.variable_storage_width.values()))
    cells, declared = read(dates_as_pandas_datetime=True)
    source.limits.require_shape(*cells.shape)  # a file need not say how many rows it has
    for name, words in declared.variable_value_labels.items():
        named = cells[name].astype(object).replace(words)
        # Only some codes may have words, as where an age of 99 stands for "refused".
        cells[name] = named.astype("category") if infer_dtype(named) == "string" else named
    yield Sheet(cells, [*cells], source.place_of_label([*cells]))
