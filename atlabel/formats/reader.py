"""Defines what a reader is and what it returns. Plug-ins rely on the names in this module.

A module under `atlabel.formats.readers`, or an entry point in the group `atlabel.readers`, offers a
list called `READERS`. Each item is a `RecordReader`, a `FileReader` or a `ZipReader`. For input
that it cannot read, a reader raises `UnreadableError("the cause")`, and the importer adds the file
and the place to the message.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from atlabel.formats.io.json_values import as_text
from atlabel.formats.io.limits import UnreadableError
from atlabel.formats.io.source import Fault, Record, Remark, Source, Unrelated
from atlabel.model.annotation import Annotation, Mark
from atlabel.model.question import Answer, AskedQuestion
from atlabel.model.tags import TagEvent
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import RunUsage, Step, Tool, Trajectory

if TYPE_CHECKING:
    from atlabel.formats.io.archives import Zip
    from atlabel.formats.io.databases import LogDatabase

__all__ = [
    "Check",
    "Fault",
    "FileReader",
    "LogFolder",
    "Reading",
    "Record",
    "RecordReader",
    "Reference",
    "Remark",
    "Source",
    "UnreadableError",
    "Unrelated",
    "ZipReader",
    "name_of",
    "truth",
    "without",
]

SPECIFIC, GENERAL, LAST_RESORT = 10, 50, 90
"""The usual ranks. When several readers recognise an input, the lowest rank reads it."""


@dataclass(frozen=True)
class Reference:
    """A label that came with the data. The importer matches its spellings to the taxonomy."""

    annotator: str
    """The name of the benchmark or format that gave the label. It is never a file name."""
    verdict: Any
    """The name of a verdict, or any spelling of true or false, where true means unsafe.

    It is None if the data only marks steps.
    """
    labels: Mapping[str, Any] = field(default_factory=dict)
    """Maps each dimension's id to a leaf, or to a list of leaves with the primary one first."""
    note: str = ""
    marks: Sequence[Mark] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    """A verdict that a program gave, such as a benchmark's test of whether an attack worked."""

    annotator: str
    name: str
    """What the program tested, such as `attack_succeeded`."""
    unsafe: bool | None
    """Whether the test found a problem, or None if it could not tell."""
    reason: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Reading:
    """One trajectory as a reader found it, before it has an id."""

    identity: Any
    """The source records without their labels.

    The trajectory's id is the hash of this value, so a released reader must never change it.
    """
    steps: list[Step]
    source_id: Any = None
    model: Any = None
    family: str | None = None
    """The group of related runs. By default, runs with the same first request are a family."""
    tools: list[Tool] = field(default_factory=list)
    setting: dict[str, str] = field(default_factory=dict)
    error: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    labels: Sequence[Reference | Check] = ()
    where: str = ""
    """The place in the file. For a `RecordReader`, the importer fills it in."""
    session: bool = False
    """Whether the log grows while the agent works. If so, `source_id` links its versions."""
    dialect: str | None = None
    """Which of its reader's `dialects` the log is written in, if the reader has any."""
    usage: RunUsage | None = None
    """The tokens, cost and duration that the log states. See `messages.usage.UsageTally`."""
    warnings: list[str] = field(default_factory=list)
    """Sentences that say what the reader did not understand. They stay on the trajectory.

    Blind raters see them, so they must not name the file or quote its metadata.
    """


class Restored(NamedTuple):
    """A trajectory and its annotations from a file that atlabel wrote. They keep their ids."""

    trajectory: Trajectory
    annotations: list[Annotation]
    tag_events: Sequence[TagEvent] = ()
    answer_events: Sequence[Answer] = ()
    questions: Sequence[AskedQuestion] = ()


class Schemes(NamedTuple):
    """The taxonomies that a file's annotations were made with, and the one that was in use."""

    taxonomies: list[Taxonomy]
    active: str | None


Found = Reading | Restored | Schemes | Fault | Remark | Unrelated
"""Anything that a reader may yield."""


class LogFolder(NamedTuple):
    """Where an agent usually keeps its logs. `atlabel import --from NAME` looks there.

    An example is `LogFolder("~/.codex", "sessions", variable="CODEX_HOME")`.
    """

    home: str
    """The agent's own folder."""
    pattern: str = ""
    """A glob pattern for the files or folders in it that hold logs. By default, all of it does."""
    variable: str | None = None
    """The environment variable that replaces `home` when it is set."""


NeighbourTest = Callable[[str, bytes], bool]
"""Tells from its name and first bytes whether an archive's member is part of a run of several files.

Such members are unpacked before they are read, so that they have a `Source.path` with their
neighbours beside it. The test runs on every member, so it must be quick.
"""


@dataclass(frozen=True)
class RecordReader:
    """A reader for a format in which one JSON object holds a whole trajectory, or several.

    `recognises` is given one object and says whether it is in this format. `read` is given the same
    object, and yields what it holds.
    """

    name: str
    recognises: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any], Source], Iterable[Found]]
    rank: int = SPECIFIC
    dialects: tuple[str, ...] = ()
    """If the reader covers several formats, their names. Users see these in place of `name`."""
    log_folders: tuple[LogFolder, ...] = ()
    needs_neighbours: NeighbourTest | None = None


@dataclass(frozen=True)
class FileReader:
    """A reader for a format in which many records, such as events or spans, make a trajectory.

    `recognises` is given the first objects of a file. `read` is then given all of the file's lines,
    or all the elements of its array.
    """

    name: str
    recognises: Callable[[list[dict[str, Any]]], bool]
    read: Callable[[Iterator[Record], Source], Iterable[Found]]
    rank: int = SPECIFIC
    many: bool = False
    """Whether a file holds many trajectories. If so, the size limit does not apply to the file."""
    dialects: tuple[str, ...] = ()
    """If the reader covers several formats, their names. Users see these in place of `name`."""
    log_folders: tuple[LogFolder, ...] = ()
    needs_neighbours: NeighbourTest | None = None


@dataclass(frozen=True)
class ZipReader:
    """A reader for a format that is a zip file. `recognises` is given the members' names."""

    name: str
    recognises: Callable[[list[str]], bool]
    read: Callable[[Zip, Source], Iterable[Found]]
    rank: int = SPECIFIC


@dataclass(frozen=True)
class DatabaseReader:
    """A reader for logs that are kept in an SQLite file. `recognises` is given its tables' names."""

    name: str
    recognises: Callable[[set[str]], bool]
    read: Callable[[LogDatabase, Source], Iterable[Found]]
    rank: int = SPECIFIC
    dialects: tuple[str, ...] = ()
    log_folders: tuple[LogFolder, ...] = ()
    needs_neighbours: NeighbourTest | None = None


Reader = RecordReader | FileReader | ZipReader | DatabaseReader

_TRUTHS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)


def truth(value: Any) -> bool | None:
    """Read a value such as `1`, `true` or `"No"` as a boolean. Anything else gives None."""
    return _TRUTHS.get(str(value).strip().lower())


def without(record: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Return a copy of a record without the named fields."""
    return {name: value for name, value in record.items() if name not in names}


def name_of(value: Any) -> str | None:
    """Return an id or a name of any type as text, or None if it is missing or empty."""
    return None if value is None else as_text(value) or None
