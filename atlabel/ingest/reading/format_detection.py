"""Chooses the reader for each file and record from its content, and runs that reader."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, compress, groupby
from typing import Any, NamedTuple, TypeVar

from atlabel.formats import table_records
from atlabel.formats.field_mapping import mapped_readers
from atlabel.formats.io.databases import SQLITE_HEADER, LogDatabase
from atlabel.formats.io.json_stream import Scanned, Scanner, UnparsedLines
from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.io.text import preview_text, text_stream
from atlabel.formats.messages.conversation_records import MESSAGE_FIELDS
from atlabel.formats.reader import (
    DatabaseReader,
    Fault,
    FileReader,
    Found,
    Reader,
    Reading,
    Record,
    RecordReader,
    Remark,
    Source,
    UnreadableError,
    Unrelated,
)
from atlabel.formats.reader_errors import catch_reader_errors
from atlabel.formats.registry import all_readers, formats_of
from atlabel.ingest.sources.file_finder import PlainFile, ZipFormat

ItemT = TypeVar("ItemT")

_WRONG_SHAPE = (AttributeError, LookupError, TypeError)
_LOOK_AHEAD = 50
_LOOK_AHEAD_SIZE = 1 << 22
_STARTS_AS_JSON = re.compile(r'[\s\x1e]*(?:```\w*\s+)?(?:\{\s*(?:"|\}|$)|\[\s*(?:[{\[\]]|$))')
_HAS_JSON_LINE = re.compile(r'^\[?\{\s*"', re.MULTILINE)
_NOT_A_LOG = "in no format that atlabel reads"
_LABEL_TABLE = "a table with verdicts but no messages. `atlabel labels import` reads labels"


class FileItem(NamedTuple):
    """Something that a reader found in a file, or records that have not been read yet."""

    source: Source
    format: str
    content: Found | Record | UnparsedLines


class FormatDetector:
    """Matches files and records with readers. `format` and `mapping` are the user's overrides."""

    def __init__(self, format: str | None = None, mapping: Mapping[str, str] | None = None) -> None:
        self._format = format
        self._mapping = mapping or {}
        readers = mapped_readers(mapping) if mapping else []
        self._readers = readers + [
            reader for reader in all_readers() if format in (None, *formats_of(reader))
        ]
        self._record_readers = [
            reader for reader in self._readers if isinstance(reader, RecordReader)
        ]

    def items(
        self, source: Source, opened: PlainFile | ZipFormat | Fault | Unrelated
    ) -> Iterator[FileItem]:
        """Yield what a file holds. Records are left for `parsed` and `read`, in any process."""
        if isinstance(opened, ZipFormat):
            for found in catch_reader_errors(
                partial(opened.reader.read, opened.archive, source), ""
            ):
                yield FileItem(source, opened.reader.name, found)
        elif isinstance(opened, PlainFile):
            try:
                yield from self._file_items(source, opened)
            except UnreadableError as error:
                yield FileItem(source, "", Fault("", str(error)))
        else:
            yield FileItem(source, "", opened)

    def read(self, items: Sequence[FileItem]) -> list[FileItem]:
        """Read those of the items that are unread records. The others are passed on unchanged."""
        values = [_as_object(item.content) for item in items]
        readers = self._readers_of(values)
        found: list[FileItem] = []
        for item, value, reader in zip(items, values, readers, strict=True):
            if isinstance(item.content, Record):
                found += self._read_record(item.source, item.content.where, value, reader)
            else:
                found.append(item)
        return found

    def _read_record(
        self, source: Source, where: str, value: Any, reader: RecordReader | None
    ) -> Iterator[FileItem]:
        if reader is None and (inner := self._nested_records(value)):
            records = [Record(item, f"{where}, item {n}") for n, item in enumerate(inner, 1)]
            yield from self.read([FileItem(source, "", record) for record in records])
            return
        if reader is None and self._format and self._record_readers and isinstance(value, dict):
            reader = self._record_readers[0]
        if reader is None:
            yield FileItem(source, "", Fault(where, _why_unreadable(value)))
            return
        for found in catch_reader_errors(partial(reader.read, value, source), ""):
            yield FileItem(source, self._format_name(reader, found), _with_place(found, where))

    def _file_items(self, source: Source, plain: PlainFile) -> Iterator[FileItem]:
        stream = plain.stream or io.BytesIO(plain.head)
        opening = preview_text(plain.head)
        is_padded = plain.stream is not None and not opening.strip("\0 \t\r\n")
        is_json = is_padded or _STARTS_AS_JSON.match(opening) is not None
        scanned: Iterator[Scanned]
        scanner = None
        if plain.head.startswith(SQLITE_HEADER):
            yield from self._database_items(source)
            return
        if table_records.is_parquet(plain.head):
            scanned = table_records.parquet_records(source, stream)
        elif not is_json and (
            table_records.has_messages_column(opening, self._mapping)
            or table_records.is_verdict_table(opening)
        ):
            scanned = table_records.table_records(source, plain.head, stream, self._mapping)
        elif is_json or _HAS_JSON_LINE.search(opening):
            scanner = Scanner(text_stream(plain.head, stream), source.limits)
            scanned = scanner.parse()
        else:
            yield FileItem(source, "", Unrelated(_describe_other_file(opening)))
            return
        rest = _with_faults(scanned)
        first = _look_ahead(rest)
        values = [item.value for item in first if isinstance(item, Record)]
        faults = [item for item in first if isinstance(item, Fault)]
        reader = self._reader_of_file(values)
        if isinstance(reader, FileReader):
            for found in _read_whole_file(reader, chain(first, rest), source):
                yield FileItem(source, self._format_name(reader, found), found)
        elif reader is not None:
            unread = _with_faults(scanner.split()) if scanner and plain.stream else rest
            yield from (FileItem(source, reader.name, item) for item in chain(first, unread))
        elif faults and is_json:
            yield FileItem(source, "", faults[0])
        elif not is_json and table_records.has_verdict_column(opening):
            yield FileItem(source, "", Unrelated(_LABEL_TABLE))
        else:
            reason = _NOT_A_LOG + _describe_fields(values[0]) if values else "empty"
            yield FileItem(source, "", Unrelated(reason))

    def _database_items(self, source: Source) -> Iterator[FileItem]:
        """Read a database in which an agent keeps its logs. Any other database is passed over."""
        if source.path is not None:
            with closing(LogDatabase(source.path)) as database:
                for reader in self._readers:
                    if isinstance(reader, DatabaseReader) and reader.recognises(database.tables):
                        for found in catch_reader_errors(
                            partial(reader.read, database, source), ""
                        ):
                            yield FileItem(source, reader.name, found)
                        return
        reason = "a database. `atlabel merge` takes another project's labels"
        yield FileItem(source, "", Unrelated(reason))

    def _reader_of_file(self, values: Sequence[Any]) -> Reader | None:
        """Choose a reader from the first values of a file."""
        objects = [value for value in values if isinstance(value, dict)]
        records = objects + [{"messages": value} for value in values if isinstance(value, list)]
        for reader in self._readers:
            if isinstance(reader, FileReader) and _recognises(reader, objects):
                return reader
            if isinstance(reader, RecordReader) and any(
                _recognises(reader, record) for record in records
            ):
                return reader
        for value in objects:
            if nested := self._nested_records(value):
                return self._reader_of(nested[0])
        if self._format and values:
            # The user named the format, so its reader is tried even though it recognised nothing.
            kinds = (FileReader, RecordReader)
            return next((reader for reader in self._readers if isinstance(reader, kinds)), None)
        return None

    def _format_name(self, reader: Reader, found: Found) -> str:
        if isinstance(found, Reading) and found.dialect:
            return self._format or found.dialect
        return reader.name

    def _reader_of(self, value: Any) -> RecordReader | None:
        return self._readers_of([value])[0]

    def _readers_of(self, values: Sequence[Any]) -> list[RecordReader | None]:
        """Return, for each value, the first reader that recognises it."""
        chosen: list[RecordReader | None] = [None] * len(values)
        unclaimed = {index: value for index, value in enumerate(values) if isinstance(value, dict)}
        for reader in self._record_readers:
            if not unclaimed:
                break
            for index in _recognised(reader, unclaimed):
                chosen[index] = reader
                del unclaimed[index]
        return chosen

    def _nested_records(self, value: Any) -> list[Any]:
        """Return the records inside a wrapper such as `{"data": [...]}`, whatever its key is."""
        records = []
        if isinstance(value, dict):
            for inner in value.values():
                if isinstance(inner, list) and inner and self._reader_of(inner[0]):
                    records += inner
        return records


