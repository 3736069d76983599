"""The profile of a file: of the whole table at once or, for large Parquet, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tauwise
from tauwise import DataError
from tauwise.tables.features import description, features_of, fitted_preparation, is_plain
from tauwise.tables.formats import is_parquet
from tauwise.tables.labels import spelt
from tauwise.tables.limits import NO_LIMITS, UPLOAD_LIMITS, Limits
from tauwise.tables.names import told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.table import Table, labels_of, read_table

MOST_VALUES_HELD = UPLOAD_LIMITS.values
# Enough rows to tell what each column holds.
_VALUES_SAMPLED = 2_000_000


def table_or_sample(path: Path, options: FileOptions, limits: Limits = NO_LIMITS) -> Table:
    if is_parquet(path):
        from tauwise.tables.parquet import ParquetTable

        if ParquetTable(path).values > MOST_VALUES_HELD:
            return read_table(path, options, limits, _VALUES_SAMPLED)
    return read_table(path, options, limits)


def summarize_file(
    path: Path, options: FileOptions, limits: Limits = NO_LIMITS, progress: bool | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The profile of the prepared columns, and the reader's notes."""
    table = table_or_sample(path, options, limits)
    standardize = not is_plain(table) if options.standardize is None else options.standardize
    notes = [*table.notes]
    if not is_plain(table):
        notes.append(f"The profile is of prepared columns. {description(table, standardize)}")
    if table.groups:
        notes.append("A profile takes the rows as independent. `tauwise advise` uses the groups.")
    if table.is_sample:
        return streamed_profile(path, table, standardize, progress), notes
    return tauwise.summarize(
        features_of(table, standardize), table.labels, progress=progress
    ), notes


def streamed_profile(
    path: Path, sample: Table, standardize: bool, progress: bool | None
) -> dict[str, Any]:
    """Every row counts. Only the categories and the medians that fill gaps are the sample's."""
    from tauwise.tables.parquet import ParquetTable

    plain = is_plain(sample)
    preparation = fitted_preparation(sample, standardize and not plain)
    label = next(column.name for column in sample.columns if column.use == "label")

    def batches() -> Iterator[tuple[Any, Any]]:
        for frame in ParquetTable(path).frames():
            frame.columns = told_apart(list(frame.columns))
            texts = spelt(frame[label])
            labelled = texts.isin(list(sample.label_of))
            if labelled.any():
                yield (
                    _prepared(preparation, frame[labelled]),
                    labels_of(texts[labelled], sample.label_of),
                )

    return tauwise.summarize_batches(
        batches(), standardize=standardize and plain, progress=progress
    )


def _prepared(preparation: Any, rows: Any) -> Any:
    try:
        return preparation.transform(rows)
    except ValueError as error:
        message = (
            f"Rows {rows.index[0]:,} to {rows.index[-1]:,} (counting from 0) hold an infinite "
            f"value or a list of another length: {str(error).splitlines()[0]}"
        )
        raise DataError("not_finite", "file", message) from None
