"""Comparing two releases, and auditing one."""

import csv
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from atlabel.model.errors import AtlabelError
from atlabel.release.contents.manifest import read_manifest

if TYPE_CHECKING:
    from atlabel.audit.dataset_findings import DatasetAudit


class _Entry(NamedTuple):
    """An item's row of `labels.csv`. The label of a held-out item is empty."""

    split: str
    label: dict[str, str]


def diff(old: Path, new: Path) -> dict[str, list[Any]]:
    """List the items that were added, removed, relabelled and moved between two releases.

    A held-out item has no public label, so it is never counted as relabelled.
    """
    before = _entries(old)
    after = _entries(new)
    relabelled = []
    moved = []
    for id_ in sorted(before.keys() & after.keys()):
        was, now = before[id_], after[id_]
        if was.label and now.label and was.label != now.label:
            relabelled.append({"id": id_, "from": was.label, "to": now.label})
        if was.split != now.split:
            moved.append({"id": id_, "from": was.split, "to": now.split})
    return {
        "added": sorted(after.keys() - before.keys()),
        "removed": sorted(before.keys() - after.keys()),
        "relabelled": relabelled,
        "moved": moved,
    }


def audit_release(folder: Path) -> "DatasetAudit":
    """Audit a release by importing it into a temporary project."""
    from atlabel.audit.dataset import audit_dataset
    from atlabel.formats.io.limits import DEFAULT_LIMITS
    from atlabel.ingest.importer import import_files
    from atlabel.ingest.reading.preparation import ImportOptions
    from atlabel.ingest.sources.file_finder import InputFiles
    from atlabel.review.labels.ground_truth import mixed_truth
    from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
    from atlabel.store.database import Database
    from atlabel.store.selection import EVERYTHING

    kinds = read_manifest(folder)["recipe"]["kinds"]
    splits = {id_: entry.split for id_, entry in _entries(folder).items()}
    with (
        TemporaryDirectory() as scratch,
        closing(Database(Path(scratch, "release.db"), create=True)) as db,
    ):
        import_files(
            db,
            InputFiles([folder], None, DEFAULT_LIMITS),
            ImportOptions(taxonomy_of(db), None, {}, None),
        )
        return audit_dataset(db, mixed_truth(db, EVERYTHING, kinds), splits=splits)


def _entries(folder: Path) -> dict[str, _Entry]:
    names = ["verdict", *read_manifest(folder).get("dimensions", ())]
    try:
        with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
            return {
                row["id"]: _Entry(row["split"], {name: row[name] for name in names if row[name]})
                for row in csv.DictReader(file)
            }
    except (KeyError, ValueError, csv.Error) as error:
        raise AtlabelError(
            f"{folder / 'labels.csv'}: this is damaged. Run `atlabel release verify`."
        ) from error
