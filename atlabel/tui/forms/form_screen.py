"""A modal form that builds a service's request, and then shows what the service did."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Checkbox, Input, Label, Select

from atlabel.model.errors import AtlabelError, InvalidRequestError, respell_parameters
from atlabel.model.text.hidden_text import reveal
from atlabel.reports.rendering.safe_text import safe_text
from atlabel.services.context import Context
from atlabel.services.requests import Request
from atlabel.tui.forms.field import FormField
from atlabel.tui.forms.preview_panel import PreviewPanel
from atlabel.tui.forms.spec import FormSpec, OwnScreen
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.report import OfferedFile, ReportScreen

if TYPE_CHECKING:
    from atlabel.reports.rendering.document import Document
    from atlabel.tui.forms.spec import FormResult

_TALL_SCREEN_ROWS = 32


class FormScreen(ModalScreen[None]):
    """Asks for a request's fields. The request model checks them, as it does for a command.

    The form stays under the report of the job. If the job is refused, the person comes back to
    the form as they left it.
    """

    AUTO_FOCUS = "FormField > Input, FormField > Select, FormField > Checkbox, Button"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c,ctrl+q", "cancel", "Cancel"),
        Binding("down", "app.focus_next", "Next field"),
        Binding("up", "app.focus_previous", "Previous field"),
        Binding("ctrl+r", "reveal_preview", "Show the whole preview"),
    ]

    def __init__(
        self, form: FormSpec[Any], context: Context, given: Mapping[str, str] | None = None
    ) -> None:
        """`given` holds starting text for some fields, which overrides the form's own."""
        super().__init__(classes="with-preview" if form.preview else None)
        self._form = form
        self._service_context = context
        initial = {spec.name: spec.initial for spec in form.fields}
        if form.defaults:
            initial.update(form.defaults(context))
        initial.update(given or {})
        self.fields = {
            spec.name: FormField(spec, form.request.model_fields[spec.name], initial[spec.name])
            for spec in form.fields
            if context.role == "owner" or not spec.is_for_owner
        }
        self._help = Label(id="field-help")
        self._preview = PreviewPanel(context, self._in_own_words)
        self._has_run = False
        self._refusal: Exception | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="form") as box:
            box.border_title = Content(
                f"{self._form.title.removesuffix('…')} · {self._form.detail}"
            )
            yield VerticalScroll(*self.fields.values(), id="fields", can_focus=False)
            with Vertical(id="bottom"):
                yield self._help
                if self._form.preview:
                    yield self._preview
                with Horizontal(id="buttons"):
                    if self._form.shows == "answers":
                        yield Label("The result shows answers (recorded).", id="look-warning")
                    yield self._preview.reveal_button
                    yield Button("Start", "primary", action="screen.submit", compact=True)
                    yield Button("Cancel", action="screen.cancel", compact=True)

    def on_mount(self) -> None:
        self._update_preview()

    def on_resize(self) -> None:
        self.set_class(self.app.size.height >= _TALL_SCREEN_ROWS, "tall")

    def on_screen_resume(self) -> None:
        if self._refusal is not None:
            self.show_error(self._refusal)
            self._update_preview()
        elif self._has_run and self.is_active:
            self.dismiss()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        enter = "starts" if isinstance(event.widget, Input) else "chooses"
        hint = Content(f"Tab moves on · Enter {enter} · Esc cancels")
        self.query_one("#form").border_subtitle = hint
        for field in self.fields.values():
            field.set_class(field.control in event.widget.ancestors_with_self, "focused")
            if field.control is event.widget and not self._help.has_class("error"):
                self._help.update(Content(field.spec.help))

    @on(Input.Changed)
    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _field_changed(self) -> None:
        if self._help.has_class("error"):
            self._help.remove_class("error")
            self._help.update("")
        self._update_preview()

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_cancel(self) -> None:
        self.dismiss()

    def action_reveal_preview(self) -> None:
        if self._form.preview:
            self._preview.allow_answers()
            self._update_preview()

    def action_submit(self) -> None:
        try:
            request = self._form.request(**self._values())
        except AtlabelError as error:
            self.show_error(error)
            return
        self._preview.stop()
        self._refusal = None
        self._has_run = True
        self.app.push_screen(self.report_screen(request))

    def _values(self) -> dict[str, object]:
        return {name: field.value for name, field in self.fields.items() if field.value is not None}

    def _update_preview(self) -> None:
        preview = self._form.preview
        if preview is not None:
            values = self._values()
            self._preview.work_out(
                lambda: preview(self._service_context, self._form.request(**values))
            )

    def report_screen(self, request: Request) -> BaseScreen:
        """Return the screen that runs a request and shows its result."""
        run = self._form.run
        if isinstance(run, OwnScreen):
            return run.create(self._service_context, request, self._note_refusal)
        title = self._form.title.removesuffix("…")
        work = partial(run, self._service_context, request)
        return ReportScreen(title, partial(self._run, work), self._form.shows)

    def _note_refusal(self, error: Exception) -> None:
        self._refusal = error

    def _run(self, work: Callable[[], "FormResult"]) -> "list[Text] | Document | OfferedFile":
        """Call the service. This runs in the report screen's thread."""
        try:
            result = work()
        except (AtlabelError, OSError) as error:
            self._note_refusal(error)
            raise
        return [safe_text(line) for line in result] if isinstance(result, list) else result

    def show_error(self, error: Exception) -> None:
        """Show why the request was refused, and go to the field that is at fault."""
        self._help.add_class("error")
        self._help.update(Content(reveal(self._in_own_words(error))))
        if isinstance(error, InvalidRequestError) and error.field in self.fields:
            self.set_focus(self.fields[error.field].control)

    def _in_own_words(self, error: Exception) -> str:
        """Return an error's message with the form's labels in place of parameter names."""
        labels = {name: f'"{field.spec.label}"' for name, field in self.fields.items()}
        return respell_parameters(self._service_context.error_text(error), labels.get)
