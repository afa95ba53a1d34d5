"""The prompt that puts a tag on a trajectory, or on rows of the list."""

from collections.abc import Callable, Sequence
from functools import partial
from weakref import WeakKeyDictionary

from atlabel.model.errors import AtlabelError, InvalidRequestError
from atlabel.reports.labels.tags import toggled_line
from atlabel.services.labels.tags import TagRequest, ToggledTag, toggle_own_tag
from atlabel.tui.screens.base import BaseScreen

_last_tags: WeakKeyDictionary[object, str] = WeakKeyDictionary()
"""The tag that was last used in each app."""


def ask_to_tag(screen: BaseScreen, ids: Sequence[str], on_done: Callable[[str], object]) -> None:
    """Ask for a tag and switch it on or off. `on_done` is given a message about the result."""
    last = _last_tags.get(screen.app, "")

    def toggle(name: str) -> None:
        try:
            request = TagRequest(name=name or last, ids=ids)
        except InvalidRequestError as error:
            raise AtlabelError(str(error).replace("`name`", "A tag")) from error
        screen.run_job(partial(toggle_own_tag, screen.workbench.project.context, request), finish)

    def finish(toggled: ToggledTag) -> None:
        _last_tags[screen.app] = toggled.name
        on_done(toggled_line(toggled))

    screen.ask(f"Tag (Enter for {last}):" if last else "Tag:", toggle, required=not last)
