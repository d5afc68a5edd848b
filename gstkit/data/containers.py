"""Packed files that users hand in. Each is refused before it unpacks past a limit, and not after."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gstkit.errors import InputError, quote

MOST_VALUES = 2_000_000  # Rows, or items of lists. Hundreds of times any set's questions.
_MOST_COLUMNS = 256
_BATCH_BYTES = 2**25
_WORKBOOK_BYTES = 2**26  # Its XML takes several times this in memory, and a second for each megabyte.


def _too_large(name: str, most_bytes: int) -> InputError:
    return InputError(f"{name} unpacks to more than the limit of {most_bytes // 2**20} MiB")


def unpacked(path: Path, name: str, most_bytes: int) -> bytes:
    """The file's bytes, without gzip if it has that."""
    if (size := path.stat().st_size) > most_bytes:
        raise InputError(f"{name} has {size / 2**20:,.0f} MiB; the limit is {most_bytes // 2**20} MiB")
    content = path.read_bytes()
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        with gzip.open(io.BytesIO(content)) as counted:  # Measured first, so that nothing is kept of a bomb.
            size = 0
            while size <= most_bytes and (chunk := counted.read(2**20)):
                size += len(chunk)
        if size > most_bytes:
            raise _too_large(name, most_bytes)
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error})") from None


class ParquetTable:
    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = content, name
        self._metadata = pq.read_metadata(pa.BufferReader(content))
        self.headers: list[str] = self._metadata.schema.to_arrow_schema().names

    def rows(self, headers: Sequence[str], most_bytes: int) -> Iterator[dict[str, Any]]:
        """Parquet keeps a repeated text once. It stays so here until its rows are known to fit."""
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        every = (group.column(place) for group in groups for place in range(group.num_columns))
        chunks = [
            c for c in every if any(f"{c.path_in_schema}.".startswith(f"{header}.") for header in headers)
        ]
        packed = [chunk.total_uncompressed_size for chunk in chunks]
        if sum(packed) > most_bytes or sum(chunk.num_values for chunk in chunks) > MOST_VALUES:
            raise _too_large(self._name, most_bytes)
        texts = {c.path_in_schema for c in chunks if c.physical_type == "BYTE_ARRAY"}
        # Texts that share their beginnings cannot stay packed, so few are read at a time.
        shared = {c.path_in_schema for c in chunks if any("DELTA" in encoding for encoding in c.encodings)}
        is_fixed = any(chunk.physical_type == "FIXED_LEN_BYTE_ARRAY" for chunk in chunks)
        rows = max(1, _BATCH_BYTES // max(packed)) if shared or is_fixed else 1024
        file = pq.ParquetFile(pa.BufferReader(self._content), read_dictionary=sorted(texts - shared))
        total = 0
        batches = []
        for batch in file.iter_batches(min(rows, 1024), columns=headers, use_threads=False):
            if (total := total + sum(map(_unpacked_bytes, batch.columns))) > most_bytes:
                raise _too_large(self._name, most_bytes)
            batches.append(batch)
        return (row for batch in batches for row in batch.to_pylist())


def _unpacked_bytes(array: pa.Array) -> int:
    import pyarrow.compute as pc  # Slow to load, and most files are not Parquet.

    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return pc.sum(pc.binary_length(array.dictionary).cast(pa.int64()).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked_bytes, array.flatten()))
    return _unpacked_bytes(array.values) if pa.types.is_nested(array.type) else array.nbytes


@contextmanager
def parquet_table(content: bytes, name: str) -> Iterator[ParquetTable]:
    try:
        yield ParquetTable(content, name)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{name} is not a readable Parquet file ({error})") from None


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in content


def sheets(
    content: bytes, name: str, most_bytes: int
) -> Iterator[tuple[str, Iterator[tuple[int, Sequence[Any]]]]]:
    """Each sheet of an .xlsx workbook, with its title and its numbered rows."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def rows(sheet: Any) -> Iterator[tuple[int, Sequence[Any]]]:
        with _reading_workbook(name):
            sheet.reset_dimensions()  # Some tools state them wrongly.
            cells = islice(sheet.iter_rows(values_only=True, max_col=_MOST_COLUMNS), MOST_VALUES // 2)
            for number, row in enumerate(cells, 1):
                if any(row):
                    yield number, [unescape(cell) if isinstance(cell, str) else cell for cell in row]

    with _reading_workbook(name):
        limit = min(most_bytes, _WORKBOOK_BYTES)
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > limit:
            raise _too_large(name, limit)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    return ((sheet.title, rows(sheet)) for sheet in book.worksheets)


@contextmanager
def _reading_workbook(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip and XML through.
        raise InputError(f"{name} is not a readable workbook ({quote(str(error))}). Save it again") from None
