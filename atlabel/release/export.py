"""Writes a selection of trajectories, with their labels, in one format."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from atlabel.formats.writers.atif import atif_document
from atlabel.formats.writers.destination import new_folder, output_file, refuse_project_file
from atlabel.formats.writers.export_item import Contents, ExportItem, Writing
from atlabel.formats.writers.json_records import json_document
from atlabel.formats.writers.registry import WRITERS, extension, format_for
from atlabel.model.annotation import Kind
from atlabel.model.errors import AtlabelError
from atlabel.release.final_labels import DEFAULT_KINDS, final_label, known_kinds, schemes_to_carry
from atlabel.review.labels.final_labels import RULE, settle, votes
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import export_facts, summaries, trajectories
from atlabel.store.database import Database
from atlabel.store.labels import annotations, tags
from atlabel.store.selection import Selection

_TIES_LISTED = 1000


@dataclass
class ExportReport:
    """What an export wrote, and what its final labels rest on."""

    file: str | None
    format: str
    kinds: Sequence[Kind]
    exported: int = 0
    ratings: int = 0
    left_out: int = 0
    """The number of trajectories without a verdict, when only labelled ones were asked for."""
    labelled: Counter[str] = field(default_factory=Counter)
    """The number with a verdict, by the kind of label that it rests on."""
    bases: Counter[str] = field(default_factory=Counter)
    unlabelled: int = 0
    unused_kinds: set[str] = field(default_factory=set)
    """The kinds that were not asked for, and would label some of the unlabelled."""
    tied: int = 0
    ties: list[dict[str, Any]] = field(default_factory=list)
    """The first thousand trajectories with a tie, each with what is tied."""

    def count(self, item: ExportItem) -> None:
        """Add one trajectory to the counts."""
        final = item.final
        if final is None or final.verdict is None:
            self.unlabelled += 1
        else:
            self.labelled[final.kind] += 1
        if final is None:
            self.unused_kinds.update(e.kind for e in votes(item.annotations) if e.verdict)
            self.unused_kinds.difference_update(self.kinds)
            return
        self.bases[final.basis] += 1
        if final.tied:
            self.tied += 1
            if self.tied <= _TIES_LISTED:
                self.ties.append({"trajectory": item.trajectory.id, "tied": final.tied})

    def to_json(self) -> dict[str, Any]:
        """Return the report as `--json` prints it."""
        return {
            "file": self.file,
            "format": self.format,
            "exported": self.exported,
            "labelled": dict(self.labelled),
            "unlabelled": self.unlabelled,
            "basis": dict(self.bases),
            "tied": self.tied,
            "ties": self.ties,
            "kinds": list(self.kinds),
            "rule": RULE,
        }


def export(
    db: Database,
    selection: Selection,
    output: str | Path | IO[bytes],
    *,
    format: str | None = None,
    kinds: Sequence[str] | None = None,
    labelled_only: bool = False,
) -> ExportReport:
    """Write the selection to a file, which appears whole or not at all, or to a stream."""
    named = str(output) if isinstance(output, str | Path) else None
    path = None if named is None else Path(named).expanduser()
    if path is not None:
        refuse_project_file(path, db.path)
    report = ExportReport(named, format_for(path, format), known_kinds(kinds or DEFAULT_KINDS))
    # This comes before the snapshot: a project that has no taxonomy yet adopts one, which is a write.
    taxonomy = taxonomy_of(db)
    with db.snapshot():
        contents = Contents(
            taxonomy,
            summaries.count(db, selection),
            schemes=schemes_to_carry(db) if report.format == "jsonl" else (),
            source_ids=export_facts.has_distinct_source_ids(db, selection),
            array=path is not None and extension(path) == ".json",
            tags=tags.any_events(db),
        )
        if not contents.total:
            raise AtlabelError("There is nothing to export: no trajectory is selected.")
        with _opened(output, report.format, contents) as add:
            for item in _items(db, selection, report.kinds, bool(kinds)):
                report.count(item)
                if labelled_only and (item.final is None or item.final.verdict is None):
                    report.left_out += 1
                else:
                    add(item)
                    report.exported += 1
                    report.ratings += len(item.ratings)
            if not report.exported:
                raise AtlabelError("There is nothing to export: none has a verdict.")
    return report


def _items(
    db: Database, selection: Selection, kinds: Sequence[Kind], narrowed: bool
) -> Iterator[ExportItem]:
    has_tags = tags.any_events(db)
    for trajectory in trajectories.load_all(db, selection, "Exporting"):
        history = list(annotations.history(db, trajectory.id))
        # A lone first event is in force without asking, and most imported labels are such.
        lone = len(history) < 2 and all(event.status != "withdrawn" for event in history)
        in_force = history if lone else list(annotations.current(db, trajectory=trajectory.id))
        flags = [event for event in in_force if event.status == "flag_only"]
        ratings = [
            event for event in (*votes(in_force), *flags) if event.kind in kinds or not narrowed
        ]
        final = final_label(settle(in_force, kinds))
        tag_events = tags.history(db, trajectory.id) if has_tags else []
        yield ExportItem(trajectory, final, ratings, history, tag_events=tag_events)


@contextmanager
def _opened(output: str | Path | IO[bytes], format: str, contents: Contents) -> Writing:
    if not isinstance(output, str | Path):
        with WRITERS[format](output, contents) as add:
            yield add
        return
    path = Path(output).expanduser()
    is_folder = path.is_dir() or str(output).endswith(("/", "\\"))
    if format == "atif" and (is_folder or not path.suffix):
        with new_folder(path) as folder:

            def add_file(item: ExportItem) -> None:
                document = json_document(atif_document(item, contents))
                (folder / f"{item.trajectory.id}.json").write_bytes(document)

            yield add_file
    elif is_folder:
        raise AtlabelError(f"{output}: this is a folder. Name a file to write.")
    else:
        with output_file(path) as file, WRITERS[format](file, contents) as add:
            yield add
