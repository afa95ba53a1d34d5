"""The reading half of the label screen: moving through the queue, and exploring a trajectory."""

import json
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.geometry import Size
from textual.timer import Timer

from atlabel.model.actions.outline import opening_step
from atlabel.model.annotation import Annotation
from atlabel.model.identity import SHORT_ID
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.text.hidden_text import reveal
from atlabel.model.text.phrases import counted
from atlabel.model.trajectory import Step
from atlabel.reports.labels.annotations import asides, label_line, mark_line, who
from atlabel.reports.transcript import steps as step_text
from atlabel.reports.transcript import values
from atlabel.reports.transcript.passage import Passage, Section
from atlabel.review.labelling.looks.branches import Relative
from atlabel.review.labelling.looks.siblings import Sibling
from atlabel.review.labelling.session import LabellingSession
from atlabel.tui.keys import bind_all
from atlabel.tui.labelling.jumping_screen import JumpingScreen
from atlabel.tui.labelling.origin_tour import OriginTour
from atlabel.tui.labelling.progress_counter import ProgressCounter
from atlabel.tui.labelling.ratings_panel import NamedRating, RatingsPanel
from atlabel.tui.labelling.request_panel import RequestPanel
from atlabel.tui.labelling.trajectory_view import ShownMark, TrajectoryView
from atlabel.tui.screens.sections import SectionsScreen
from atlabel.tui.screens.siblings import SiblingsScreen

# Terminals drop longer OSC 52 sequences, and a slow link would stall on them.
_LONGEST_COPY = 70_000
_MOST_STEPS_OUTLINED_AGAIN_AT_ONCE = 1000
_STEP_DELAY_SECONDS = 0.25
_SOURCE_FIELDS = {"id", "source_id", "dataset", "model", "family", "previous", "origin"}


class _Panes(Horizontal):
    """Its children cover it, so Textual need not work out what it looks like."""

    BLANK = True


