"""Reads atlabel's own JSON Lines. Ids and annotations come back exactly as they were written."""

from collections.abc import Iterator
from typing import Any

from atlabel.formats.reader import (
    Found,
    RecordReader,
    Restored,
    Schemes,
    Source,
    UnreadableError,
    without,
)
from atlabel.model.annotation import Annotation
from atlabel.model.question import Answer, AskedQuestion, Question
from atlabel.model.tags import TagEvent
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Trajectory

_VERSION = 1
_BESIDE_THE_TRAJECTORY = (
    "atlabel",
    "annotations",
    "tag_events",
    "answer_events",
    "questions",
    "final",
    "canary",
)


def _recognises(record: dict[str, Any]) -> bool:
    """Recognise an export by its version mark, and the output of `show --json` by its fields."""
    is_show_output = {"id", "family"} <= record.keys() and isinstance(record.get("steps"), list)
    return isinstance(record.get("atlabel"), int) or is_show_output


def _read(record: dict[str, Any], source: Source) -> Iterator[Found]:
    if record.get("atlabel", _VERSION) != _VERSION:
        raise UnreadableError("a newer atlabel wrote this. Upgrade atlabel to read it")
    if "taxonomies" in record:
        taxonomies = [Taxonomy.model_validate(taxonomy) for taxonomy in record["taxonomies"]]
        yield Schemes(taxonomies, record.get("taxonomy"))
        return
    fields = without(record, _BESIDE_THE_TRAJECTORY)
    trajectory = Trajectory.model_validate(fields)
    annotations = [Annotation.model_validate(event) for event in record.get("annotations") or ()]
    if any(event.trajectory != trajectory.id for event in annotations):
        raise UnreadableError("one of its annotations names another trajectory")
    tag_events = [TagEvent.model_validate(event) for event in record.get("tag_events") or ()]
    if any(event.trajectory != trajectory.id for event in tag_events):
        raise UnreadableError("one of its tags names another trajectory")
    answers = [Answer.model_validate(event) for event in record.get("answer_events") or ()]
    if any(event.trajectory != trajectory.id or not event.id for event in answers):
        raise UnreadableError("one of its answers names another trajectory, or has no id")
    questions = [
        AskedQuestion(Question.model_validate(each["question"]), str(each.get("model", "")))
        for each in record.get("questions") or ()
    ]
    yield Restored(trajectory, annotations, tag_events, answers, questions)


READERS = [RecordReader("jsonl", _recognises, _read, rank=0)]