def _recognises(reader: RecordReader | FileReader, value: Any) -> bool:
    try:
        return reader.recognises(value)
    except _WRONG_SHAPE:
        return False


def _recognised(reader: RecordReader, records: Mapping[int, Any]) -> list[int]:
    """Return the keys of the records that a reader recognises."""
    try:
        return list(compress(records, map(reader.recognises, records.values())))
    except _WRONG_SHAPE:
        return [key for key, record in records.items() if _recognises(reader, record)]


def parsed(item: FileItem) -> Iterable[FileItem]:
    """Turn unparsed lines into their records. Any other item is passed on unchanged."""
    source, format, content = item
    if not isinstance(content, UnparsedLines):
        return [item]
    return (FileItem(source, format, scanned) for scanned in content.scan(source.limits))


def _as_object(content: object) -> Any:
    """Return the value of an unread record, with a bare list of messages put in an object."""
    if not isinstance(content, Record):
        return None
    return {"messages": content.value} if isinstance(content.value, list) else content.value


def _with_faults(scanned: Iterator[ItemT]) -> Iterator[ItemT | Fault]:
    try:
        yield from scanned
    except UnreadableError as error:
        yield Fault("", str(error))


def _look_ahead(scanned: Iterator[Scanned]) -> list[Scanned]:
    """Take the first few items of a scan."""
    first = []
    size = 0
    for item in scanned:
        first.append(item)
        if isinstance(item, Record):
            size += item.size
        if len(first) == _LOOK_AHEAD or size > _LOOK_AHEAD_SIZE:
            break
    return first


