"""What every full screen has: a title, notices, a footer, prompts and background jobs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar, cast

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.worker import get_current_worker

from atlabel.model.errors import AtlabelError
from atlabel.model.progress import Stage, watched
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.services.context import Context
from atlabel.tui.keys import NO_KEY, bind
from atlabel.tui.screens.single_paint import SinglePaintScreen
from atlabel.tui.widgets.key_footer import KeyFooter
from atlabel.tui.widgets.text_lines import TextLines

if TYPE_CHECKING:
    from atlabel.tui.app import Workbench

Result = TypeVar("Result")

_NOTICE_ROWS = 4
_NOTICE_CHARACTERS = 2000
_SLOW_JOB_SECONDS = 0.3
_CLOSE_BUTTON = " × Close "


class _ScreenJob(NamedTuple):
    started_at: float
    holds_input: bool


class BaseScreen(SinglePaintScreen):
    """A screen of the app. A subclass defines `compose_body`, and extends `redraw` if need be."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [bind("back")]
    FOOTER: ClassVar[Mapping[str, str]] = {"quit": "back"}
    """The actions that the footer names, most useful first. Two names share one description."""

    def __init__(self, heading: str = "") -> None:
        super().__init__()
        self.heading = heading
        self._notice = Text()
        self._title_bar = TextLines(id="title")
        self._notice_bar = TextLines(id="notice")
        self._job: _ScreenJob | None = None

    @property
    def workbench(self) -> "Workbench":
        """The app, with its own type."""
        return cast("Workbench", self.app)

    @property
    def service_context(self) -> Context:
        """The context with which the screen calls services."""
        return self.workbench.project.context

    @property
    def has_screen_below(self) -> bool:
        """Whether closing this screen uncovers another, and does not quit."""
        return self in self.app.screen_stack[2:]

    def key_for(self, action: str) -> str:
        """Return the key that the person has for an action, to name in a message."""
        return self.workbench.user_keys.key(action)

    # Drawing

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield from self.compose_body()
        yield self._notice_bar
        yield KeyFooter()

    def compose_body(self) -> ComposeResult:
        """Yield the widgets between the title and the notices."""
        raise NotImplementedError

    def title_status(self) -> Text:
        """Return what is shown at the right end of the title bar."""
        return Text()

    def footer_actions(self) -> Mapping[str, str]:
        """Return the actions for the footer, on a screen where they depend on what is shown."""
        return self.FOOTER

    def redraw(self) -> None:
        """Bring the widgets up to date. The app calls this after every action."""
        width = self.app.size.width
        status = self.title_status()
        if self._has_close_button:
            status = Text.assemble(status, (_CLOSE_BUTTON, "bold reverse blue"))
        title = Text.assemble((" atlabel ", "bold reverse blue"), " ", safe_line(self.heading))
        title.truncate(max(1, width - status.cell_len), overflow="ellipsis", pad=True)
        self._title_bar.show([title + status])
        lines = list(self._notice.wrap(self.app.console, max(width - 2, 8))) if self._notice else []
        self._notice_bar.show([Text.assemble(" ", line) for line in lines[:_NOTICE_ROWS]])

    @property
    def _has_close_button(self) -> bool:
        return self.workbench.role != "owner" and self.has_screen_below

    @on(events.Click, "#title")
    def _close_if_asked(self, event: events.Click) -> None:
        is_on_button = event.x >= self.app.size.width - len(_CLOSE_BUTTON)
        if is_on_button and self._has_close_button and self.is_active and event.chain == 1:
            self.run_safely(self.workbench.close_screen)

    def on_mount(self) -> None:
        self.run_safely(self.redraw)

    def on_resize(self) -> None:
        self.run_safely(self.redraw)
        self.refresh_bindings()

    def on_screen_resume(self) -> None:
        self.run_safely(self.redraw)
        self.refresh_bindings()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The bindings, with as many of `FOOTER` as fit put first and marked to be shown."""
        bindings = super().active_bindings
        first_keys: dict[str | None, str] = {}
        for key, active in bindings.items():
            if key != NO_KEY:
                first_keys.setdefault(active.binding.id, key)
        shown = {}
        room = self.app.size.width
        for names, description in {"help": "help", **self.footer_actions()}.items():
            keys = [first_keys[name] for name in names.split() if name in first_keys]
            key_names = [self.app.get_key_display(bindings[key].binding) for key in keys]
            room -= len(" ".join([*key_names, description])) + 2
            if room < 0:
                break
            for key in keys:
                binding = replace(
                    bindings[key].binding,
                    show=True,
                    description=description,
                    group=Binding.Group(description),
                )
                shown[key] = bindings[key]._replace(binding=binding, tooltip="")
        return shown | {key: active for key, active in bindings.items() if key not in shown}

    # Notices and errors

    def show_notice(self, message: str, style: str = "yellow") -> None:
        """Show a message above the footer, until the next key or click."""
        self._notice = safe_text(message[:_NOTICE_CHARACTERS], style)

    def show_error(self, message: str) -> None:
        """Show what went wrong."""
        self.show_notice(message, "bold red")

    @contextmanager
    def showing_errors(self, *, redraw: bool = True) -> Iterator[None]:
        """Turn an error that a user can cause into a notice, and redraw afterwards."""
        try:
            yield
        except (AtlabelError, OSError) as error:
            self.show_error(self.service_context.error_text(error))
        if redraw and self.is_attached:
            try:
                self.redraw()
            except (AtlabelError, OSError) as error:
                self.show_error(self.service_context.error_text(error))
                BaseScreen.redraw(self)

    def run_safely(self, work: Callable[[], object]) -> None:
        """Call a function inside `showing_errors`."""
        with self.showing_errors():
            work()

    def ask(
        self,
        title: str,
        on_answer: Callable[[str], object],
        text: str = "",
        *,
        required: bool = False,
        multiline: bool = False,
        on_edit: Callable[[str], object] | None = None,
    ) -> None:
        """Ask for some text in a prompt. `on_answer` is not called if the person cancels.

        `on_edit` is given the text after every edit, and an empty text on cancelling.
        """
        from atlabel.tui.screens.prompt import Prompt

        def answered(answer: str | None) -> None:
            if answer is not None:
                self.run_safely(partial(on_answer, answer))

        def edited(typed: str) -> None:
            if on_edit is not None:
                self.run_safely(partial(on_edit, typed))

        prompt = Prompt(title, text, required=required, multiline=multiline, on_edit=edited)
        self.app.push_screen(prompt, answered)

    # Background jobs

    @property
    def holds_input(self) -> bool:
        """Whether keys must wait, because a job's result will decide what they mean."""
        return self._job is not None and self._job.holds_input

    @property
    def job_is_slow(self) -> bool:
        """Whether a job has run for long enough that a person would notice."""
        return self._job is not None and monotonic() - self._job.started_at >= _SLOW_JOB_SECONDS

    def run_job(
        self,
        work: Callable[[], Result],
        on_result: Callable[[Result], object],
        *,
        holds_input: bool = True,
    ) -> None:
        """Do some work in a thread, show its progress, and pass its result on.

        The job stops when the screen closes or another job starts. Keys that are typed meanwhile
        wait for `on_result`, unless `holds_input` is false.
        """
        job = self._job = _ScreenJob(monotonic(), holds_input)
        context = self.service_context

        def report(stage: Stage) -> None:
            if self._job is job:
                self.run_safely(partial(self.show_job_progress, stage))

        def finish(outcome: Callable[[], object]) -> None:
            if self._job is job:
                self._job = None
                self._notice = Text()
                self.run_safely(outcome)

        def run() -> None:
            worker = get_current_worker()
            outcome: Callable[[], object]
            try:
                with watched(partial(self.call_later, report), stop=lambda: worker.is_cancelled):
                    outcome = partial(on_result, work())
            except (AtlabelError, OSError) as error:
                outcome = partial(self.show_job_failure, context.error_text(error))
            self.call_later(finish, outcome)

        if holds_input:
            self.set_timer(_SLOW_JOB_SECONDS, partial(report, Stage("Working")))
        self.run_worker(run, group="job", description="job", thread=True, exclusive=True)

    def show_job_progress(self, stage: Stage) -> None:
        """Show how far the job has got."""
        self.show_notice(f"{stage}  Escape stops it.", "dim")

    def show_job_failure(self, message: str) -> None:
        """Show why the job failed."""
        self.show_error(message)

    def interrupt_job(self) -> None:
        """Stop the job because the person asked for that."""
        self._job = None
        self.workers.cancel_group(self, "job")
        self.run_safely(partial(self.show_notice, "Stopped.", "dim"))

    # Coming and going

    def before_input(self) -> None:
        """Prepare for a key or a click. The app calls this first."""
        self._notice = Text()

    def store_place(self) -> None:
        """Store where the person is. The app calls this when it ends without closing the screen."""

    def before_close(self) -> None:
        """Store whatever would be lost. The app calls this before it removes the screen."""

    def quit(self) -> None:
        """Do what the quit key means on this screen."""
        self.workbench.close_screen()

    def action_back(self) -> None:
        self.workbench.close_screen()
