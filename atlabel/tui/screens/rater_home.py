"""An invited rater's home screen: their own rounds and progress, and the codebook."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from atlabel.services.measurement.verification import own_tasks
from atlabel.services.teams.own_progress import own_progress
from atlabel.tui import home_menu
from atlabel.tui.keys import bind
from atlabel.tui.screens.menu import MenuScreen
from atlabel.tui.widgets.text_lines import TextLines

_REFRESH_SECONDS = 10


class RaterHomeScreen(MenuScreen):
    """Lists the rater's rounds. A round that is assigned meanwhile appears by itself."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("home", "back")]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "choose": "open",
        "next_step previous_step": "move",
        "back": "back",
        "quit": "quit",
    }

    def __init__(self) -> None:
        super().__init__("", {})
        self._state = TextLines(id="next")

    def footer_actions(self) -> Mapping[str, str]:
        can_go_back = self.has_screen_below
        return {name: words for name, words in self.FOOTER.items() if name != "back" or can_go_back}

    def compose_body(self) -> ComposeResult:
        yield self._state
        yield self.menu

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, partial(self.run_safely, self._reload))

    def on_screen_resume(self) -> None:
        self.run_safely(self._reload)

    def quit(self) -> None:
        self.workbench.close_all_and_exit()

    def action_back(self) -> None:
        """Go back to the screen below. If there is none, stay, so that Escape never quits."""
        if self.has_screen_below:
            self.workbench.close_screen()

    def _reload(self) -> None:
        if not self.is_active:
            return
        rounds = own_progress(self.service_context)
        left = sum(found.progress.total - found.progress.done for found in rounds)
        tasks = own_tasks(self.service_context)
        left += sum(task.left for task in tasks)
        if not rounds and not tasks:
            state = "No work has been assigned to you yet. It will appear here."
        elif left:
            state = f"You have {left:,} left to label."
        else:
            state = "You have finished your work. Thank you. You can close this tab."
        self.heading = self.service_context.annotator
        self._state.show([Text(), Text(f" {state}", "bold"), Text()])
        self.menu.show(home_menu.rater_sections(self, rounds))