def _read_whole_file(
    reader: FileReader, scanned: Iterator[Scanned], source: Source
) -> Iterator[Found]:
    """Run a file reader on each top-level array, or on all the lines if there is no array."""
    problems: list[Found] = []

    def records() -> Iterator[Record]:
        for item in scanned:
            if isinstance(item, Record):
                yield item
            else:
                problems.append(item)

    def limited(group: Iterator[Record]) -> Iterator[Record]:
        size = 0
        for record in group:
            size += record.size
            if size > source.limits.size and not reader.many:
                raise UnreadableError(source.limits.too_large())
            yield record

    is_growing = False
    for array, group in groupby(records(), lambda record: 0 if reader.many else record.array):
        is_growing = not array
        where = f"array {array}" if array > 1 else ""
        for found in catch_reader_errors(partial(reader.read, limited(group), source), ""):
            yield _with_place(found, where)
    for problem in problems:
        if isinstance(problem, Fault) and problem.cut_short and is_growing:
            yield Remark(
                f"{problem.where} is cut short, and was left out. Is the log still growing?"
            )
        else:
            yield problem


def _with_place(found: Found, where: str) -> Found:
    if isinstance(found, Fault):
        return found._replace(where=", ".join(filter(None, [where, found.where])))
    if isinstance(found, Reading):
        found.where = found.where or where
    return found


def _why_unreadable(value: Any) -> str:
    """Explain why no reader took a record. In a table, the usual cause is a damaged cell."""
    if isinstance(value, dict):
        for name in MESSAGE_FIELDS:
            text = parse_if_json(value.get(name))
            if isinstance(text, str) and "[" in text:
                return f'the text under "{name}" is not a valid JSON list of messages'
    return f"this record is {_NOT_A_LOG}{_describe_fields(value)}"


def _describe_fields(value: Any) -> str:
    if not isinstance(value, dict) or not value:
        return ""
    return f" (its fields are {', '.join(key[:30] for key in list(value)[:8])}; see `format` and `mapping`)"


def _describe_other_file(opening: str) -> str:
    if not opening.strip():
        return "empty"
    if table_records.has_verdict_column(opening):
        return _LABEL_TABLE
    return "a binary file" if "\0" in opening else "neither JSON nor a table with a messages column"
