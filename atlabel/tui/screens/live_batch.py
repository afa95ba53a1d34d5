"""A screen that performs a batch of runs, and shows them as they go on."""

from collections.abc import Callable, Mapping
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from atlabel.llm.jobs import Batch
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import Stage
from atlabel.reports.generation.live_batch import run_lines, total_lines
from atlabel.reports.rendering.safe_text import safe_text
from atlabel.services.context import Context
from atlabel.services.generation.runs import RunRequest, watch_scenarios
from atlabel.tui.screens.scrolling import ScrollingScreen
from atlabel.tui.widgets.text_lines import TextLines
from atlabel.tui.widgets.text_view import TextView
from atlabel.workspace.runs.live_batch import LiveBatch

_SECONDS_BETWEEN_REDRAWS = 0.25


class LiveBatchScreen(ScrollingScreen):
    """Shows the totals of a batch above its runs. Going back first stops the batch, then leaves."""

    def __init__(
        self, context: Context, request: RunRequest, on_refusal: Callable[[Exception], object]
    ) -> None:
        super().__init__(f"Run scenarios · batch {request.batch}")
        self._live = LiveBatch()
        self._perform = partial(watch_scenarios, context, request, self._live)
        self._on_refusal = on_refusal
        self._totals = TextLines(id="totals")
        self._runs = TextView(id="runs")
        self._final_status: str | None = None
        self._messages: list[Text] = []
        self._has_recorded_look = False

    def compose_body(self) -> ComposeResult:
        yield self._totals
        yield self._runs

    def on_mount(self) -> None:
        self._timer = self.set_interval(_SECONDS_BETWEEN_REDRAWS, self._refresh_runs)
        self.run_job(self._run, self._show_end, holds_input=False)

    def _refresh_runs(self) -> None:
        if self.is_active:
            with self.showing_errors(redraw=False):
                self.redraw()

    def _run(self) -> Batch:
        try:
            return self._perform()
        except (AtlabelError, OSError) as error:
            self._on_refusal(error)
            raise

    @property
    def _can_be_stopped(self) -> bool:
        return self._final_status is None and not self._live.is_stopping

    def title_status(self) -> Text:
        status = self._final_status or ("stopping…" if self._live.is_stopping else "running")
        return Text(f" {status} ", "bold")

    def footer_actions(self) -> Mapping[str, str]:
        return {
            "back": "stop the batch" if self._can_be_stopped else "back",
            "next_step previous_step": "scroll",
            "choose": "open the stored runs",
        }

    def redraw(self) -> None:
        super().redraw()
        batch = self._live.snapshot()
        if (batch.active or batch.ended) and not self._has_recorded_look:
            self.workbench.session.look_at_report(shows_answers=True)
            self._has_recorded_look = True
        if self._final_status is not None:
            # A batch that failed as a whole has given up its runs in progress.
            batch = batch._replace(active=())
        width = max(self.app.size.width - 3, 10)
        has_failed_to_start = batch.planned is None and self._final_status is not None
        totals = [] if has_failed_to_start else total_lines(batch)
        self._totals.show([Text.assemble(" ", line) for line in self._wrapped(totals, width)])
        self._runs.show(self._wrapped(self._messages, width) + run_lines(batch, width))

    def _wrapped(self, texts: list[Text], width: int) -> list[Text]:
        return [line for text in texts for line in text.wrap(self.app.console, width)]

    def show_job_progress(self, stage: Stage) -> None:
        """Do nothing, because the totals already say how far the batch has got."""

    def show_job_failure(self, message: str) -> None:
        self._finish("failed", [safe_text(message, "bold red")])

    def _show_end(self, batch: Batch) -> None:
        messages = [safe_text(note) for note in batch.notes]
        if batch.stopped:
            advice = "Finished runs are kept. Start the same batch again to carry on."
            messages.insert(0, safe_text(f"Stopped, because {batch.stopped}. {advice}", "yellow"))
        self._finish("stopped" if batch.stopped else "finished", messages)

    def _finish(self, status: str, messages: list[Text]) -> None:
        self._timer.stop()
        self._final_status = status
        self._messages = [Text(), *messages] if messages else []
        self.refresh_bindings()

    def move_by(self, rows: int) -> None:
        self._runs.scroll_rows(rows)

    def action_choose(self) -> None:
        ids = self._live.stored_ids
        if not ids:
            raise AtlabelError("This batch has stored no run yet.")
        self.workbench.inspect("Runs of this batch", ids)

    def action_back(self) -> None:
        if self._can_be_stopped:
            self._live.stop()
            self.show_notice("Stopping. Each run in progress ends after its current step.")
            self.refresh_bindings()
        else:
            super().action_back()

    def quit(self) -> None:
        self.action_back()
