"""The list of a queue's trajectories, with a query, columns, counts, a preview and a selection."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar
from weakref import WeakKeyDictionary

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.widgets import DataTable, Label, OptionList

from atlabel.model.errors import AtlabelError
from atlabel.model.text.phrases import counted
from atlabel.query.matching import QueryMatch
from atlabel.review.labelling.listing import Listing
from atlabel.review.labelling.session import LabellingSession
from atlabel.review.listing import columns, row_actions
from atlabel.review.listing.columns import ListColumn, ListSort
from atlabel.review.listing.counts import COUNTED_FIELDS, revealed_by_counts
from atlabel.services.trajectories import browsing
from atlabel.tui.keys import bind, bind_all
from atlabel.tui.listing import cells
from atlabel.tui.listing.counts_pane import CountsPane
from atlabel.tui.listing.preview import TrajectoryPreview
from atlabel.tui.listing.selection import RowSelection
from atlabel.tui.listing.trajectory_table import PAGE_ROWS, TrajectoryTable
from atlabel.tui.screens.popup_menu import PopupMenu
from atlabel.tui.screens.scrolling import ScrollingScreen
from atlabel.tui.thread_task import ThreadTask
from atlabel.tui.widgets.menu_list import MenuItem
from atlabel.tui.widgets.query_input import QueryInput

_COLUMNS_FOR_A_SIDE_PREVIEW = 140
_ROWS_FOR_A_PREVIEW = 16
_LOOK_NOTICE = "This shows what a blind rater does not see. Your labels will record that."

_sorts: WeakKeyDictionary[LabellingSession, ListSort | None] = WeakKeyDictionary()
"""How each session's list was sorted when a trajectory was last opened from it."""


