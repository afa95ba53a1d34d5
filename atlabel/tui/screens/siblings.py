"""A screen that compares a trajectory with the others of its family."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from atlabel.model.identity import SHORT_ID
from atlabel.model.trajectory import Step
from atlabel.model.views.evidence import EvidenceFinder
from atlabel.reports.transcript.comparison import comparable_lines
from atlabel.reports.transcript.steps import step_section
from atlabel.review.labelling.looks.siblings import Sibling
from atlabel.tui.keys import bind, bind_all
from atlabel.tui.screens.reading import ReadingScreen
from atlabel.tui.widgets.transcript import Transcript
from atlabel.tui.widgets.transcript_layout import TranscriptPart


class SiblingsScreen(ReadingScreen):
    """Shows a trajectory on the left and a sibling on the right, from where they first differ."""

    BINDINGS: ClassVar[list[BindingType]] = [*bind_all("next", "previous"), bind("compare", "back")]
    FOOTER: ClassVar[Mapping[str, str]] = {"next previous": "sibling", **ReadingScreen.FOOTER}

    def __init__(self, steps: Sequence[Step], siblings: Sequence[Sibling]) -> None:
        super().__init__()
        self._sibling_transcript = Transcript(id="sibling")
        self._steps = steps
        self._siblings = siblings
        self._show_sibling(0)

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.transcript, self._sibling_transcript, id="panes")

    def transcripts(self) -> Sequence[Transcript]:
        return [self.transcript, self._sibling_transcript]

    def action_next(self) -> None:
        self._show_sibling(self._number + 1)

    def action_previous(self) -> None:
        self._show_sibling(self._number - 1)

    def _show_sibling(self, number: int) -> None:
        self._number: int = number % len(self._siblings)
        summary, their_steps, first_difference, role = self._siblings[self._number]
        if first_difference == len(their_steps) == len(self._steps):
            relation = "The same steps as"
        else:
            relation = f"Differs at step {first_difference} from"
        if role:
            relation += f" the {role},"
        self.heading = (
            f"{relation} {summary.id[:SHORT_ID]} {summary.model or ''} "
            f"({self._number + 1}/{len(self._siblings)})"
        )
        sides = [(self._steps, their_steps), (their_steps, self._steps)]
        for transcript, (steps, others) in zip(self.transcripts(), sides, strict=True):
            start = max(0, min(first_difference, len(steps) - 1))
            part = partial(_part, EvidenceFinder(steps), others, first_difference)
            transcript.open(len(steps), part, start)
            transcript.show_first_difference()


def _part(
    finder: EvidenceFinder, others: Sequence[Step], first_difference: int, index: int
) -> TranscriptPart:
    part = TranscriptPart(
        f"= {index} ", step_section(finder.steps, index), evidence=partial(finder.evidence, index)
    )
    if index < first_difference:
        return part
    return part._replace(
        lead=f"≠ {index} ", other_lines=comparable_lines(finder.steps, others, index)
    )
