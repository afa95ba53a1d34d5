"""Renders a whole trajectory for the `show` command."""

from collections.abc import Iterator, Sequence

from rich.segment import Segment

from atlabel.model.actions.outline import Outline
from atlabel.model.text.hidden_text import reveal_line
from atlabel.model.trajectory import Trajectory
from atlabel.model.views.provenance import Tracer
from atlabel.reports.transcript import steps, values, wrapping
from atlabel.reports.transcript.passage import Passage, Section
from atlabel.reports.transcript.sheets import Sheets

_LONGEST_GAP_READ_THROUGH = 2000
_STEPS_AROUND = 60


def transcript(
    trajectory: Trajectory, width: int, only: Sequence[int] | None = None
) -> Iterator[Segment]:
    """Yield the styled text of a trajectory. `only` limits it to some steps, without the tools."""
    opening = opening_passages(trajectory)
    yield from section_printout("", Section(trajectory.id, "", "", opening), width)
    if only is None:
        only = range(len(trajectory.steps))
        for tool in trajectory.tools:
            yield from section_printout("tool ", steps.tool_section(tool), width)
    tracer = Tracer(trajectory.steps, trajectory.tools)
    outline = Outline(trajectory, trajectory.steps)
    for index in only:
        if not outline.start <= index < outline.end + _LONGEST_GAP_READ_THROUGH:
            outline = Outline(trajectory, trajectory.steps, max(0, index - _STEPS_AROUND))
        while outline.end < min(index + _STEPS_AROUND, len(trajectory.steps)):
            outline.read_step()
        remarks = steps.origin_remarks(tracer.untrusted_sources(index))
        section = steps.step_section(trajectory.steps, index, remarks, outline.calls_at(index))
        yield from section_printout(f"{index} ", section, width)


def opening_passages(trajectory: Trajectory) -> list[Passage]:
    """Return what is shown before the steps: the source, the settings and any warnings."""
    details = {
        "source id": trajectory.source_id,
        "dataset": trajectory.dataset,
        "model": trajectory.model,
        "file": trajectory.origin and f"{trajectory.origin.file} ({trajectory.origin.format})",
        "continues": trajectory.previous,
        "usage": trajectory.usage and steps.describe_usage(trajectory.usage),
    }
    return [
        *values.fields([(name, value) for name, value in details.items() if value]),
        *steps.setting_passages(trajectory),
        *steps.error_passages(trajectory),
        *steps.warning_passages(trajectory),
    ]


def section_printout(prefix: str, section: Section, width: int) -> Iterator[Segment]:
    """Yield the styled text of one section, with nothing folded."""
    yield Segment(
        prefix + reveal_line(section.title), wrapping.style_named(f"bold {section.colour}")
    )
    yield Segment(f"  {reveal_line(section.detail)}".rstrip() + "\n")
    sheets = Sheets(section.passages)
    passages: Iterator[Passage] = (
        passage for sheet in range(len(sheets)) for passage in sheets.passages(sheet)
    )
    for passage in passages:
        for row in wrapping.rows(passage, width - 2, wrapping.Emphasis()):
            yield from (Segment("  "), *row.segments, Segment.line())
    yield Segment.line()
