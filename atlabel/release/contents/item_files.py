"""Writes the items of a release into all its files in one pass.

Worker processes import this module, so it must not import the audit and its libraries.
"""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.registry import WRITERS
from atlabel.model.trajectory import blinded
from atlabel.release.contents.item_counts import ItemCounts
from atlabel.release.privacy.anonymisation import Publisher


class ItemFile(NamedTuple):
    """One file that holds items."""

    path: str
    format: str
    split: str | None = None
    """The only split whose items the file holds. None means all of them."""


class ItemFiles(NamedTuple):
    """The files of one folder that hold items."""

    files: Sequence[ItemFile]
    contents: Contents
    held_out: str | None = None
    """The split whose items are written without labels, and without what gives them away."""


def write_items(
    folder: Path, publisher: Publisher, item_files: ItemFiles, ids: Iterable[str] | None = None
) -> ItemCounts:
    """Write some items, by default all, and count them as they were written."""
    counts = ItemCounts()
    with ExitStack() as stack:
        adders = []
        for file in item_files.files:
            path = folder / file.path
            path.parent.mkdir(exist_ok=True)
            stream = stack.enter_context(path.open("wb"))
            writing = WRITERS[file.format].open(stream, item_files.contents)
            adders.append(stack.enter_context(writing))
        for for_each_file, batch_counts in publisher.map_batches(partial(_encode, item_files), ids):
            counts.extend(batch_counts)
            for add, encoded in zip(adders, for_each_file, strict=True):
                for piece in encoded:
                    add(piece)
    return counts


def _encode(item_files: ItemFiles, items: list[ExportItem]) -> tuple[list[list[Any]], ItemCounts]:
    """Encode a batch of items for each file, and count them."""
    items = [_unlabelled(item) if item.split == item_files.held_out else item for item in items]
    counts = ItemCounts()
    for item in items:
        counts.add(item)
    for_each_file = []
    for file in item_files.files:
        encode = WRITERS[file.format].encoder(item_files.contents)
        for_each_file.append([encode(item) for item in items if file.split in (None, item.split)])
    return for_each_file, counts


def _unlabelled(item: ExportItem) -> ExportItem:
    trajectory = blinded(item.trajectory).model_copy(update={"dataset": item.trajectory.dataset})
    return ExportItem(trajectory, split=item.split)
