"""The menu of things to do with the rows that are selected in the list."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from atlabel.model.annotation import Judgement
from atlabel.model.text.phrases import counted
from atlabel.query.tokens import quoted
from atlabel.review.labelling.listing import Listing
from atlabel.review.labelling.session import LabellingSession
from atlabel.review.listing import row_actions
from atlabel.services import labelling
from atlabel.tui.forms import organising, publishing, sharing
from atlabel.tui.forms.spec import FormSpec
from atlabel.tui.home_menu import form_items
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.tagging import ask_to_tag
from atlabel.tui.widgets.menu_list import MenuItem, offered_to

_FORMS: Sequence[FormSpec[Any]] = (
    organising.ASSIGN,
    organising.JUDGE,
    publishing.EXPORT,
    sharing.SHARE,
)


class RowActions:
    """Builds the menu for some rows of a listing.

    `open_rows` opens them as a queue. `on_saved` is told how many labels were saved, and a message.
    """

    def __init__(
        self,
        screen: BaseScreen,
        session: LabellingSession,
        listing: Listing,
        ids: Sequence[str],
        open_rows: Callable[[Sequence[str]], object],
        on_saved: Callable[[int, str], object],
    ) -> None:
        self._screen = screen
        self._session = session
        self._listing = listing
        self._ids = ids
        self._open_rows = open_rows
        self._on_saved = on_saved

    def sections(self) -> dict[str, list[MenuItem]]:
        """Return the menu's items, by section."""
        items = [
            MenuItem(
                "Open", "Work through only these", partial(self._open_rows, self._ids), "rater"
            )
        ]
        if row_actions.can_label(self._session):
            for verdict in row_actions.complete_verdicts(self._session):
                label = partial(self._answer, Judgement(verdict=verdict.id), verdict.id)
                items.append(
                    MenuItem(
                        f"Label as {verdict.id}",
                        "Only those that you have not answered",
                        label,
                        "rater",
                    )
                )
            items += [
                MenuItem(
                    "Cannot judge…", "Give one reason for all of them", self._cannot_judge, "rater"
                ),
                MenuItem(
                    "Flag for discussion", "An adjudicator then sees them", self._flag, "rater"
                ),
            ]
        items += [
            MenuItem("Tag…", "Queries then find them as tag:NAME", self._tag, "lead"),
            MenuItem(
                "Save as a view…", "Queries then find them as view:NAME", self._save_view, "lead"
            ),
            MenuItem("Copy the ids", "One on each line", self._copy_ids, "rater"),
        ]
        sections = {counted(len(self._ids), "row"): items}
        if not labelling.is_bundle(self._screen.workbench.project.context):
            items += self._form_items(_FORMS, self._query_for_rows())
            # A form's query ranges over the whole project, which would mislead in a round.
            if self._session.queue.round is None and self._listing.size > len(self._ids):
                forms = [organising.SAMPLE, *_FORMS]
                sections["Every match in the project"] = self._form_items(
                    forms, self._listing.query
                )
        return offered_to(self._session.role, sections)

    def _form_items(self, forms: Sequence[FormSpec[Any]], query: str) -> list[MenuItem]:
        return form_items(self._screen, forms, {"where": query, "limit": ""})

    def _query_for_rows(self) -> str:
        """Name the rows by id. A query that gives answers away stays, so that a round records it."""
        by_id = f"id:({' OR '.join(quoted(id_[:16]) for id_ in self._ids)})"
        return self._listing.with_term(by_id) if self._listing.reveals else by_id

    def _answer(self, answer: Judgement, title: str) -> None:
        saved = row_actions.answer_all(self._session, self._ids, answer)
        message = f"Saved {title} on {counted(saved, 'trajectory')}."
        if kept := len(self._ids) - saved:
            message += f" Your earlier answer stays on {kept:,}."
        self._on_saved(saved, message)

    def _cannot_judge(self) -> None:
        def save(reason: str) -> None:
            self._answer(Judgement(status="cannot_judge", reason=reason), '"cannot judge"')

        self._screen.ask("Why can they not be judged?", save, required=True)

    def _flag(self) -> None:
        flagged = row_actions.flag_all(self._session, self._ids)
        self._on_saved(flagged, f"Flagged {counted(flagged, 'trajectory')}.")

    def _tag(self) -> None:
        ask_to_tag(self._screen, self._ids, partial(self._on_saved, 0))

    def _save_view(self) -> None:
        ask_to_save_view(self._screen, self._query_for_rows())

    def _copy_ids(self) -> None:
        self._screen.app.copy_to_clipboard("\n".join(self._ids))
        self._screen.show_notice(f"Copied {counted(len(self._ids), 'id')}.")


def ask_to_save_view(screen: BaseScreen, query: str) -> None:
    """Ask for a name, and save a query under it."""

    def save(name: str) -> None:
        screen.workbench.project.save_view(name, query)
        screen.show_notice(f"Saved. Search for view:{quoted(name)} to use it.")

    screen.ask("Name of the view:", save)
