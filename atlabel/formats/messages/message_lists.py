"""Makes the readers for a format whose log is a list of messages, bare or inside a record."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.messages.conversation_records import MESSAGE_FIELDS
from atlabel.formats.messages.reference_labels import LABEL_FIELDS, read_references
from atlabel.formats.reader import (
    GENERAL,
    FileReader,
    LogFolder,
    Reader,
    Reading,
    Record,
    RecordReader,
    Source,
    UnreadableError,
    without,
)

_FIELDS = (*MESSAGE_FIELDS, "all_messages", "message_history")
_SAMPLE_SIZE = 50


def record_identity(record: dict[str, Any]) -> dict[str, Any]:
    """Return what a record's id is made from.

    The reader of plain conversations makes ids in the same way. So a file that it once took for
    one of its own keeps its id under a reader that knows the format.
    """
    return without(record, LABEL_FIELDS)


def message_list_readers(
    name: str,
    is_evidence: Callable[[dict[str, Any]], bool],
    read: Callable[[list[Any], dict[str, Any]], Reading],
    log_folders: tuple[LogFolder, ...] = (),
) -> list[Reader]:
    """Return a reader for files of such messages, and one for records that hold a list of them.

    `is_evidence` tells whether a message can only be in this format. `read` is given the messages
    and the record around them. The identity, labels and metadata of its reading are filled in here.
    """

    def has_evidence(messages: Any) -> bool:
        if isinstance(messages, list):
            for message in messages[:_SAMPLE_SIZE]:
                if isinstance(message, dict) and is_evidence(message):
                    return True
        return False

    def message_field(record: dict[str, Any]) -> str | None:
        for field in _FIELDS:
            if field in record and has_evidence(parse_if_json(record[field])):
                return field
        return None

    def read_record(record: dict[str, Any], source: Source) -> Iterator[Reading]:
        field = message_field(record) or "messages"
        messages = parse_if_json(record.get(field))
        if not isinstance(messages, list):
            raise UnreadableError(f"it has no list of {name} messages")
        reading = read(messages, record)
        labels = read_references(record, "dataset")
        task = record.get("task_id")
        yield replace(
            reading,
            identity=record_identity(record),
            source_id=reading.source_id or record.get("id") or record.get("instance_id") or task,
            model=reading.model or record.get("model"),
            family=None if task is None else f"{source.dataset}/{task}",
            labels=labels,
            meta=without(record, {field, *LABEL_FIELDS} if labels else {field}),
        )

    def read_file(records: Iterator[Record], source: Source) -> Iterator[Reading]:
        return read_record({"messages": [record.value for record in records]}, source)

    # These come after the readers of whole formats, whose records may hold such messages.
    rank = GENERAL - 1
    return [
        RecordReader(name, lambda record: message_field(record) is not None, read_record, rank),
        FileReader(name, has_evidence, read_file, rank, log_folders=log_folders),
    ]
