"""A prompt for some text, at the bottom of the screen."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, TextArea

from atlabel.model.text.hidden_text import reveal_line
from atlabel.tui.widgets.line_input import LineInput
from atlabel.tui.widgets.note_area import NoteArea


class Prompt(ModalScreen[str | None]):
    """Asks one question, and leaves the screen below in view. Its result is None if cancelled.

    `on_edit` is told the text after every edit, and an empty text on cancelling.
    """

    AUTO_FOCUS = "Input, TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c,ctrl+q", "cancel", "Cancel")]

    def __init__(
        self,
        title: str,
        text: str,
        *,
        required: bool,
        multiline: bool,
        on_edit: Callable[[str], None],
    ) -> None:
        super().__init__(classes="multiline" if multiline else None)
        self._question = title
        self._required = required
        self._report_edit = on_edit
        self._box: Input | TextArea
        if multiline:
            self._box = NoteArea(text, "Enter saves it, and ctrl+j starts a new line.")
        else:
            self._box = LineInput(text)

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Label(Content(reveal_line(self._question)))
            yield self._box
            yield Button("OK", "primary", action="screen.submit", compact=True)
            yield Button("Cancel", action="screen.cancel", compact=True)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._report_edit(event.value)

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        self._report_edit(event.text_area.text)

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        text = self._box.text if isinstance(self._box, TextArea) else self._box.value
        if self._required and not text.strip():
            self._box.placeholder = "This needs an answer. Escape cancels."
        else:
            self.dismiss(text.strip())

    def action_cancel(self) -> None:
        self._report_edit("")
        self.dismiss(None)