class TrajectoryListScreen(ScrollingScreen):
    """Lists the trajectories. Choosing one opens it, and narrows the queue to the matches.

    By default the list then closes, and uncovers the screen that labels the session. A list with no
    such screen below it is given `on_open`, which starts one. `query` replaces the session's own.
    """

    AUTO_FOCUS = "TrajectoryTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bind_all("search", "save_view", "next", "previous", "undo"),
        *bind_all("select_row", "select_range", "select_all", "act_on_rows", "tag"),
        *bind_all("columns", "sort", "counts", "preview", "similar"),
        bind("list", "back"),
    ]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "search": "search",
        "select_row": "select",
        "act_on_rows": "actions",
        "columns": "columns",
        "sort": "sort",
        "counts": "counts",
        "quit": "back",
        "choose": "open",
        "tag": "tag",
        "similar": "similar",
        "next previous": "page",
        "preview": "preview",
        "select_range": "range",
        "select_all": "all",
        "save_view": "save view",
    }

    def __init__(
        self,
        session: LabellingSession,
        on_open: Callable[[], object] | None = None,
        *,
        query: str = "",
    ) -> None:
        super().__init__()
        self._session = session
        self._on_open = on_open or self.workbench.close_screen
        self._listing: Listing | None = None
        self._columns = browsing.chosen_columns(self.service_context, session.reveals)
        self._choosable = browsing.choosable_columns(self.service_context)
        self._first_query = query or session.list_query
        self._sorting = None if query else _sorts.get(session)
        self._selection = RowSelection()
        self._undoable_labels = 0
        self._wants_preview = browsing.wants_preview(self.service_context)
        self._table = TrajectoryTable(session.taxonomy, self._selection.__contains__)
        self._query_box = QueryInput(self._first_query, session.query_completions, session.role)
        self._counts = CountsPane(self._search_for, self._count_by)
        self._preview = TrajectoryPreview(self.service_context)
        self._snippets = ThreadTask(self, "snippets", self._show_snippet_error)

    # Drawing

    def compose_body(self) -> ComposeResult:
        yield Horizontal(Label("Query:"), self._query_box, id="query")
        yield Horizontal(self._counts, Container(self._table, self._preview, id="rows"), id="panes")

    def title_status(self) -> Text:
        table = self._table
        status = Text()
        if self._selection:
            status.append(f" {len(self._selection):,} selected ", "bold cyan")
        if table.total > PAGE_ROWS:
            last = min(table.page_start + PAGE_ROWS, table.total)
            status.append(f" rows {table.page_start + 1:,}–{last:,} ", "dim")
        if self._session.reveals or columns.revealed_by(self._columns):
            status.append(" not blind ", "yellow")
        return status

    def redraw(self) -> None:
        super().redraw()
        width, height = self.app.size
        self._counts.styles.width = self._counts.columns_taken
        width -= self._counts.columns_taken
        self.set_class(width >= _COLUMNS_FOR_A_SIDE_PREVIEW, "wide")
        self._preview.display = self._wants_preview and height >= _ROWS_FOR_A_PREVIEW
        if self._preview.display:
            current_id = self._table.current_id
            match = self._table.snippets.get(current_id or "")
            snippet = cells.snippet_cell(match, self._table.searched_terms) if match else None
            self._preview.follow(current_id, snippet)

    def on_mount(self) -> None:
        self._load(self._first_query, self._sorting)

    def on_data_table_row_highlighted(self) -> None:
        self.run_safely(self.redraw)

    def on_trajectory_table_page_loaded(self) -> None:
        self._snippets.cancel()
        query = self._listing.parsed_query if self._listing else None
        if query is not None and self._table.searched_terms:
            ids = [row.id for row in self._table.page]
            find = partial(browsing.find_snippets, self.service_context, query, ids)
            self._snippets.start(find, self._show_snippets)

    def _show_snippets(self, snippets: Mapping[str, QueryMatch]) -> None:
        self.run_safely(partial(self._table.show_snippets, snippets))

    def _show_snippet_error(self, error: Exception) -> None:
        self.run_safely(partial(self.show_error, str(error)))

    # Searching, sorting and counting

    def action_search(self) -> None:
        self.set_focus(self._query_box)

    def on_input_submitted(self) -> None:
        self.set_focus(self._table)
        self._load(self._query_box.value, self._sorting)

    def show_job_failure(self, message: str) -> None:
        """Show the fault, and go back to the query so that it can be put right."""
        super().show_job_failure(message)
        self.action_search()

    def action_similar(self) -> None:
        from atlabel.tui import similar

        if (current_id := self._table.current_id) is None:
            return
        query = similar.similar_query(current_id)
        if similar.has_the_whole_project(self._session):
            self._sorting = None
            self._search_for(query)
        else:
            similar.list_in_the_whole_project(self, current_id, query)

    def action_save_view(self) -> None:
        from atlabel.tui.listing.row_actions import ask_to_save_view

        ask_to_save_view(self, self._query_in_force())

    def action_sort(self) -> None:
        def sections() -> dict[str, list[MenuItem]]:
            shown_first = sorted(self._choosable, key=lambda column: column not in self._columns)
            items = [
                MenuItem(column.title, self._cost_of(column), partial(self._sort_by, column))
                for column in shown_first
            ]
            unsorted = partial(self._load, self._query_in_force(), None)
            return {"": [*items, MenuItem("Nothing", "The queue's own order", unsorted)]}

        self.app.push_screen(PopupMenu(self, "Sort by · choose again to reverse", sections))

    def on_data_table_header_selected(self, event: DataTable.HeaderSelected) -> None:
        for column in columns.named([event.column_key.value or ""]):
            self.run_safely(partial(self._sort_by, column))

    def action_counts(self) -> None:
        """Open the counts, or go to them, or close them if they have the focus already."""
        if not self._counts.display:
            self._counts.display = True
            self.set_focus(self._counts)
            self._load(self._query_in_force(), self._sorting, keep_position=True)
        elif self.focused is self._counts:
            self.set_focus(self._table)
            self._counts.display = False
        else:
            self.set_focus(self._counts)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.run_safely(self._counts.items[event.option_index].run)

    def _search_for(self, query: str) -> None:
        self._query_box.value = query
        self._query_box.cursor_position = len(query)
        self._load(query, self._sorting)

    def _count_by(self, field: str) -> None:
        look = revealed_by_counts(field)
        self._load(self._query_in_force(), self._sorting, new_look=look, keep_position=True)

    def _sort_by(self, column: ListColumn) -> None:
        descending = column.is_number
        if self._sorting is not None and self._sorting.column == column:
            descending = not self._sorting.descending
        self._load(self._query_in_force(), ListSort(column, descending))

    def _query_in_force(self) -> str:
        return self._listing.query if self._listing else ""

    def _load(
        self,
        query: str,
        sort: ListSort | None,
        *,
        new_look: str = "",
        keep_position: bool = False,
        notice: str = "",
    ) -> None:
        """Search, count and sort in a job. Only counts that add no look but `new_look` are made."""
        counts_are_shown = self._counts.display
        from_the_top = self._listing is not None
        position = self._table.position if keep_position else None

        def work() -> Listing:
            listing = self._session.search(query)
            allowed = {*self._session.reveals, *listing.reveals, new_look}
            for field in COUNTED_FIELDS:
                if counts_are_shown and revealed_by_counts(field) in allowed:
                    listing.count_by(field)
            if sort is not None:
                listing.sort(sort, from_the_top=from_the_top)
            return listing

        def show(listing: Listing) -> None:
            self._show_listing(listing, sort, position)
            if notice:
                self.show_notice(notice)

        self.run_job(work, show)

    def _show_listing(self, listing: Listing, sort: ListSort | None, position: int | None) -> None:
        if self._session.look_at_listing(listing):
            self.show_notice(_LOOK_NOTICE)
        elif not listing.size:
            self.show_notice(f"Nothing matches. {self.key_for('search')} changes the query.", "dim")
        # The session below this one belongs to the same person, who has now seen the same.
        self.workbench.session.look_at_listing(listing)
        if listing.query != self._query_in_force():
            self._selection.clear()
        self._selection.forget_position()
        if sort is not None and sort != self._sorting:
            self._columns = columns.named({sort.column.name, *(c.name for c in self._columns)})
        self._listing = listing
        self._sorting = sort
        self.heading = counted(listing.size, "trajectory")
        if listing.query:
            self.heading += f" for {listing.query}"
        self._table.show(
            listing, self._columns, sort, listing.start_at if position is None else position
        )
        if self._counts.display:
            self._counts.show_counts(listing)

    # Columns and the preview

    def action_columns(self) -> None:
        def sections() -> dict[str, list[MenuItem]]:
            items = [
                MenuItem(
                    f"{'■' if column in self._columns else '□'} {column.title}",
                    self._cost_of(column),
                    partial(self._toggle_column, column),
                )
                for column in self._choosable
            ]
            preview = f"{'■' if self._wants_preview else '□'} Preview"
            return {"": [*items, MenuItem(preview, "An outline of the row", self.action_preview)]}

        self.app.push_screen(PopupMenu(self, "Columns", sections, stays_open=True))

    def action_preview(self) -> None:
        self._wants_preview = not self._wants_preview
        browsing.set_wants_preview(self.service_context, self._wants_preview)

    def _cost_of(self, column: ListColumn) -> str:
        """Say what choosing a column would add to the looks that the person's labels record."""
        if not column.reveals or column.reveals in self._session.reveals:
            return ""
        return f"Recorded as a look at {column.reveals}"

    def _toggle_column(self, column: ListColumn) -> None:
        names = {shown.name for shown in self._columns} ^ {column.name}
        if not names:
            self.show_notice("The list needs at least one column.")
            return
        self._columns = columns.named(names)
        browsing.choose_columns(self.service_context, self._columns)
        self._reload_rows()

    def _reload_rows(self) -> None:
        if self._listing is not None:
            self._table.show(self._listing, self._columns, self._sorting, self._table.position)

    # Selecting rows, and acting on them

    def action_select_row(self) -> None:
        self._toggle_current_row()
        self._table.move_to(self._table.position + 1)

    def on_trajectory_table_box_clicked(self) -> None:
        self.run_safely(self._toggle_current_row)

    def action_select_range(self) -> None:
        if self._listing is not None:
            self._selection.extend_to(self._listing, self._table.position)
            self._table.redraw_boxes()

    def action_select_all(self) -> None:
        if self._selection:
            self._selection.clear()
        elif self._listing is not None:
            self._selection.select_all(self._listing)
        self._table.redraw_boxes()

    def action_act_on_rows(self) -> None:
        from atlabel.tui.listing.row_actions import RowActions

        if self._listing is None or self._table.current_id is None:
            return
        ids = self._selection.ids or [self._table.current_id]
        actions = RowActions(
            self, self._session, self._listing, ids, self._open_only, self._show_saved
        )
        self.app.push_screen(PopupMenu(self, "Actions", actions.sections))

    def action_tag(self) -> None:
        from atlabel.tui.tagging import ask_to_tag

        if self._table.current_id is not None:
            ids = self._selection.ids or [self._table.current_id]
            ask_to_tag(self, ids, partial(self._show_saved, 0))

    def action_undo(self) -> None:
        count = self._undoable_labels
        if not count:
            self.show_notice("Nothing that was done in this list is left to undo.")
            return
        row_actions.undo_all(self._session, count)
        self._show_saved(0, f"Undid that on {counted(count, 'trajectory')}.")

    def on_screen_suspend(self) -> None:
        # Another screen may save labels, after which the latest ones are no longer these.
        self._undoable_labels = 0

    def _toggle_current_row(self) -> None:
        if self._table.current_id is not None:
            self._selection.toggle(self._table.current_id, self._table.position)
            self._table.redraw_boxes()

    def _show_saved(self, count: int, message: str) -> None:
        self._undoable_labels = count
        if count:
            message += f" {self.key_for('undo')} undoes it."
        self._selection.clear()
        below = self.workbench.session
        if below is not self._session:
            # Its open trajectory may be among these. It has none if the app opened on home.
            with suppress(AtlabelError):
                below.open(below.current.id)
        self._load(self._query_in_force(), self._sorting, keep_position=True, notice=message)

    # Moving, opening and leaving

    def move_by(self, rows: int) -> None:
        if self.focused is self._counts:
            self._counts.move_by(rows)
        else:
            self._table.move_to(self._table.position + rows)

    def page_rows(self) -> int:
        return max(1, self._table.size.height - 1)

    def action_next(self) -> None:
        self._table.move_to(self._table.page_start + PAGE_ROWS)

    def action_previous(self) -> None:
        self._table.move_to(self._table.page_start - PAGE_ROWS)

    def action_back(self) -> None:
        if self.focused is not self._table:
            self.set_focus(self._table)
        elif self._selection:
            self.action_select_all()
        else:
            super().action_back()

    def action_choose(self) -> None:
        if self.focused is self._counts:
            self._counts.action_select()
        else:
            self._open_current_row()

    def on_data_table_row_selected(self) -> None:
        self.run_safely(self._open_current_row)

    def _open_current_row(self) -> None:
        if self._table.current_id is not None:
            self._open(self._table.current_id)

    def _open_only(self, ids: Sequence[str]) -> None:
        if self._listing is not None:
            self._listing.keep_only(ids)
            self._open(self._listing.first_id() or ids[0])

    def _open(self, trajectory_id: str) -> None:
        if self._listing is not None:
            _sorts[self._session] = self._sorting
            self._session.narrow_to(self._listing)
            self._session.open(trajectory_id)
            self._on_open()
