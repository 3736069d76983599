"""The profile of a file: of the whole table at once or, for large Parquet, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tauwise
from tauwise._typing import Json
from tauwise.sklearn._scaling import scaling_of
from tauwise.tables.faults import Findings
from tauwise.tables.formats import is_parquet, read_batches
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
) -> tuple[Json, list[str]]:
    """The profile of the prepared columns, and the reader's notes."""
    table = table_or_sample(path, options, limits)
    preparation, features = table.prepared.preparation, table.prepared.features
    standardize = not preparation.is_plain if options.standardize is None else options.standardize
    notes = [*table.notes]
    if not preparation.is_plain:
        scaled = " Numbers are standardised." * standardize
        notes.append(f"The profile is of prepared columns. {preparation.description}{scaled}")
    if table.prepared.groups or table.prepared.time is not None:
        notes.append("A profile takes the rows as independent. `tauwise advise` does not.")
    if table.is_sample:
        return streamed_profile(path, table, standardize, progress), notes
    if scaler := scaling_of(features, standardize)[0]:
        features = scaler.fit_transform(features)
    return tauwise.summarize(features, table.labels, progress=progress), notes


def streamed_profile(path: Path, sample: Table, standardize: bool, progress: bool | None) -> Json:
    """Every row counts. Only the categories and the medians that fill gaps are the sample's."""
    preparation = sample.prepared.preparation
    # Columns that are all numbers can be scaled exactly, once every row has been seen.
    scaler = scaling_of(sample.prepared.features, standardize and not preparation.is_plain)[0]
    scaler = scaler and scaler.fit(sample.prepared.features)

    def batches() -> Iterator[tuple[Any, Any]]:
        for sheet in read_batches(path, FileOptions(), NO_LIMITS):
            frame = sheet.cells.set_axis(told_apart(sheet.names), axis="columns")
            texts = spelt(frame[sample.label])
            if (labelled := texts.isin(list(sample.label_of))).any():
                features = preparation.features_of(frame[labelled], Findings(sheet.place))
                labels = labels_of(texts[labelled], sample.label_of)
                yield scaler.transform(features) if scaler else features, labels

    exactly = standardize and preparation.is_plain
    return tauwise.summarize_batches(batches(), standardize=exactly, progress=progress)
