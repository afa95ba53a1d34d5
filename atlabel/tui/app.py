"""The app itself: its stack of screens, the keys that work everywhere, and its theme."""

import logging
import os
import sys
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import BindingType
from textual.dom import DOMNode

from atlabel.model.errors import AtlabelError
from atlabel.model.text.hidden_text import reveal
from atlabel.project import Project, project_for
from atlabel.review.labelling.session import LabellingSession
from atlabel.review.verification.session import VerificationSession
from atlabel.services import labelling
from atlabel.services.context import Context
from atlabel.services.labels import instructions
from atlabel.system import termination
from atlabel.system.signal_wakeup import waking_on_signals
from atlabel.tui import report_catalogue, themes
from atlabel.tui.input_queue import InputQueue
from atlabel.tui.keys import UserKeys, bind, bind_all
from atlabel.tui.labelling.label_screen import LabelScreen
from atlabel.tui.palette import Palette
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.help import HelpScreen
from atlabel.tui.screens.report import ReportScreen

if TYPE_CHECKING:
    from atlabel.ingest.following import LogFollower

logger = logging.getLogger(__name__)


class Workbench(App[None], inherit_bindings=False):
    """The terminal app. It opens on the session's first trajectory, or else on the home screen.

    An invited lead starts on the home screen, unless they were labelling when they left.
    """

    CSS_PATH = "app.tcss"
    TITLE = "atlabel"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bind_all("home", "ask", "agreement", "codebook", "introduction", "theme", "help", "quit"),
        bind("palette", "command_palette"),
    ]

    def __init__(
        self,
        project: Project,
        session: LabellingSession,
        *,
        hide_names: bool = False,
        notice: str = "",
        follower: "LogFollower | None" = None,
    ) -> None:
        super().__init__()
        self.project = project
        self.role = project.context.role
        self.session = session
        self.follower = follower
        self.user_keys = UserKeys(project.context.role)
        self.input_queue = InputQueue(self, self._deliver_input)
        self.animation_level = "none"
        self.ansi_theme_dark = themes.DARK_COLOURS
        self.ansi_theme_light = themes.LIGHT_COLOURS
        self._hide_names = hide_names
        self._first_notice = notice
        self._session_screen: BaseScreen | None = None

    @property
    def top_screen(self) -> BaseScreen | None:
        """The screen that the person is on, leaving aside any prompt or form above it."""
        return next(reversed(self._base_screens()), None)

    async def run_async(self, **options: Any) -> None:
        """Run the app, so that a signal takes effect even while the app is idle."""
        with waking_on_signals():
            await super().run_async(**options)

    def on_mount(self) -> None:
        if keymap := self.user_keys.textual_keymap():
            self.set_keymap(keymap)
        saved_theme = self.session.theme()
        if saved_theme is not None and saved_theme in self.available_themes:
            self.theme = saved_theme
        verdicts = [verdict.id for verdict in self.session.taxonomy.verdicts]
        notice = f"{self._first_notice} {self.user_keys.warning(verdicts)}".strip()
        if self.role == "lead" and not self.session.has_remembered_queue():
            self.action_home()
        else:
            try:
                self.start_session(self.session)
            except AtlabelError as error:
                is_explained = self.role == "rater" or not self.project.count()
                notice = "" if is_explained else self.project.context.error_text(error)
                self.action_home()
        if notice and self.top_screen:
            self.top_screen.show_notice(notice)
        if self._is_introduction_due():
            self.action_introduction()
        if self.follower is not None:
            from atlabel.tui.following import LiveUpdates

            LiveUpdates(self, self.follower).schedule()

    def _is_introduction_due(self) -> bool:
        """An invited rater always gets it. Others do if they rate in a team that has instructions."""
        context = self.project.context
        if self.role != "rater":
            is_rating = self.session.queue.round and self.session.queue.purpose != "decision"
            is_in_a_team = is_rating or labelling.is_bundle(context)
            if not (is_in_a_team and instructions.read_instructions(context)):
                return False
        return instructions.needs_introduction(context)

    def on_exit_app(self) -> None:
        """Store the person's place. A closed tab ends the app this way, with its screens open."""
        for screen in self._base_screens():
            with screen.showing_errors(redraw=False):
                screen.store_place()

    def _fatal_error(self) -> None:
        if self.role == "owner":
            super()._fatal_error()
            return
        # Textual would print a traceback with the host's paths and the values of variables.
        logger.error("The app stopped on an error.", exc_info=self._exception)
        self.panic("The app stopped on an error. Every saved label is intact.")

    async def on_event(self, event: events.Event) -> None:
        if self.input_queue.accepts(event):
            await self.input_queue.put(event)
        else:
            await super().on_event(event)

    async def _deliver_input(self, event: events.Event) -> None:
        if isinstance(event, events.Paste):
            # Textual's text boxes would pass escape sequences on to the terminal.
            event.text = reveal(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        if self.top_screen is not None and not isinstance(event, events.MouseUp):
            with self.top_screen.showing_errors(redraw=False):
                self.top_screen.before_input()
        await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run an action and redraw. An error that a user can cause is shown as a notice."""
        if self.top_screen is None:
            return await super().run_action(action, default_namespace, namespaces)
        with self.top_screen.showing_errors():
            return await super().run_action(action, default_namespace, namespaces)
        # The action failed, and its error is on the screen. No other binding should get the key.
        return True

    def start_session(self, session: LabellingSession) -> None:
        """Close every screen, and start labelling where the session left off."""
        first = session.resume()
        if first is None:
            if session.queue.purpose == "decision":
                raise AtlabelError("Nothing is disputed or flagged.")
            raise AtlabelError("Nothing here waits for you.")
        for screen in reversed(self.screen_stack[1:]):
            if isinstance(screen, BaseScreen):
                screen.before_close()
            self.pop_screen()
        self.session = session
        session.open(first)
        if self.role != "owner":
            session.remember_queue()
        if session.queue.purpose == "decision":
            from atlabel.tui.labelling.adjudication_screen import AdjudicationScreen

            self._session_screen = AdjudicationScreen(session, hide_names=self._hide_names)
        elif isinstance(session, VerificationSession):
            from atlabel.tui.labelling.verification_screen import VerificationScreen

            self._session_screen = VerificationScreen(session)
        else:
            self._session_screen = LabelScreen(session)
        self.push_screen(self._session_screen)

    def inspect(self, title: str, ids: Collection[str]) -> None:
        """Open these trajectories with everybody's labels, above the present screen."""
        session = labelling.open_unblinded(self.project.context, title, ids)
        if first := session.neighbour(None):
            session.open(first)
            self.push_screen(LabelScreen(session))

    def open_report(self, report: report_catalogue.ReportSpec) -> None:
        """Work a report out in the background, and show it."""
        self.push_screen(
            ReportScreen(report.title, lambda: report.make(self.project), report.shows)
        )

    def close_screen(self) -> None:
        """Close the top screen. Closing the last one quits."""
        screens = self._base_screens()
        if len(screens) > 1:
            screens[-1].before_close()
            self.pop_screen()
            if self.role == "lead" and screens[-2] is self._session_screen:
                self.session.remember_queue()
        else:
            self.close_all_and_exit()

    def close_all_and_exit(self) -> None:
        """Let every screen store what it holds, and quit."""
        try:
            for screen in reversed(self._base_screens()):
                screen.before_close()
        finally:
            self.exit()

    async def action_quit(self) -> None:
        if self.top_screen is not None:
            self.top_screen.quit()

    def action_home(self) -> None:
        if self.role == "rater":
            from atlabel.tui.screens.rater_home import RaterHomeScreen

            self.push_screen(RaterHomeScreen())
        else:
            from atlabel.tui.screens.home import HomeScreen

            self.push_screen(HomeScreen())

    def action_introduction(self) -> None:
        from atlabel.tui.screens.introduction import IntroductionScreen

        self.push_screen(IntroductionScreen())

    def action_ask(self) -> None:
        from atlabel.tui.forms.asking import ASK
        from atlabel.tui.home_menu import open_form

        if self.top_screen is not None and not labelling.is_bundle(self.project.context):
            open_form(self.top_screen, ASK)

    def action_agreement(self) -> None:
        self.open_report(report_catalogue.AGREEMENT)

    def action_codebook(self) -> None:
        self.open_report(report_catalogue.CODEBOOK)

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self.user_keys, self.session.taxonomy))

    def action_command_palette(self) -> None:
        self.push_screen(Palette())

    def action_theme(self) -> None:
        self.theme = themes.LIGHT if self.current_theme.dark else themes.DARK
        self.session.set_theme(self.theme)

    def _base_screens(self) -> list[BaseScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, BaseScreen)]


def app_for(context: Context) -> Workbench:
    """Build the app for the person and role of a context. It opens where they stopped."""
    return Workbench(project_for(context), labelling.resume_session(context))


def run_app(
    project: Project,
    session: LabellingSession,
    *,
    hide_names: bool = False,
    notice: str = "",
    follower: "LogFollower | None" = None,
) -> None:
    """Run the app in this terminal until the person quits."""
    if not sys.stdin.isatty() and sys.platform != "win32":
        # The trajectories came through a pipe, so keys must be read from the terminal itself.
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY), 0)
    termination.end_with_the_terminal()
    app = Workbench(project, session, hide_names=hide_names, notice=notice, follower=follower)
    app.run()
    if app.return_code:
        raise AtlabelError("The app stopped on an error. Every saved label is intact.")
