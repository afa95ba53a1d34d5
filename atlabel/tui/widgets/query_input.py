"""The box in which a query is typed."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.suggester import Suggester

from atlabel.model.errors import AtlabelError
from atlabel.model.roles import Role
from atlabel.model.text.hidden_text import reveal_line
from atlabel.tui.widgets.line_input import LineInput


class QuerySuggester(Suggester):
    """Suggests the first completion of a half-typed query."""

    def __init__(self, completions: Callable[[str], Sequence[str]]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._completions = completions

    def first_completion(self, typed: str) -> str | None:
        """Return the first completion that is safe to show: they come from the trajectories."""
        try:
            completions = self._completions(typed)
        except AtlabelError:
            return None
        return next((text for text in completions if reveal_line(text) == text), None)

    async def get_suggestion(self, value: str) -> str | None:
        return self.first_completion(value)


class QueryInput(LineInput):
    """A line of input that shows a completion, which Tab accepts."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "Complete", show=False)]

    def __init__(self, query: str, completions: Callable[[str], Sequence[str]], role: Role) -> None:
        self._query_suggester = QuerySuggester(completions)
        state = "-is:mine" if role == "rater" else "is:unlabelled"
        placeholder = f"Words, or terms such as tool:send_money {state}. Tab completes."
        super().__init__(query, placeholder, suggester=self._query_suggester)

    def action_complete(self) -> None:
        # The suggestion on the screen comes from a worker, and may lag behind the text.
        if self.cursor_at_end and (
            completion := self._query_suggester.first_completion(self.value)
        ):
            self.value = completion
            self.cursor_position = len(completion)
