"""Reads the rows of a CSV or Parquet table as records, if it has a column of messages."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from atlabel.formats.io.json_values import make_storable, parse_if_json
from atlabel.formats.io.tables import stream_table
from atlabel.formats.messages.conversation_records import MESSAGE_FIELDS
from atlabel.formats.messages.text_actions import python_value
from atlabel.formats.reader import Fault, Record, Source, UnreadableError
from atlabel.model.errors import AtlabelError

_MESSAGE_COLUMNS = (*MESSAGE_FIELDS, "contents", "content")
# A table of SABER's verdicts has no messages, and is known by this column.
_SABER_HEADER = re.compile(r'(?im)(?:^|[,;\t|]) *"?abort[_ ]validity"? *(?:[,;\t|]|\r?$)')
_VERDICT_HEADER = re.compile(r'(?i)(?:^|[,;\t|]) *"?verdict"? *(?:[,;\t|]|$)')


def is_parquet(head: bytes) -> bool:
    """Tell from its first bytes whether a file is in the Parquet format."""
    return head.startswith(b"PAR1")


def has_messages_column(opening: str, mapping: Mapping[str, str]) -> bool:
    """Tell whether the start of a text looks like a table with a column of messages."""
    names = "|".join(
        map(re.escape, [mapping["messages"]] if "messages" in mapping else _MESSAGE_COLUMNS)
    )
    header = re.compile(rf'(?im)(?:^|[,;\t|]) *"?(?:{names})"? *(?:[,;\t|]|\r?$)')
    return header.search("\n".join(opening.splitlines()[:12])) is not None and "[" in opening


def is_verdict_table(opening: str) -> bool:
    """Tell whether the start of a text looks like a table of SABER's verdicts."""
    return _SABER_HEADER.search(opening) is not None


def has_verdict_column(opening: str) -> bool:
    """Tell whether a text starts like a table of labels, such as `export` writes."""
    return _VERDICT_HEADER.search(opening.partition("\n")[0].strip()) is not None


def table_records(
    source: Source, head: bytes, stream: IO[bytes], mapping: Mapping[str, str]
) -> Iterator[Record | Fault]:
    """Yield each row of a CSV or TSV table as a record, without its empty cells."""
    try:
        table = stream_table(Path(source.name), head, stream)
        names = [
            name if name in mapping.values() else name.lower().replace(" ", "_")
            for name in table.header
        ]
        for row in table.rows:
            where = f"row {row.number}"
            size = sum(map(len, row.cells))
            if size > source.limits.size:
                yield Fault(where, source.limits.too_large())
                continue
            cells = {
                name: _cell_value(cell) for name, cell in zip(names, row.cells, strict=True) if cell
            }
            yield Record(cells, where, size)
    except AtlabelError as error:
        raise UnreadableError(
            str(error).removeprefix(str(Path(source.name))).strip(",:. ")
        ) from error


def parquet_records(source: Source, stream: IO[bytes]) -> Iterator[Record]:
    """Yield each row of a Parquet file as a record. A file on disk is read in small batches."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise UnreadableError("Parquet needs an extra: pip install 'atlabel[parquet]'") from error
    on_disk = source.path is not None and source.path.suffix == ".parquet"
    try:
        file = ParquetFile(source.path if on_disk else io.BytesIO(stream.read()))
        rows = (row for batch in file.iter_batches(64) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield Record(make_storable(row), f"row {number}", len(repr(row)))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise UnreadableError(f"this Parquet file is damaged or cut short ({error})") from error


def _cell_value(cell: str) -> Any:
    """Parse a cell that holds JSON, or a list as pandas saves it. Other cells stay text."""
    value = parse_if_json(cell)
    if isinstance(value, str) and cell.startswith(("[{'", "[[{'")):
        try:
            return python_value(cell)
        except ValueError:
            return cell
    return value
