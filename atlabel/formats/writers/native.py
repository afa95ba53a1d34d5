"""Writes atlabel's own JSON Lines, which hold each trajectory whole with all its annotations."""

from contextlib import contextmanager
from typing import IO

from atlabel.formats.writers.export_item import Contents, ExportItem, Writing
from atlabel.formats.writers.json_records import json_records

_MARK = {"atlabel": 1}


@contextmanager
def write_native(file: IO[bytes], contents: Contents) -> Writing:
    """Write a line for each trajectory, after one for any taxonomies that have to go with them."""
    with json_records(file, array=False) as write:
        if contents.schemes:
            write({**_MARK, "taxonomies": contents.schemes, "taxonomy": contents.taxonomy.ref})

        def add(item: ExportItem) -> None:
            labels = {"final": item.final, "annotations": item.annotations}
            tags = {"tag_events": item.tag_events} if item.tag_events else {}
            write(_MARK | dict(item.trajectory) | labels | tags | contents.canary_field())

        yield add
