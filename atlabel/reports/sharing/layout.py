"""Lays a shared trajectory out as parts, lines and folds, which HTML and Markdown both draw."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rich.text import Text

from atlabel.model.actions.changes import ChangedFile
from atlabel.model.actions.outline import Outline, outline_of
from atlabel.model.annotation import Annotation, Mark
from atlabel.model.identity import SHORT_ID
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.text.hidden_text import reveal
from atlabel.model.text.phrases import counted
from atlabel.model.views.evidence import EvidenceFinder
from atlabel.release.privacy.shared_findings import Findings
from atlabel.release.privacy.shared_trajectory import SharedTrajectory
from atlabel.reports.actions.overview import overview_parts
from atlabel.reports.labels.annotations import asides, label_line, mark_line, who
from atlabel.reports.sharing.questions import ShownQuestion, shown_question
from atlabel.reports.transcript import folding, steps, wrapping
from atlabel.reports.transcript.passage import Passage, Section
from atlabel.reports.transcript.printout import opening_passages
from atlabel.reports.transcript.quoted_text import passages_to_highlight
from atlabel.reports.transcript.wrapping import Emphasis, Row

# The reader's browser wraps the lines. This only breaks those that are too long to fold whole.
_LONGEST_LINE = 1000
_LONGEST_PASSAGE = 200_000
_SHORTEST_FOLD = 6
_FOLDS_AFTER = 30


class Stretch(NamedTuple):
    """Lines that follow one another, and are all in view or all folded away."""

    rows: list[Row]
    is_folded: bool


class Entry(NamedTuple):
    """One passage of a section, such as a message, an argument or a diff."""

    passage: Passage
    stretches: list[Stretch]
    characters_left_out: int


class PlacedMark(NamedTuple):
    """A mark, who made it, and its description."""

    mark: Mark
    author: str
    text: str


class Part(NamedTuple):
    """A step, a tool's definition or a change to the workspace."""

    section: Section
    entries: list[Entry]
    marks: Sequence[PlacedMark] = ()


class ShownLabel(NamedTuple):
    """One label in words."""

    author: str
    answer: str
    notes: list[str]
    marks: list[PlacedMark]


class TrajectoryLayout(NamedTuple):
    """Everything on the page about one trajectory."""

    name: str
    title: str
    opening: list[Entry]
    overview: dict[str, Text]
    labels: list[ShownLabel]
    tags: list[str]
    questions: list[ShownQuestion]
    outline: Outline
    steps: list[Part]
    files: list[ChangedFile]
    tools: list[Part]
    final_changes: list[Part]


def lay_out(shared: SharedTrajectory, taxonomy: Taxonomy) -> TrajectoryLayout:
    """Lay out one trajectory with its labels, tags and answers."""
    trajectory = shared.trajectory
    outline = outline_of(trajectory)
    labels = [_shown_label(label, who(label), taxonomy) for label in shared.labels]
    labels += [_shown_label(d, f"{d.annotator} (draft)", taxonomy) for d in shared.drafts]
    marks = [placed for label in labels for placed in label.marks]
    evidence = EvidenceFinder(trajectory.steps)
    parts = []
    for index in range(len(trajectory.steps)):
        remarks = steps.origin_remarks(shared.sources[index])
        section = steps.step_section(trajectory.steps, index, remarks, outline.calls_at(index))
        on_step = _merged([placed for placed in marks if index in placed.mark.steps])
        quoted = [reveal(placed.mark.quote) for placed in on_step if placed.mark.quote]
        quoted += _quoted_by_answers(shared.findings, index, section)
        emphasis = Emphasis(needle=_any_of(quoted), evidence=evidence.evidence(index))
        parts.append(_part(section, emphasis)._replace(marks=on_step))
    name = trajectory.id[:SHORT_ID]
    return TrajectoryLayout(
        name=name,
        title=" · ".join(filter(None, [name, trajectory.dataset, trajectory.model])),
        opening=_part(Section("", "", "", opening_passages(trajectory)), Emphasis()).entries,
        overview=overview_parts(outline),
        labels=labels,
        tags=shared.findings.tags,
        questions=[shown_question(each, len(parts)) for each in shared.findings.questions],
        outline=outline,
        steps=parts,
        files=outline.changed_files(),
        tools=[_part(steps.tool_section(tool), Emphasis()) for tool in trajectory.tools],
        final_changes=[_part(steps.change_section(c), Emphasis()) for c in trajectory.changes],
    )


def redaction_notice(shared: Sequence[SharedTrajectory]) -> str:
    """Say what was taken out of the page, for its sender and its reader."""
    if any(item.redactions is None for item in shared):
        return "This page is not redacted."
    counts = sum((item.redactions for item in shared if item.redactions), Counter[str]())
    replaced = "Redaction found no secret or personal data."
    if counts:
        replaced = f"Redaction replaced {counted(counts.total(), 'value')} with names such as "
        replaced += f"[{counts.most_common(1)[0][0].upper()}]."
    return f"{replaced} It can miss some. Raters appear under pseudonyms."


def _shown_label(label: Annotation, author: str, taxonomy: Taxonomy) -> ShownLabel:
    marks = [PlacedMark(mark, author, mark_line(mark, taxonomy)) for mark in label.marks]
    return ShownLabel(author, label_line(label, taxonomy), asides(label), marks)


def _merged(marks: Sequence[PlacedMark]) -> list[PlacedMark]:
    """List a mark that several people made once, with all their names."""
    merged: dict[str, PlacedMark] = {}
    for placed in marks:
        if same := merged.get(placed.text):
            placed = placed._replace(author=f"{same.author}, {placed.author}")
        merged[placed.text] = placed
    return list(merged.values())


def _quoted_by_answers(findings: Findings, step: int, section: Section) -> list[str]:
    """Return the pieces of a step's shown text that the answers quote."""
    answers = (answer for question in findings.questions for answer in question.answers)
    return [
        piece
        for answer in answers
        for quotation in answer.quotations
        if quotation.found and quotation.step == step
        for piece in passages_to_highlight(quotation.text, section.passages)
    ]


def _any_of(texts: Sequence[str]) -> re.Pattern[str] | None:
    return re.compile("|".join(map(re.escape, texts))) if texts else None


def _part(section: Section, emphasis: Emphasis) -> Part:
    folds_after = min(section.folds_after, _FOLDS_AFTER)
    return Part(section, [_entry(passage, emphasis, folds_after) for passage in section.passages])


def _entry(passage: Passage, emphasis: Emphasis, folds_after: int) -> Entry:
    """Split a passage into lines, and fold a long one as the app does, keeping the evidence."""
    text_alone = passage._replace(text=passage.text[:_LONGEST_PASSAGE], label="", indent=0, note="")
    rows = list(wrapping.rows(text_alone, _LONGEST_LINE, emphasis))
    stretches = [Stretch(rows, is_folded=False)]
    if len(rows) > folds_after:
        shown = folding.shown_places(rows, folds_after)
        stretches = []
        for is_shown, places in groupby(range(len(rows)), key=shown.__contains__):
            run = [rows[place] for place in places]
            stretches.append(Stretch(run, not is_shown and len(run) >= _SHORTEST_FOLD))
    return Entry(passage, stretches, max(0, len(passage.text) - _LONGEST_PASSAGE))
