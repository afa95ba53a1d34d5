"""Writes atlabel's own JSON Lines, which hold each trajectory whole with all its annotations."""

from contextlib import contextmanager
from typing import IO

from atlabel.formats.writers.export_item import Contents, ExportItem
from atlabel.formats.writers.json_records import json_line, json_records
from atlabel.formats.writers.writer import Encode, Writer, Writing

_MARK = {"atlabel": 1}


def _encoder(contents: Contents) -> Encode:
    canary = contents.canary_field()
    # The questions are long, so only the first record with answers in each batch carries them.
    unwritten = [{"question": question, "model": model} for question, model in contents.questions]

    def encode(item: ExportItem) -> bytes:
        labels = {"final": item.final, "annotations": item.annotations}
        tags = {"tag_events": item.tag_events} if item.tag_events else {}
        answers: dict[str, object] = {}
        if item.answer_events:
            answers["answer_events"] = item.answer_events
            if unwritten:
                answers["questions"] = unwritten.copy()
                unwritten.clear()
        return json_line({**_MARK, **vars(item.trajectory), **labels, **tags, **answers, **canary})

    return encode


@contextmanager
def _open(file: IO[bytes], contents: Contents) -> Writing:
    with json_records(file, array=False) as write:
        if contents.schemes:
            schemes = {"taxonomies": contents.schemes, "taxonomy": contents.taxonomy.ref}
            write(json_line(_MARK | schemes))
        yield write


NATIVE = Writer(_encoder, _open)
"""Writes a line for each trajectory, after one for any taxonomies that have to go with them."""
