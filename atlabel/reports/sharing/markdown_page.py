"""Draws shared trajectories as Markdown for a ticket. All of a log's text is in code blocks."""

import re
from collections.abc import Iterable, Iterator, Sequence

from atlabel.model.text.hidden_text import reveal, reveal_line
from atlabel.model.text.markdown import inert
from atlabel.model.text.phrases import counted
from atlabel.reports.actions.printouts import outline_printout
from atlabel.reports.sharing.layout import Entry, Part, TrajectoryLayout
from atlabel.reports.sharing.questions import HELD_BACK, ShownQuestion

_OUTLINE_COLUMNS = 100


def markdown_page(layouts: Sequence[TrajectoryLayout], notice: str) -> str:
    """Draw the page. Tickets have little room, so a note stands for the lines that are folded."""
    paragraphs = [paragraph for layout in layouts for paragraph in _paragraphs(layout)]
    return "\n\n".join([*paragraphs, inert(notice)]) + "\n"


def _paragraphs(layout: TrajectoryLayout) -> Iterator[str]:
    yield f"# {layout.name}"
    if layout.opening:
        yield _code_block(line for entry in layout.opening for line in _lines(entry))
    if layout.tags:
        yield _code_block([reveal(f"tags: {', '.join(layout.tags)}")])
    if layout.labels:
        yield "## Labels"
    for label in layout.labels:
        yield f"**{inert(label.author)}**: {inert(label.answer)}"
        if remarks := [*label.notes, *(placed.text for placed in label.marks)]:
            yield _code_block(map(reveal, remarks))
    if layout.questions:
        yield "## Questions"
    yield from map(_question_block, layout.questions)
    yield "## Outline"
    outline = outline_printout(layout.outline, _OUTLINE_COLUMNS)
    yield _code_block("".join(segment.text for segment in outline).splitlines())
    yield "## Transcript"
    for number, part in enumerate(layout.steps):
        yield f"### Step {number}"
        yield from _part_blocks(part)
    if layout.final_changes:
        yield "## The workspace at the end"
    for part in layout.final_changes:
        yield from _part_blocks(part)


def _question_block(question: ShownQuestion) -> str:
    lines = [f"{question.text}  ({question.name})"]
    for answer in question.answers:
        remarks = [answer.reason, *(quotation.line for quotation in answer.quotations)]
        lines.append(f"{answer.author}: {answer.words}")
        lines += [f"  {remark}" for remark in remarks if remark]
    if not question.answers:
        lines.append(HELD_BACK)
    # A line break in a reason must not start a line that passes for a checked quotation.
    return _code_block(" ".join(reveal(line).splitlines()) for line in lines)


def _part_blocks(part: Part) -> Iterator[str]:
    """Yield the code blocks of a part. Each diff has its own, so that it gets its colours."""
    lines = [reveal_line(f"{part.section.title}  {part.section.detail}")]
    lines += [reveal(f"{placed.text} — {placed.author}") for placed in part.marks]
    for entry in part.entries:
        if entry.passage.is_diff or entry.passage.lexer == "diff":
            if lines:
                yield _code_block(lines)
            yield _code_block(_lines(entry, margin=""), "diff")
            lines = []
        else:
            lines += _lines(entry, margin="  ")
    if lines:
        yield _code_block(lines)


def _lines(entry: Entry, margin: str = "") -> list[str]:
    passage = entry.passage
    lines = []
    for rows, is_folded in entry.stretches:
        if is_folded:
            lines.append(f"⋯ {counted(len(rows), 'line')} left out ⋯")
        else:
            lines += ["".join(segment.text for segment in row.segments) for row in rows]
    if entry.characters_left_out:
        lines.append(f"⋯ {counted(entry.characters_left_out, 'more character')} left out ⋯")
    if passage.note:
        lines[-1] += f"  {reveal_line(passage.note)}"
    first = margin + " " * passage.indent if margin else ""
    if passage.label:
        first += f"{reveal_line(passage.label):<{passage.label_width}}  "
    return [first + lines[0], *(" " * len(first) + line for line in lines[1:])]


def _code_block(lines: Iterable[str], language: str = "text") -> str:
    """Fence lines with more backticks than they hold, so that they cannot end the block."""
    text = "\n".join(line.rstrip() for line in lines)
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"
