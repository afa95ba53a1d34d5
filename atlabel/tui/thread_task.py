"""Calls a service in a thread to fill in part of a screen, while keys carry on."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from textual.widget import Widget
from textual.worker import get_current_worker

from atlabel.model.errors import AtlabelError
from atlabel.model.progress import watched

if TYPE_CHECKING:
    from atlabel.tui.app import Workbench

Result = TypeVar("Result")

_DELAY_STEP_SECONDS = 0.02


class ThreadTask:
    """Runs one piece of work at a time in a thread. Only the latest one's result is delivered.

    Its result must not change what a key means. Work that does goes through `BaseScreen.run_job`.
    """

    def __init__(self, owner: Widget, name: str, on_error: Callable[[Exception], object]) -> None:
        self._owner = owner
        self._name = name
        self._on_error = on_error
        self._latest: object | None = None

    @property
    def is_running(self) -> bool:
        """Whether a result is still to come."""
        return self._latest is not None

    def start(
        self, work: Callable[[], Result], on_result: Callable[[Result], object], delay: float = 0
    ) -> None:
        """Stop any earlier work, and do this after a delay, which spares work while keys repeat."""
        token = self._latest = object()
        context = cast("Workbench", self._owner.app).project.context

        def finish(outcome: Callable[[], object]) -> None:
            if self._latest is token:
                self._latest = None
                outcome()

        def run() -> None:
            worker = get_current_worker()
            due = time.monotonic() + delay
            while time.monotonic() < due and not worker.is_cancelled:
                time.sleep(_DELAY_STEP_SECONDS)
            if worker.is_cancelled:
                return
            outcome: Callable[[], object]
            try:
                with watched(stop=lambda: worker.is_cancelled):
                    outcome = partial(on_result, work())
            except (AtlabelError, OSError) as error:
                outcome = partial(self._on_error, AtlabelError(context.error_text(error)))
            self._owner.call_later(finish, outcome)

        name = self._name
        self._owner.run_worker(run, group=name, description=name, thread=True, exclusive=True)

    def cancel(self) -> None:
        """Stop the work, and drop its result."""
        self._latest = None
        self._owner.workers.cancel_group(self._owner, self._name)
