"""A Parquet file, or a folder of them."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from tauwise.tables.identifiers import names_a_subject
from tauwise.tables.limits import NO_LIMITS, Limits
from tauwise.tables.names import folded, listed
from tauwise.tables.sheet import Sheet, Source, explained, unreadable


class ParquetTable:
    """The columns of all the files. Arrow's own datasets would take those of the first."""

    def __init__(self, path: Path) -> None:
        with explained("Parquet", path):
            self._path = path
            self._files = [*map(Path, ds.dataset(path, pa.schema([]), format="parquet").files)]
            if not self._files:
                raise unreadable("The folder holds no Parquet file.")
            self._rows = self.values = self._bytes = 0
            self._schemas = []
            for file in self._files:
                self._schemas.append(self._keyed(pq.read_schema(file).empty_table(), file).schema)
                metadata = pq.read_metadata(file)
                for group in map(metadata.row_group, range(metadata.num_row_groups)):
                    self._rows += group.num_rows
                    self.values += sum(group.column(i).num_values for i in range(group.num_columns))
                    self._bytes += group.total_byte_size
            schema = pa.unify_schemas(self._schemas, promote_options="permissive")
            self._empty = schema.empty_table()

    def sheets(self, source: Source) -> Iterator[Sheet]:
        self._require_room(source.limits)
        names, notes = self._columns(source)
        label, start = source.place_of_label(names), 0
        parts = self._batches(min(self.values, source.batch_values))
        for batches in [parts] if self.values <= source.batch_values else zip(parts):
            table = pa.concat_tables([*batches] or [self._empty]).select(names).combine_chunks()
            table.validate(full=True)  # or text that is not UTF-8 fails far from here
            cells = table.to_pandas(ignore_metadata=True, use_threads=False)
            cells.index = range(start, start := start + len(cells))
            yield Sheet(cells, names, label, notes)

    def _columns(self, source: Source) -> tuple[list[str], list[str]]:
        """Their names, and notes. A stored index is left out unless it has a name that may be
        wanted: by an option, as the groups, or by a model that picks its own columns."""
        given = [text for _, text in source.options if isinstance(text, str)]
        asked = {folded(part) for text in given for part in [text, *re.split('[,"\n]', text)]}
        files_with = Counter(name for schema in self._schemas for name in schema.names)
        stored = (self._empty.schema.pandas_metadata or {}).get("index_columns", [])
        index = [name for name in files_with if name in stored and folded(name) not in asked]
        if source.expected:
            index = [name for name in index if name.startswith("__")]
        index = [name for name in index if not names_a_subject(name)]
        names, notes = [name for name in files_with if name not in index], []
        if named := [name for name in index if not name.startswith("__")]:
            notes.append(f"The stored index {listed(named)} is left out. To use it, `keep` it.")
        if partial := [name for name in names if files_with[name] < len(self._files)]:
            notes.append(f"Only some files have {listed(partial)}, which is empty for the rest.")
        return names, notes

    def _batches(self, values: float) -> Iterator[Any]:
        """A dataset's scanner reads ahead by whole row groups, and one may be the file."""
        rows = max(1, int(values) * self._rows // max(1, self.values))
        for path in self._files:
            with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**16) as file:
                for batch in file.iter_batches(rows, use_threads=False):
                    parts = [self._empty, self._keyed(pa.table(batch), path)]
                    yield pa.concat_tables(parts, promote_options="permissive")

    def _keyed(self, table: Any, file: Path) -> Any:
        """A folder named year=2024 gives a column, unless the files have it, as Polars' do."""
        for folder in file.relative_to(self._path).parts[:-1]:
            name, is_key, value = map(unquote, folder.partition("="))
            if is_key and name not in table.column_names:
                text = value.replace("__HIVE_DEFAULT_PARTITION__", "")
                table = table.append_column(name, pa.repeat(text, len(table)))
        return table

    def _require_room(self, limits: Limits) -> None:
        limits.require_shape(self._rows, self._empty.num_columns, self.values)
        size = self._bytes
        for path in self._files if limits != NO_LIMITS else []:
            # The metadata count a repeated string once. Read as a dictionary, it is held once too.
            leaves = pq.read_metadata(path).schema
            texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
            limits.require_bytes(size := size + max(leaf.length for leaf in leaves) * self.values)
            file = pq.ParquetFile(path, read_dictionary=texts)
            for group in range(file.num_row_groups):
                columns = file.read_row_group(group, texts, use_threads=False).columns
                size += sum(_unpacked_bytes(part) for column in columns for part in column.chunks)
                limits.require_bytes(size)


def _unpacked_bytes(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked_bytes, array.flatten()))
    return _unpacked_bytes(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
