"""The home screen: where the project stands, what to do next, and a menu of everything else."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import OptionList

from atlabel.model.text.phrases import counted
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.reports.teams.dashboard import LOOK_HINT, dashboard_lines, next_step_words
from atlabel.services.teams.dashboard import (
    Dashboard,
    NextAction,
    VerdictAgreement,
    events_so_far,
    project_dashboard,
    verdict_agreement,
)
from atlabel.tui import home_menu
from atlabel.tui.forms import importing, organising, publishing
from atlabel.tui.keys import bind, bind_all
from atlabel.tui.screens.menu import MenuScreen
from atlabel.tui.thread_task import ThreadTask
from atlabel.tui.widgets.menu_list import MenuItem, MenuList
from atlabel.tui.widgets.text_lines import TextLines
from atlabel.tui.widgets.text_view import TextView

_WIDE_SCREEN_COLUMNS = 120
_REFRESH_SECONDS = 10


class HomeScreen(MenuScreen):
    """A dashboard beside the menu. Opening it records no look, and waits for no figure."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("home", "back"), *bind_all("look", "list")]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "choose": "open",
        "list": "list",
        "back": "back",
        "palette": "commands",
        "quit": "quit",
        "next_step previous_step": "move",
        "page_down page_up": "scroll the figures",
    }

    def __init__(self) -> None:
        super().__init__("", {})
        self.menu = MenuList(details="hidden")
        self._dashboard: Dashboard | None = None
        self._agreement: VerdictAgreement | None = None
        self._is_outdated = True
        """Whether the figures on the screen are too old to decide what a key does."""
        self._events_counted = 0
        self._figures = TextView(id="dashboard")
        self._next_bar = TextLines(id="next")
        self._about_item = TextLines(id="about-item")
        self._counting = ThreadTask(self, "dashboard", self._show_failure)

    def footer_actions(self) -> Mapping[str, str]:
        can_go_back = self.has_screen_below
        return {name: words for name, words in self.FOOTER.items() if name != "back" or can_go_back}

    def compose_body(self) -> ComposeResult:
        yield self._next_bar
        yield Horizontal(self.menu, self._figures, id="panes")
        yield self._about_item

    def on_mount(self) -> None:
        if self.workbench.role == "lead":
            self.run_safely(self.workbench.session.forget_queue)
        self.set_interval(_REFRESH_SECONDS, partial(self.run_safely, self._recount_if_changed))

    def on_screen_resume(self) -> None:
        self.run_safely(self._reload)

    def on_screen_suspend(self) -> None:
        # The figures stay in view around a form or the palette.
        if self.workbench.top_screen is not self:
            self._counting.cancel()

    def redraw(self) -> None:
        super().redraw()
        self.set_class(self.app.size.width >= _WIDE_SCREEN_COLUMNS, "wide")
        item = self.menu.items.get(self.menu.highlighted or 0)
        self._about_item.show(
            [Text.assemble(" ", safe_line(f"{item.detail}." if item else "", "italic"))]
        )
        if self._dashboard is None:
            self._next_bar.show([Text(" Counting…", "dim")])
            return
        title, why = next_step_words(self._dashboard.next_step)
        advice = Text.assemble(
            (" Next  ", "bold blue"), safe_line(title, "bold"), "  ", safe_line(why)
        )
        advice.truncate(self.app.size.width, overflow="ellipsis")
        self._next_bar.show([advice])
        width = max(20, self._figures.columns - 2)
        lines = dashboard_lines(self._dashboard, self._agreement, self.key_for("look"), width)
        self._figures.show([part for line in lines for part in line.wrap(self.app.console, width)])

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.run_safely(self.redraw)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._next_bar:
            self.run_safely(self._do_next)
        elif (
            event.widget is self._figures and LOOK_HINT in self._figures.line_in_view(event.y).plain
        ):
            self.run_safely(self.action_look)

    def quit(self) -> None:
        self.workbench.close_all_and_exit()

    def action_back(self) -> None:
        """Go back to the screen below. If there is none, stay, so that Escape never quits."""
        if self.has_screen_below:
            self.workbench.close_screen()

    def action_page_down(self) -> None:
        self._figures.scroll_rows(self._figures.rows - 1)

    def action_page_up(self) -> None:
        self._figures.scroll_rows(1 - self._figures.rows)

    def action_list(self) -> None:
        if self.workbench.project.count():
            home_menu.browse(self)

    def action_look(self) -> None:
        """Show the figures that tell how the person's own labels fared, and record that."""
        self._with_dashboard(self._reveal_figures)

    def _reveal_figures(self, dashboard: Dashboard) -> None:
        if dashboard.disputes is not None:
            self.show_notice("No figure is being held back.", "dim")
            return
        self.workbench.session.look_at_report(shows_answers=False)
        self._is_outdated = True
        self._recount()
        self.show_notice("If you now change an earlier label, it will record this look.")

    def _reload(self) -> None:
        project = self.workbench.project
        count = counted(project.count(), "trajectory")
        self.heading = f"{project.path.name} · {count} · {project.annotator}"
        next_item = MenuItem(
            "Do what is next", "Start the action that is named at the top", self._do_next
        )
        self.menu.show({"": [next_item], **home_menu.short_menu(self)})
        self._is_outdated = True
        self._recount()

    def _recount_if_changed(self) -> None:
        has_changed = events_so_far(self.service_context) != self._events_counted
        if has_changed and self.is_active and not self._counting.is_running:
            self._recount()

    def _recount(self) -> None:
        self._events_counted = events_so_far(self.service_context)
        count = partial(project_dashboard, self.workbench.project.context)
        self._counting.start(count, self._show_dashboard)

    def _show_dashboard(self, dashboard: Dashboard) -> None:
        self._dashboard = dashboard
        self._is_outdated = False
        if dashboard.disputes is not None and dashboard.status.rated_twice:
            measure = partial(verdict_agreement, self.workbench.project.context)
            self._counting.start(measure, self._show_agreement)
        self.run_safely(self.redraw)

    def _show_agreement(self, agreement: VerdictAgreement | None) -> None:
        self._agreement = agreement
        self.run_safely(self.redraw)

    def _show_failure(self, error: Exception) -> None:
        self.run_safely(partial(self.show_error, str(error)))

    def _with_dashboard(self, use: Callable[[Dashboard], object]) -> None:
        """Call a function with the dashboard. If it is not counted yet, keys wait for it."""
        if self._dashboard is None or self._is_outdated:
            self.run_job(partial(project_dashboard, self.workbench.project.context), use)
        else:
            use(self._dashboard)

    def _do_next(self) -> None:
        self._with_dashboard(self._start_next_step)

    def _start_next_step(self, dashboard: Dashboard) -> None:
        step = dashboard.next_step
        actions: dict[NextAction, Callable[[], object]] = {
            "import": partial(home_menu.open_form, self, importing.IMPORT),
            "label": partial(home_menu.label, self, step.round or ""),
            "verify": partial(home_menu.answer_question, self, step.round or ""),
            "send back": self.quit,
            "look": partial(self._reveal_figures, dashboard),
            "adjudicate": partial(home_menu.adjudicate, self),
            "merge": partial(home_menu.open_form, self, organising.MERGE),
            "assign": partial(home_menu.open_form, self, organising.ASSIGN),
            "wait": partial(self.show_notice, "There is nothing to do here just now.", "dim"),
            "download": partial(home_menu.open_form, self, publishing.EXPORT),
            "release": partial(home_menu.open_form, self, publishing.RELEASE),
        }
        actions[step.action]()
