"""Writes atlabel's own JSON Lines, which hold each trajectory whole with all its annotations."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import contextmanager
from typing import IO

from atlabel.formats.writers.export_item import Contents, FinalLabel
from atlabel.formats.writers.json_records import json_line, json_records
from atlabel.formats.writers.writer import Encode, Writer, Writing
from atlabel.model.question import Answer
from atlabel.model.tags import TagEvent

_MARK = {"atlabel": 1}


def record_encoder(contents: Contents) -> Callable[..., bytes]:
    """Return the function that makes the lines of one batch.

    It takes a trajectory as its fields. Annotations may be given as models or as their fields.
    """
    canary = contents.canary_field()
    # The questions are long, so only the first record with answers in each batch carries them.
    unwritten = [{"question": question, "model": model} for question, model in contents.questions]

    def encode(
        trajectory: Mapping[str, object],
        final: FinalLabel | None,
        annotations: Sequence[object],
        tag_events: Sequence[TagEvent],
        answer_events: Sequence[Answer],
    ) -> bytes:
        record = {**_MARK, **trajectory, "final": final, "annotations": annotations}
        if tag_events:
            record["tag_events"] = tag_events
        if answer_events:
            record["answer_events"] = answer_events
            if unwritten:
                record["questions"] = unwritten.copy()
                unwritten.clear()
        record.update(canary)
        return json_line(record)

    return encode


def _encoder(contents: Contents) -> Encode:
    encode = record_encoder(contents)
    return lambda item: encode(
        vars(item.trajectory), item.final, item.annotations, item.tag_events, item.answer_events
    )


@contextmanager
def _open(file: IO[bytes], contents: Contents) -> Writing:
    with json_records(file, array=False) as write:
        if contents.schemes:
            schemes = {"taxonomies": contents.schemes, "taxonomy": contents.taxonomy.ref}
            write(json_line(_MARK | schemes))
        yield write


NATIVE = Writer(_encoder, _open)
"""Writes a line for each trajectory, after one for any taxonomies that have to go with them."""
