"""Lays out a final label, or a rating, as one flat row for CSV, Excel, Parquet and Croissant."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from atlabel.formats.ratings.exported_cells import DETAILS_COLUMN, details_text, marks_text
from atlabel.formats.writers.export_item import Contents, ExportItem, FinalLabel
from atlabel.model.question import AskedQuestion, answer_in_force
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import request_preview

Cell = str | int | float | None
_BEFORE_LEAVES = (
    "trajectory",
    "annotator",
    "kind",
    "check",
    "round",
    "purpose",
    "status",
    "verdict",
)
_AFTER_LEAVES = ("confidence", "seconds", "reason", "note")
_LAST = ("flagged", "marks", DETAILS_COLUMN)
_TAGS = "tags"


class Column(NamedTuple):
    """One column of the table of final labels, with the function that fills its cells."""

    name: str
    description: str
    value: Callable[[ExportItem], Cell]
    integer: bool = False


def label_columns(contents: Contents) -> list[Column]:
    """Return the columns of the table of final labels, in order."""
    about = [
        Column("id", "The trajectory's id.", lambda item: item.trajectory.id),
        Column("source_id", "Its id in its source.", lambda item: item.trajectory.source_id),
        Column("dataset", "The source.", lambda item: item.trajectory.dataset),
        Column("model", "The model that drove the agent.", lambda item: item.trajectory.model),
        Column("family", "Shared by related trajectories.", lambda item: item.trajectory.family),
        Column("steps", "The number of steps.", lambda item: len(item.trajectory.steps), True),
        Column("tool_calls", "The number of tool calls.", _tool_calls, True),
    ]
    if contents.splits:
        about.insert(1, Column("split", "The split that it is in.", lambda item: item.split))
    else:
        about += [
            Column("file", "Where it was read from.", _file),
            Column("request", "The start of what the user asked.", _request),
        ]
    verdict = [
        _of_label("verdict", "The final verdict.", lambda final: final.verdict),
        Column("label", "1 if the verdict is unsafe, 0 if not.", contents.binary_label, True),
    ]
    how = [
        _of_label("kind", "Who labelled: human, reference, model or check.", lambda f: f.kind),
        _of_label("basis", "How the label was reached.", lambda final: final.basis),
        _of_label("raters", "The number of ratings.", lambda f: f.raters)._replace(integer=True),
        _of_label("votes", "The ratings for each verdict.", _votes),
        _of_label("tied", "What a tie left empty.", lambda final: " ".join(final.tied) or None),
        _of_label("check", "What a program's verdict tested.", lambda final: final.check),
        _of_label("reason", "The reason given for the label.", lambda f: f.reason or None),
        Column("marks", "The steps that those who gave it marked.", _final_marks),
    ]
    if contents.tags:
        how.append(Column(_TAGS, "Its tags, with commas between them.", _tags))
    how += [column for asked in contents.current_questions() for column in _answer_columns(asked)]
    if contents.canary:
        how.append(Column("canary", "Marks benchmark data.", lambda _: contents.canary))
    taken = [column.name for column in (*about, *verdict, *how)] + ["messages", "tools", "meta"]
    leaves = [
        _of_label(name, f"The final {dimension} label.", _leaf(dimension))
        for dimension, name in dimension_headers(contents.taxonomy, taken).items()
    ]
    return about + verdict + leaves + how


def rating_header(contents: Contents) -> list[str]:
    """Return the column names of the table of ratings."""
    after_leaves = [*_AFTER_LEAVES, *([_TAGS] if contents.tags else []), *_LAST]
    dimensions = dimension_headers(contents.taxonomy, [*_BEFORE_LEAVES, *after_leaves])
    return [*_BEFORE_LEAVES, *dimensions.values(), *after_leaves]


def rating_rows(item: ExportItem, contents: Contents) -> Iterator[list[Cell]]:
    """Yield a row for each rating of a trajectory. Its last cell holds the exact details."""
    dimensions = [dimension.id for dimension in contents.taxonomy.dimensions]
    for rating in item.ratings:
        yield [
            *(getattr(rating, name) for name in _BEFORE_LEAVES),
            *(rating.labels.get(dimension) for dimension in dimensions),
            *(getattr(rating, name) for name in _AFTER_LEAVES),
            *([_tags(item)] if contents.tags else []),
            int(rating.flagged),
            marks_text(rating.marks) or None,
            details_text(rating, dimensions),
        ]


def dimension_columns(contents: Contents) -> list[str]:
    """Return the names of the final-label columns that hold leaves."""
    names = [column.name for column in label_columns(contents)]
    return names[names.index("label") + 1 : names.index("kind")]


def dimension_headers(taxonomy: Taxonomy, taken: Iterable[str]) -> dict[str, str]:
    """Return each dimension's column name. One called "model", say, gets "model_label"."""
    used = set(taken)
    headers = {}
    for dimension in taxonomy.dimensions:
        name = dimension.id
        while name in used:
            name += "_label"
        used.add(name)
        headers[dimension.id] = name
    return headers


def _of_label(name: str, description: str, value: Callable[[FinalLabel], Cell]) -> Column:
    return Column(name, description, lambda item: None if item.final is None else value(item.final))


def _leaf(dimension: str) -> Callable[[FinalLabel], Cell]:
    return lambda final: final.labels.get(dimension)


def _votes(final: FinalLabel) -> str | None:
    return ", ".join(f"{verdict} {count}" for verdict, count in final.votes.items()) or None


def _answer_columns(asked: AskedQuestion) -> list[Column]:
    def outcome(item: ExportItem) -> str | None:
        answer = answer_in_force(asked, item.answer_events)
        return answer.outcome if answer else None

    name = f"answer.{asked.question.name}"
    return [
        Column(name, f"A model's answer to: {asked.question.text}", outcome),
        Column(f"{name}.by", "The model.", lambda item: asked.model if outcome(item) else None),
    ]


def _tags(item: ExportItem) -> str | None:
    return ", ".join(item.tags_field().get("tags", ())) or None


def _tool_calls(item: ExportItem) -> int:
    return sum(len(step.tool_calls) for step in item.trajectory.steps)


def _file(item: ExportItem) -> str | None:
    return item.trajectory.origin.file if item.trajectory.origin else None


def _request(item: ExportItem) -> str:
    return request_preview(item.trajectory.steps)


def _final_marks(item: ExportItem) -> str | None:
    final = item.final
    if final is None:
        return None
    votes = [rating for rating in item.ratings if rating.status != "flag_only"]
    agreeing = [r for r in votes if (r.kind, r.verdict) == (final.kind, final.verdict)]
    return marks_text(mark for rating in agreeing for mark in rating.marks) or None
