"""Takes the reader to each step that a call's arguments came from, and then back to the call."""

from functools import partial
from typing import NamedTuple

from atlabel.model.views.provenance import Tracer, ValueOrigin
from atlabel.tui.labelling.jumping_screen import JumpingScreen

_HIGHLIGHTED_CHARACTERS = 60


class _Stop(NamedTuple):
    step: int
    value: str
    explanation: str


class OriginTour:
    """The stops that are left. The first of them is the one that is being shown."""

    def __init__(self, screen: JumpingScreen) -> None:
        self._screen = screen
        self._stops: list[_Stop] = []

    def forget(self) -> None:
        """End the tour, because the steps on the screen have changed."""
        self._stops = []

    def advance(self) -> None:
        """Go on to the next stop. If the reader has left the tour, start one at their step."""
        index = self._screen.transcript.cursor
        if len(self._stops) > 1 and self._stops[0].step == index:
            del self._stops[0]
            self._visit(self._stops[0])
            return
        view = self._screen.view
        calls = view.steps[index].tool_calls if view.steps else ()

        def trace() -> list[ValueOrigin]:
            tracer = Tracer(view.steps, view.trajectory.heading.tools)
            return [origin for call in calls for origin in tracer.sources(index, call)]

        self._screen.run_job(trace, partial(self._start, index))

    def _start(self, call_step: int, origins: list[ValueOrigin]) -> None:
        # Values that came from a tool's result are the likeliest to matter, so they go first.
        origins = sorted(origins, key=lambda origin: origin.vouched_by != "result")
        explanations = [f"{origin.argument}: {origin.describe()}" for origin in origins]
        self._stops = [
            _Stop(origin.step, origin.value, explanation)
            for origin, explanation in zip(origins, explanations, strict=True)
            if origin.step is not None
        ]
        if not self._stops:
            notice = "; ".join(explanations) or "This step passes no value to trace."
            self._screen.show_notice(notice)
            return
        self._stops.append(_Stop(call_step, "", "Back at the call."))
        self._visit(self._stops[0])

    def _visit(self, stop: _Stop) -> None:
        screen = self._screen
        screen.show_transcript()
        screen.go_to(stop.step)
        screen.transcript.highlight(stop.value[:_HIGHLIGHTED_CHARACTERS])
        screen.transcript.show_first_match(stop.step)
        screen.show_notice(stop.explanation)
