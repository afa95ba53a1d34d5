"""How one trajectory is drawn on the label screen: its sections, and what is marked on them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from rich.text import Text

from atlabel.model.actions.rows import OutlineRow
from atlabel.model.annotation import Mark
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.views.evidence import EvidenceFinder
from atlabel.model.views.provenance import Tracer
from atlabel.reports.actions.outline_lines import remarks_on
from atlabel.reports.labels.annotations import MARK_SIGNS, MARK_STYLES, mark_line
from atlabel.reports.rendering.safe_text import HIDDEN_STYLE
from atlabel.reports.transcript import steps as step_text
from atlabel.reports.transcript.passage import Passage, Section
from atlabel.review.labelling.looks.hints import Hint
from atlabel.review.labelling.open_trajectory import OpenTrajectory
from atlabel.tui.labelling.outline_builder import OutlineBuilder
from atlabel.tui.widgets.transcript_layout import TranscriptPart

# Past these sizes, the origins of arguments wait for their key.
_QUICK_CHARACTERS = 300_000
_QUICK_STEPS = 300
_OPENING_STEPS = 60
_SHELL_CALLS_OF_A_CODING_SESSION = 6
_MOST_ROWS_OF_A_STEP = 50


class ShownMark(NamedTuple):
    """A mark, and whose it is. The person's own marks have no author."""

    mark: Mark
    author: str = ""


class TrajectoryView:
    """Draws the steps of a trajectory as they are asked for.

    `on_hidden_text` is called, from another thread, when a very large step proves to hide text.
    """

    def __init__(
        self, trajectory: OpenTrajectory, taxonomy: Taxonomy, on_hidden_text: Callable[[], object]
    ) -> None:
        self.trajectory = trajectory
        self.steps = trajectory.steps
        self.marks: Sequence[ShownMark] = ()
        self.highlights: dict[int, tuple[str, ...]] = {}
        """For each step, pieces of its text to pick out besides those that the marks quote."""
        self.hints: Sequence[Hint] | None = None
        """The rule hits, once the person has asked for them."""
        self.raw = False
        self.builder = OutlineBuilder(trajectory.heading, trajectory.steps, on_hidden_text)
        self.drew_ahead_of_the_outline = False
        """Whether a step was drawn before the outline reached it, and so lacks what that adds."""
        self._tracer = Tracer(trajectory.steps, trajectory.heading.tools)
        self._taxonomy = taxonomy
        self._evidence = EvidenceFinder(trajectory.steps)
        self._step_lengths: list[int] = []

    def part(self, index: int) -> TranscriptPart:
        """Return one step as a part of the transcript."""
        heading = self.trajectory.heading
        if not self.steps:
            empty = Section("no steps", "", "", [Passage("This trajectory is empty.", style="dim")])
            notes = step_text.warning_passages(heading) + step_text.error_passages(heading)
            return TranscriptPart("", empty, notes)
        origins: Mapping[tuple[int, str], tuple[str, str]] = {}
        # A search builds parts in a thread.
        with self.builder.lock:
            if self._can_trace_quickly(index):
                origins = step_text.origin_remarks(self._tracer.untrusted_sources(index))
            if not self.builder.catch_up(index):
                self.drew_ahead_of_the_outline = True
            calls = self.builder.outline.calls_at(index)
        section = step_text.step_section(self.steps, index, origins, calls, raw=self.raw)
        if index == len(self.steps) - 1:
            section = section._replace(
                passages=section.passages + step_text.error_passages(heading)
            )
        quotes = tuple(mark.quote for mark, _ in self.marks if mark.quote and index in mark.steps)
        quotes += self.highlights.get(index, ())
        remarks = [*self._remarks(index), *self._facts(index)]
        evidence = partial(self._evidence.evidence, index, self.builder.limit)
        return TranscriptPart(f"{index} ", section, remarks, quotes, evidence)

    def signs(self, row: OutlineRow) -> Text:
        """Return the signs for what is marked on a row of the outline, or on its result."""
        signs = Text()
        marked = (m.kind for m, _ in self.marks if any(step in m.steps for step in row.steps))
        for kind in dict.fromkeys(marked):
            signs.append(MARK_SIGNS[kind], MARK_STYLES[kind])
        if any(hint.step in row.steps for hint in self.hints or ()):
            signs.append("◆", "magenta")
        if not self.builder.steps_with_hidden_text.isdisjoint(row.steps):
            signs.append("‼", HIDDEN_STYLE)
        return signs

    def signed_steps(self) -> set[int]:
        """Return the steps that have any such sign."""
        marked = {step for mark, _ in self.marks for step in mark.steps}
        hits = {hint.step for hint in self.hints or ()}
        return marked | hits | self.builder.steps_with_hidden_text

    @cached_property
    def is_coding_session(self) -> bool:
        """Whether the agent edits files early on, or works in a shell for more than a moment."""
        self.builder.read_up_to(_OPENING_STEPS)
        calls = self.builder.outline.calls[:_OPENING_STEPS]
        kinds = [call.description.kind for call in calls]
        return "edit" in kinds or kinds.count("shell") >= _SHELL_CALLS_OF_A_CODING_SESSION

    def _facts(self, index: int) -> Iterator[Passage]:
        """Yield what the outline notes on a step."""
        outline = self.builder.outline
        first = outline.row_of(index)
        rows = [] if first is None else outline.rows[first : first + _MOST_ROWS_OF_A_STEP]
        for row in rows:
            if row.step == index:
                for remark in remarks_on(row):
                    yield Passage(remark.plain, style=str(remark.style))

    def _remarks(self, index: int) -> Iterator[Passage]:
        """Yield the marks that start on a step, with equal ones merged, and then its rule hits."""
        authors: dict[tuple[str, str], list[str]] = {}
        for mark, author in self.marks:
            if mark.step == index:
                authors.setdefault((mark_line(mark, self._taxonomy), mark.kind), []).append(author)
        for (text, kind), names in authors.items():
            credit = ""
            if any(names):
                credit = f"  ({', '.join(name or 'you' for name in names)})"
            yield Passage(text + credit, style=f"bold {MARK_STYLES[kind]}")
        for hint in self.hints or ():
            if hint.step == index:
                yield Passage(f"◆ {hint.text}", style="magenta")

    def _can_trace_quickly(self, index: int) -> bool:
        """Say whether the origins of a step's arguments can be found without delaying a paint."""
        if index > _QUICK_STEPS or not self.steps[index].tool_calls:
            return False
        lengths = self._step_lengths
        while len(lengths) < index and sum(lengths) < _QUICK_CHARACTERS:
            lengths.append(len(self.steps[len(lengths)].text))
        return sum(lengths[:index]) < _QUICK_CHARACTERS
