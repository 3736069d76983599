"""A Parquet file, or a folder of them. One too large to hold is sampled, and read in batches."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from tauwise import DataError
from tauwise.tables.labels import spelt
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import find_one
from tauwise.tables.sheet import Sheet, unreadable

_BATCH_VALUES = 2**21


class ParquetTable:
    def __init__(self, path: Path, limits: Limits = NO_LIMITS) -> None:
        with _explained(path):
            self._path, self._limits = path, limits
            self._dataset = ds.dataset(
                path, format="parquet", partitioning="hive" if path.is_dir() else None
            )
            if not self._dataset.files:
                raise unreadable("The folder holds no Parquet file.")
            self.names: list[str] = self._dataset.schema.names
            self.rows = self.values = size = 0
            for fragment in self._dataset.get_fragments():
                for group in map(fragment.metadata.row_group, range(fragment.num_row_groups)):
                    self.rows += group.num_rows
                    self.values += sum(group.column(i).num_values for i in range(group.num_columns))
                    size += group.total_byte_size
            self._size = size

    def sheet(self, label: str | None, most_values: float) -> Sheet:
        """The whole table or, past `most_values`, about that many from rows drawn at random."""
        place = None if label is None else find_one(label, self.names, "label")
        with _explained(self._path):
            self._require_room()
            if self.values <= most_values or place is None:
                whole = self._dataset.to_table(use_threads=False)
                return Sheet(_frame(whole), self.names, place)

            draw, share = np.random.default_rng(0).random, most_values / self.values
            counts: Counter[str] = Counter()
            parts, numbers, start = [], [], 0
            for batch in self._batches():
                counts.update(spelt(batch.column(place).to_pandas()).value_counts().to_dict())
                chosen = np.flatnonzero(draw(len(batch)) < share)
                parts.append(batch.take(chosen))
                numbers.append(start + chosen)
                start += len(batch)
            cells = _frame(pa.Table.from_batches(parts)).set_axis(np.concatenate(numbers))
            return Sheet(cells, self.names, place, label_counts=counts)

    def frames(self) -> Iterator[Any]:
        """Every row, a few at a time."""
        with _explained(self._path):
            start = 0
            for batch in self._batches():
                yield _frame(batch).set_axis(range(start, start := start + len(batch)))

    def _batches(self) -> Iterator[Any]:
        """The dataset's own scanner reads ahead by whole row groups, and one may be the file."""
        rows, schema = (
            max(1, _BATCH_VALUES * self.rows // max(1, self.values)),
            self._dataset.schema,
        )
        for fragment in self._dataset.get_fragments():
            in_path = ds.get_partition_keys(fragment.partition_expression)
            with pq.ParquetFile(fragment.path, pre_buffer=False, buffer_size=2**16) as file:
                for batch in file.iter_batches(rows, use_threads=False):
                    columns = [
                        batch[name]
                        if name in batch.schema.names
                        else pa.repeat(in_path.get(name), len(batch))
                        for name in self.names
                    ]
                    yield pa.record_batch(columns, names=self.names).cast(schema)

    def _require_room(self) -> None:
        self._limits.require_shape(self.rows, len(self.names), self.values)
        self._limits.require_bytes(size := self._size)
        if self._limits == NO_LIMITS:
            return
        # The metadata count a repeated string once. Read as a dictionary, it is held once too.
        leaves = next(self._dataset.get_fragments()).metadata.schema
        texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
        size += max(leaf.length for leaf in leaves) * self.values
        self._limits.require_bytes(size)
        if texts:
            file = pq.ParquetFile(self._path, read_dictionary=texts)
            for group in range(file.num_row_groups):
                columns = file.read_row_group(group, texts, use_threads=False).columns
                size += sum(_unpacked_bytes(part) for column in columns for part in column.chunks)
                self._limits.require_bytes(size)


def _unpacked_bytes(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked_bytes, array.flatten()))
    return _unpacked_bytes(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _frame(table: Any) -> Any:
    table.validate(full=True)  # or text that is not UTF-8 fails far from here
    return table.to_pandas(ignore_metadata=True, use_threads=False)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        cause = str(error).replace(str(path), path.name).partition("\n")[0][:300]
        raise unreadable(f"The Parquet file is damaged or incomplete. {cause}") from None
