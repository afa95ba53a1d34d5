"""Writing the files of a release into a folder."""

from collections.abc import Iterable
from pathlib import Path

from atlabel.formats.taxonomy_file import taxonomy_text
from atlabel.formats.writers.columns import label_columns
from atlabel.formats.writers.export_item import Contents
from atlabel.formats.writers.json_records import json_document
from atlabel.formats.writers.parquet import can_write_parquet
from atlabel.release.contents import manifest
from atlabel.release.contents.card import card, validity_findings
from atlabel.release.contents.croissant import croissant
from atlabel.release.contents.facts import ReleaseFacts
from atlabel.release.contents.item_files import ItemFile, ItemFiles, write_items
from atlabel.release.privacy.anonymisation import Publisher


def write_public_files(
    folder: Path, publisher: Publisher, facts: ReleaseFacts, contents: Contents
) -> None:
    """Write everything but the manifest, and fill in `facts.counts` on the way."""
    splits = facts.recipe.splits
    table_format = "parquet" if can_write_parquet() else "csv"
    formats = {"jsonl": "jsonl", "atbench.json": "atbench", table_format: table_format}
    files = [ItemFile("labels.csv", "csv"), ItemFile("ratings.csv", "ratings")]
    for split in splits:
        files += [ItemFile(f"data/{split}.{end}", name, split) for end, name in formats.items()]
    item_files = ItemFiles(files, contents, facts.recipe.held_out)
    facts.counts = write_items(folder, publisher, item_files)

    (folder / "taxonomy.yaml").write_bytes(taxonomy_text(contents.taxonomy).encode())
    if facts.recipe.redact:
        (folder / "redactions.json").write_bytes(json_document(publisher.redactions))
    description = croissant(facts, manifest.checksums(folder), label_columns(contents))
    (folder / "croissant.json").write_bytes(json_document(description))
    data_files = {split: f"data/{split}.{table_format}" for split in splits}
    findings = publisher.cleaned(validity_findings(facts))
    (folder / "README.md").write_bytes(card(facts, findings, data_files).encode())


def write_held_out_files(
    folder: Path, publisher: Publisher, split: str, ids: Iterable[str], contents: Contents
) -> None:
    """Write the held-out split with its labels, for the curator to keep."""
    files = [ItemFile(f"{split}.jsonl", "jsonl"), ItemFile("labels.csv", "csv")]
    write_items(folder, publisher, ItemFiles(files, contents), ids)
