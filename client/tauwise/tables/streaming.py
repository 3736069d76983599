"""The profile of a file: of the whole table at once or, for large Parquet, a batch at a time."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import tauwise
from tauwise._typing import Json
from tauwise.sklearn._scaling import scaling_of
from tauwise.tables.faults import Findings
from tauwise.tables.formats import format_of, read_sheets
from tauwise.tables.labels import labels_of, spelt
from tauwise.tables.limits import BATCH_VALUES, NO_LIMITS, UPLOAD_LIMITS, Limits
from tauwise.tables.names import find_one, told_apart
from tauwise.tables.options import FileOptions
from tauwise.tables.parquet import ParquetTable
from tauwise.tables.sheet import Source
from tauwise.tables.table import Table, read_table, table_of

MOST_VALUES_HELD = UPLOAD_LIMITS.values
# Enough rows to tell what each column holds.
_VALUES_SAMPLED = 2_000_000


def table_or_sample(path: Path, options: FileOptions, limits: Limits, to_fit: bool) -> Table:
    """Of Parquet that is too large to hold, rows drawn at random: as many as can be held if they
    are `to_fit` a model to, and otherwise a few."""
    source = Source(path, options, limits, batch_values=BATCH_VALUES)
    values = ParquetTable(path).values if format_of(source) == "Parquet" else 0
    if values <= MOST_VALUES_HELD:
        return read_table(path, options, limits)
    share = (MOST_VALUES_HELD if to_fit else _VALUES_SAMPLED) / values
    draw, counts, parts = np.random.default_rng(0).random, Counter[str](), []
    for sheet in read_sheets(source):
        labels = sheet.cells.iloc[:, place := find_one(options.label, sheet.names, "label")]
        counts.update((texts := spelt(labels)).value_counts().to_dict())
        if labels.dtype.kind in "iuf":  # or 1 would become 1.0 beside a batch that has a gap
            sheet.cells.isetitem(place, texts)
        part = sheet.cells[draw(len(labels)) < share]
        # A list in a cell is a view, which would keep its whole batch in memory.
        parts.append(part.apply(lambda cells: cells.map(copy) if cells.dtype == object else cells))
    return table_of(replace(sheet, cells=pd.concat(parts)), options, counts)


def summarize_file(
    path: Path, options: FileOptions, limits: Limits = NO_LIMITS, progress: bool | None = None
) -> tuple[Json, list[str]]:
    """The profile of the prepared columns, and the reader's notes."""
    table = table_or_sample(path, options, limits, to_fit=False)
    preparation, features, notes = table.prepared.preparation, table.prepared.features, table.notes
    standardize = not preparation.is_plain if options.standardize is None else options.standardize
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
        for sheet in read_sheets(
            Source(path, FileOptions(), NO_LIMITS, sample.names, BATCH_VALUES)
        ):
            frame = sheet.cells.set_axis(told_apart(sheet.names), axis="columns")
            texts = spelt(frame[sample.label])
            if (labelled := texts.isin(list(sample.label_of))).any():
                features = preparation.features_of(frame[labelled], Findings())
                labels = labels_of(texts[labelled], sample.label_of)
                yield scaler.transform(features) if scaler else features, labels

    exactly = standardize and preparation.is_plain
    return tauwise.summarize_batches(batches(), standardize=exactly, progress=progress)
