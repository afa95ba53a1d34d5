"""Hands the terminal over to the app."""

from __future__ import annotations

import gc
import sys
from typing import TYPE_CHECKING

from atlabel.cli.logs import log_held_back
from atlabel.cli.output import warn
from atlabel.cli.progress import BAR
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import watched
from atlabel.model.text.phrases import counted

if TYPE_CHECKING:
    from atlabel.ingest.following import LogFollower
    from atlabel.project import Project
    from atlabel.review.labelling.session import LabellingSession
    from atlabel.services.context import Context


def require_terminal(advice: str) -> None:
    """Refuse to go on unless stdout is a terminal. `advice` says what to do instead."""
    if not sys.stdout.isatty():
        raise AtlabelError(f"The app needs a terminal. {advice}")


def open_app(
    project: Project,
    session: LabellingSession,
    *,
    hide_names: bool = False,
    notice: str = "",
    follower: LogFollower | None = None,
) -> None:
    """Run the app until the person quits, and then say how much they saved."""
    # Importing Textual makes many objects that live for good. Searching them for garbage would
    # slow the launch, and later cause pauses between a key and its paint.
    gc.disable()
    try:
        from atlabel.tui.app import run_app
    finally:
        gc.freeze()
        gc.enable()

    saved = session.count_from_now()
    BAR.make_way()
    with watched(), log_held_back():
        run_app(project, session, hide_names=hide_names, notice=notice, follower=follower)
    counts = {"label": saved.labels(), "answer": saved.answers()}
    if parts := [counted(number, noun) for noun, number in counts.items() if number]:
        warn(f"Saved {' and '.join(parts)} for {session.annotator}.")


def advice_in_bundle(context: Context) -> str:
    """Tell the owner of a bundle to carry on, or to send it back if all its work is done."""
    from atlabel.services.teams.status import is_bundle_finished

    if is_bundle_finished(context):
        return "send this file back to whoever made it."
    return "`atlabel label`, with the same --project, carries on."
