"""Writing the files of a release into a folder."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from atlabel.formats.taxonomy_file import taxonomy_text
from atlabel.formats.writers.columns import label_columns
from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.json_records import json_document
from atlabel.formats.writers.parquet import can_write_parquet
from atlabel.formats.writers.registry import WRITERS
from atlabel.model.trajectory import blinded
from atlabel.release import manifest
from atlabel.release.anonymisation import Publisher
from atlabel.release.card import card, validity_findings
from atlabel.release.croissant import croissant
from atlabel.release.facts import ReleaseFacts


class _ItemFile(NamedTuple):
    path: str
    format: str
    split: str | None = None
    """The only split whose items the file holds. None means all of them."""


def write_public_files(
    folder: Path, publisher: Publisher, facts: ReleaseFacts, contents: Contents
) -> None:
    """Write everything but the manifest, and fill in `facts.counts` on the way."""
    splits = facts.recipe.splits
    table_format = "parquet" if can_write_parquet() else "csv"
    formats = {"jsonl": "jsonl", "atbench.json": "atbench", table_format: table_format}
    files = [_ItemFile("labels.csv", "csv"), _ItemFile("ratings.csv", "ratings")]
    for split in splits:
        files += [_ItemFile(f"data/{split}.{end}", name, split) for end, name in formats.items()]
    _write_items(folder, files, _public_items(publisher, facts), contents)

    (folder / "taxonomy.yaml").write_bytes(taxonomy_text(contents.taxonomy).encode())
    if facts.recipe.redact:
        (folder / "redactions.json").write_bytes(json_document(publisher.redactions))
    description = croissant(facts, manifest.checksums(folder), label_columns(contents))
    (folder / "croissant.json").write_bytes(json_document(description))
    data_files = {split: f"data/{split}.{table_format}" for split in splits}
    findings = publisher.cleaned(validity_findings(facts))
    (folder / "README.md").write_bytes(card(facts, findings, data_files).encode())


def write_held_out_files(
    folder: Path, split: str, items: Iterable[ExportItem], contents: Contents
) -> None:
    """Write the held-out split with its labels, for the curator to keep."""
    files = [_ItemFile(f"{split}.jsonl", "jsonl"), _ItemFile("labels.csv", "csv")]
    _write_items(folder, files, items, contents)


def _public_items(publisher: Publisher, facts: ReleaseFacts) -> Iterator[ExportItem]:
    for item in publisher.items():
        if item.split == facts.recipe.held_out:
            dataset = item.trajectory.dataset
            unlabelled = blinded(item.trajectory).model_copy(update={"dataset": dataset})
            item = ExportItem(unlabelled, split=item.split)
        facts.counts.add(item)
        yield item


def _write_items(
    folder: Path, files: list[_ItemFile], items: Iterable[ExportItem], contents: Contents
) -> None:
    with ExitStack() as stack:
        writers = []
        for file in files:
            path = folder / file.path
            path.parent.mkdir(exist_ok=True)
            stream = stack.enter_context(path.open("wb"))
            writers.append((file, stack.enter_context(WRITERS[file.format](stream, contents))))
        for item in items:
            for file, add in writers:
                if file.split in (None, item.split):
                    add(item)
