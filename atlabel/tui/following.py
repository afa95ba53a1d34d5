"""Keeps the app up to date with logs that are still being written."""

from typing import TYPE_CHECKING

from textual.worker import get_current_worker

from atlabel.ingest.following import LogFollower
from atlabel.ingest.import_report import ImportReport
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import watched
from atlabel.reports.trajectories.imports import follow_notice
from atlabel.tui.labelling.trajectory_screen import TrajectoryScreen

if TYPE_CHECKING:
    from atlabel.tui.app import Workbench


class LiveUpdates:
    """Polls a follower in a thread, and shows the new steps whenever the label screen is on top."""

    def __init__(self, app: "Workbench", follower: LogFollower) -> None:
        self._app = app
        self._follower = follower
        self._is_behind = False

    def schedule(self) -> None:
        """Look at the logs after the follower's pause, and so on until the app closes."""
        self._app.set_timer(self._follower.pause, self._start_poll)

    def _start_poll(self) -> None:
        self._app.run_worker(self._poll, group="follow", thread=True)

    def _poll(self) -> None:
        worker = get_current_worker()
        outcome: ImportReport | str | None
        try:
            with watched(stop=lambda: worker.is_cancelled):
                outcome = self._follower.poll()
        except (AtlabelError, OSError) as error:
            outcome = f"The logs could not be read: {error}"
        self._app.call_later(self._receive, outcome)

    def _receive(self, outcome: ImportReport | str | None) -> None:
        self.schedule()
        notice = follow_notice(outcome) if isinstance(outcome, ImportReport) else outcome
        if notice and (top := self._app.top_screen):
            with top.showing_errors():
                top.show_notice(notice)
        self._is_behind |= isinstance(outcome, ImportReport)
        screen = self._app.screen
        if self._is_behind and isinstance(screen, TrajectoryScreen) and screen.can_take_new_steps:
            self._is_behind = False
            screen.run_safely(screen.take_new_steps)