class TrajectoryScreen(JumpingScreen):
    """Shows the session's current trajectory, and follows the session when that changes."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bind_all("next", "previous", "next_open", "list"),
        *bind_all("origin", "step_by_step", "raw", "copy"),
        *bind_all("tools", "look", "next_hit", "compare", "similar", "similar_step"),
        *bind_all("share", "rerun", "branches", "tag"),
        *bind_all("ratings_down", "ratings_up"),
    ]

    def __init__(self, session: LabellingSession) -> None:
        self.session = session
        super().__init__(self._new_view())
        self.ratings: list[NamedRating] = []
        self.counter = ProgressCounter(self, session.queue, partial(self.run_safely, self.redraw))
        self._request_panel = RequestPanel()
        self._ratings_panel = RatingsPanel(id="ratings")
        self._step_by_step = False
        self._own_tags: list[str] = []
        self._origin_tour = OriginTour(self)
        self._arranged_for: Size | None = None
        self._ratings_columns = 0
        self._is_first_trajectory = True
        self._place: tuple[str, int] | None = None
        self._place_timer: Timer | None = None

    def compose_body(self) -> ComposeResult:
        with self.showing_errors(redraw=False):
            self.start_trajectory()
        yield self._request_panel
        yield self.overview_panel
        yield _Panes(self.outline_pane, self.transcript, self._ratings_panel, id="panes")

    def start_trajectory(self) -> None:
        """Set the screen up for the trajectory that the session has just opened."""
        self.view = self._new_view()
        self._origin_tour.forget()
        self._arranged_for = None
        self.ratings = self.ratings_to_show()
        self._own_tags = self.session.own_tags()
        self.counter.recount()
        self.reset_outline()
        remembered = self.session.remembered_step() if self._is_first_trajectory else None
        first = opening_step(self.view.steps) if remembered is None else remembered
        matched = self.session.matched_steps.get(self.session.current.id)
        if matched is not None and matched < len(self.view.steps):
            first = matched
        self._is_first_trajectory = False
        self._place = (self.session.current.id, first)
        count = first + 1 if self._step_by_step else self._part_count()
        self.view.builder.set_limit(min(count, len(self.view.steps)))
        self.transcript.open(count, self.view.part, first)

    @property
    def can_take_new_steps(self) -> bool:
        """Whether nothing is under way that depends on the numbers of the steps."""
        return not self.holds_input

    def take_new_steps(self) -> None:
        """Show the steps and the logs that have arrived, leaving the reader on the same text."""
        self.counter.recount()
        alignment = self.session.take_new_steps()
        if alignment is None:
            return
        earlier = self.view
        self.view = self._new_view()
        self.view.raw = earlier.raw
        if earlier.hints is not None:
            self.view.hints = self.session.look_at_hints()
        self._origin_tour.forget()
        self._arranged_for = None
        count = self._part_count()
        if self._step_by_step:
            count = alignment.nearest_step(self.transcript.text.count - 1) + 1
        self.view.builder.set_limit(min(count, len(self.view.steps)))
        if count <= _MOST_STEPS_OUTLINED_AGAIN_AT_ONCE:
            self.view.builder.read_up_to(count)
        folded = self.listing.folded_turns
        self.reset_outline({alignment.nearest_step(step) for step in folded if step is not None})
        self.transcript.replace_parts(count, self.view.part, alignment.nearest_step)

    def ratings_to_show(self) -> list[NamedRating]:
        """Return the labels for the panel beside the transcript. A blind rater gets none."""
        if not self.session.unblind:
            return []
        return [NamedRating(who(label), label) for label in self.session.look_at_labels()]

    def marks_to_show(self) -> list[ShownMark]:
        """Return the person's own marks, then those of every other label that is on the screen."""
        current = self.session.current
        marks = [ShownMark(mark) for mark in current.draft.marks]
        for name, label in self.ratings:
            marks += [ShownMark(mark, name) for mark in label.marks]
        if current.proposal is not None:
            marks += [ShownMark(mark, "proposed") for mark in current.proposal.marks]
        return marks

    def follow_session(self) -> None:
        """Show the session's current trajectory, if another is still on the screen."""
        if self.view.trajectory is not self.session.current:
            self.start_trajectory()

    def redraw(self) -> None:
        self.follow_session()
        session = self.session
        names = [session.current.id[:SHORT_ID], session.annotator, session.queue.round]
        names += [session.title, session.list_query]
        names += [f"@{name}" for name in self._own_tags]
        if self._step_by_step:
            names.append("step by step")
        if self.workbench.follower is not None:
            names.append(f"live, {counted(len(self.view.steps), 'step')}")
        if self._arranged_for != self.app.size:
            self._arrange_panels()
        if (marks := self.marks_to_show()) != list(self.view.marks):
            self.view.marks = marks
            self.reload_steps()
        size = self.app.size
        self.draw_outline(size.width - self._ratings_columns)
        outline = self.listing.outline
        self._request_panel.show_request(session.current, outline, self.transcript.cursor, size)
        self.heading = " · ".join(name for name in [*names, *self.outline_status()] if name)
        super().redraw()
        if self._place_timer is None and self._place != self._present_place():
            # The write waits a moment, so that it never comes between a key and its paint.
            self._place_timer = self.set_timer(_STEP_DELAY_SECONDS, self._store_step_quietly)

    def title_status(self) -> Text:
        return self.counter.bar()

    def on_screen_resume(self) -> None:
        # The list may have tagged the open trajectory.
        with self.showing_errors(redraw=False):
            self._own_tags = self.session.own_tags()

    def before_input(self) -> None:
        super().before_input()
        self.session.note_activity()

    def store_place(self) -> None:
        self._store_step()
        self.session.store_reading_time()

    def before_close(self) -> None:
        self._store_step()
        self.session.close()

    def _present_place(self) -> tuple[str, int]:
        return self.view.trajectory.id, self.transcript.cursor

    def _store_step_quietly(self) -> None:
        """Store the step, and redraw only if there is an error to show."""
        with self.showing_errors(redraw=False):
            self._store_step()
            return
        super().redraw()

    def _store_step(self) -> None:
        self._place_timer = None
        place = self._present_place()
        if place != self._place and place[0] == self.session.current.id:
            self._place = place
            self.session.remember_step(self.transcript.cursor)

    # Moving through the queue

    def action_next(self) -> None:
        following = self.session.neighbour(self.session.current.id)
        self._open_if_any(following, "This is the last trajectory.")

    def action_previous(self) -> None:
        previous = self.session.neighbour(self.session.current.id, backwards=True)
        self._open_if_any(previous, "This is the first trajectory.")

    def action_next_open(self) -> None:
        self._open_if_any(self.session.next_unlabelled(), "Everything here is labelled.")

    def action_list(self) -> None:
        from atlabel.tui.listing.list_screen import TrajectoryListScreen

        self.app.push_screen(TrajectoryListScreen(self.session))

    def action_similar(self) -> None:
        self._list_similar(None)

    def action_similar_step(self) -> None:
        self._list_similar(self.transcript.cursor)

    def _list_similar(self, step: int | None) -> None:
        from atlabel.tui import similar
        from atlabel.tui.listing.list_screen import TrajectoryListScreen

        query = similar.similar_query(self.session.current.id, step)
        if similar.has_the_whole_project(self.session):
            self.app.push_screen(TrajectoryListScreen(self.session, query=query))
        else:
            similar.list_in_the_whole_project(self, self.session.current.id, query)

    # Reading

    def action_step_by_step(self) -> None:
        self._step_by_step = not self._step_by_step
        cursor = self.transcript.cursor
        self.set_step_count(cursor + 1 if self._step_by_step else self._part_count())
        self.go_to(cursor)

    def action_raw(self) -> None:
        self.view.raw = not self.view.raw
        self.reload_steps()
        self.show_notice("Text as it was." if self.view.raw else "Text laid out.", "dim")

    def action_copy(self) -> None:
        text = self.get_selected_text() or _plain_text(self._current_step())
        self.app.copy_to_clipboard(reveal(text[:_LONGEST_COPY]))
        if len(text) > _LONGEST_COPY:
            self.show_notice(f"Copied the first {_LONGEST_COPY:,} characters.", "dim")
        else:
            self.show_notice("Copied.", "dim")

    def action_tag(self) -> None:
        from atlabel.tui.tagging import ask_to_tag

        def show(message: str) -> None:
            self._own_tags = self.session.own_tags()
            self.show_notice(message, "dim")

        ask_to_tag(self, [self.session.current.id], show)

    def action_ratings_down(self) -> None:
        self._ratings_panel.scroll_rows(self._ratings_panel.rows // 2)

    def action_ratings_up(self) -> None:
        self._ratings_panel.scroll_rows(-(self._ratings_panel.rows // 2))

    def action_tools(self) -> None:
        sections = map(step_text.tool_section, self.view.trajectory.heading.tools)
        self._open_sections("Tool definitions", sections, "This log has no tool definitions.")

    def action_origin(self) -> None:
        self._origin_tour.advance()

    # Looks, which the session records

    def action_look(self) -> None:
        from atlabel.reports.labels.tags import authors_line

        labels = self.session.look_at_labels()
        sections = [_label_section(label, self.session.taxonomy) for label in labels]
        if tags := self.session.look_at_tags():
            lines = [Passage(f"{tag.name}  (by {authors_line(tag.authors)})") for tag in tags]
            sections.append(Section("Tags", "", "", lines))
        heading = self.view.trajectory.heading
        source = heading.model_dump(include=_SOURCE_FIELDS, exclude_none=True)
        fields = values.fields([*source.items(), *heading.meta.items()])
        sections.append(Section("Source", "", "", list(fields)))
        title = "Labels and metadata. Your label will record this look"
        self.app.push_screen(SectionsScreen(title, sections))

    def action_next_hit(self) -> None:
        first_step = self.transcript.cursor + 1
        if self.view.hints is None:
            self.view.hints = self.session.look_at_hints()
            self.reload_steps()
            first_step = 0
        if self.view.hints is None:
            self.show_notice("No rules have been run. `atlabel filter` runs them.")
        elif not self.view.hints:
            self.show_notice("No rule hit this trajectory.")
        else:
            steps = sorted(hint.step for hint in self.view.hints)
            self.jump_to_step(next((step for step in steps if step >= first_step), steps[0]))

    def action_compare(self) -> None:
        def show(siblings: list[Sibling]) -> None:
            if siblings:
                self.app.push_screen(SiblingsScreen(self.view.steps, siblings))
            else:
                self.show_notice("It is the only one of its family.")

        self.run_job(self.session.look_at_siblings, show)

    def action_share(self) -> None:
        from atlabel.tui.forms.sharing import SHARE
        from atlabel.tui.home_menu import open_form

        short_id = self.session.current.id[:SHORT_ID]
        where = f"id:{self.session.current.id}"
        open_form(self, SHARE, {"output": f"{short_id}.html", "where": where})

    def action_rerun(self) -> None:
        from atlabel.services.generation.reruns import check_can_rerun
        from atlabel.tui.forms.reruns import RERUN
        from atlabel.tui.home_menu import open_form

        # The form and its refusals tell the run's scenario and the step of its violation.
        run = self.session.current.id
        check_can_rerun(self.workbench.project.context, run)
        self.session.look_at_labels()
        open_form(self, RERUN, {"trajectory": run, "from_step": str(self.transcript.cursor)})

    def action_branches(self) -> None:
        from atlabel.tui.forms.reruns import branch_menu

        def show(relatives: list[tuple[Relative, str]]) -> None:
            if relatives:
                self.app.push_screen(branch_menu(self, relatives))
            else:
                self.show_notice("It has no branches.")

        self.run_job(self.session.look_at_branches, show)

    def _new_view(self) -> TrajectoryView:
        return TrajectoryView(
            self.session.current,
            self.session.taxonomy,
            on_hidden_text=lambda: self.call_later(self.outline_pane.draw_again),
        )

    def _part_count(self) -> int:
        """Count the parts of the transcript. An empty trajectory has one, which says so."""
        return max(1, len(self.view.steps))

    def _current_step(self) -> Step:
        return self.view.steps[self.transcript.cursor] if self.view.steps else Step(role="system")

    def _arrange_panels(self) -> None:
        self._arranged_for = self.app.size
        taxonomy = self.session.taxonomy
        self._ratings_columns = self._ratings_panel.show_ratings(self.ratings, taxonomy)

    def _open_if_any(self, trajectory_id: str | None, otherwise: str) -> None:
        if trajectory_id is None:
            self.show_notice(otherwise)
        else:
            self.session.open(trajectory_id)

    def _open_sections(self, title: str, sections: Iterable[Section], otherwise: str) -> None:
        if listed := list(sections):
            self.app.push_screen(SectionsScreen(title, listed))
        else:
            self.show_notice(otherwise)


def _plain_text(step: Step) -> str:
    calls = [
        f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in step.tool_calls
    ]
    return "\n".join(text for text in [step.reasoning, step.text, *calls, step.error] if text)


def _label_section(label: Annotation, taxonomy: Taxonomy) -> Section:
    texts = [*asides(label), *(mark_line(mark, taxonomy) for mark in label.marks)]
    return Section(who(label), label_line(label, taxonomy), "cyan", [*map(Passage, texts)])
