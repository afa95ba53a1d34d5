"""Writes Parquet: the label columns, and the conversation as OpenAI chat messages."""

from contextlib import contextmanager
from importlib.util import find_spec
from typing import IO, Any

from atlabel.formats.writers.columns import label_columns
from atlabel.formats.writers.conversation import function_definition
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.json_records import json_text
from atlabel.formats.writers.openai_chat import chat_messages
from atlabel.formats.writers.writer import Encode, Writer, Writing
from atlabel.model.errors import AtlabelError

INSTALL_PARQUET = "Parquet needs an extra: pip install 'atlabel[parquet]'"

_GROUP_CHARACTERS = 16_000_000
_GROUP_ROWS = 5_000


def can_write_parquet() -> bool:
    """Tell whether the extra that writes Parquet is installed."""
    return find_spec("pyarrow") is not None


def _encoder(contents: Contents) -> Encode:
    columns = label_columns(contents)

    def encode(item: ExportItem) -> tuple[dict[str, Any], int]:
        """Return a trajectory's row, and roughly its size."""
        trajectory = item.trajectory
        bulk = {
            "messages": list(chat_messages(trajectory.steps)),
            "tools": json_text([function_definition(tool) for tool in trajectory.tools]),
            "meta": json_text(trajectory.meta),
        }
        return {column.name: column.value(item) for column in columns} | bulk, len(repr(bulk))

    return encode


@contextmanager
def _open(file: IO[bytes], contents: Contents) -> Writing:
    if not can_write_parquet():
        raise AtlabelError(INSTALL_PARQUET)
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = _schema(contents)
    rows: list[dict[str, Any]] = []
    size = 0

    def flush() -> None:
        nonlocal size
        if rows:
            writer.write_table(pa.Table.from_pylist(rows, schema))
        rows.clear()
        size = 0

    def add(encoded: tuple[dict[str, Any], int]) -> None:
        nonlocal size
        row, row_size = encoded
        rows.append(row)
        size += row_size
        if size > _GROUP_CHARACTERS or len(rows) == _GROUP_ROWS:
            flush()

    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        yield add
        flush()


PARQUET = Writer(_encoder, _open)
"""Writes a row for each trajectory, in row groups of bounded size."""


def _schema(contents: Contents) -> Any:
    """Return a schema that is the same for every split. What varies in shape is JSON text."""
    import pyarrow as pa

    text = pa.string()
    function = pa.struct({"name": text, "arguments": text})
    calls = pa.list_(pa.struct({"id": text, "type": text, "function": function}))
    fields = dict.fromkeys(("role", "content", "reasoning_content", "tool_call_id"), text)
    messages = pa.list_(pa.struct(fields | {"tool_calls": calls}))
    flat = {c.name: pa.int64() if c.integer else text for c in label_columns(contents)}
    return pa.schema(flat | {"messages": messages, "tools": text, "meta": text})
