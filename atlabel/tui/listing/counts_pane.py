"""The pane beside the list that counts its rows by model, dataset, verdict and flag."""

from collections.abc import Callable
from functools import partial

from atlabel.reports.rendering.safe_text import safe_line
from atlabel.review.labelling.listing import Listing
from atlabel.review.listing.counts import COUNTED_FIELDS, MOST_VALUES, ValueCount, without_term
from atlabel.tui.widgets.menu_list import MenuItem, MenuList

_WIDE_SCREEN_COLUMNS = 120
_NARROW_PANE = 28
_WIDE_PANE = 38
# The indent, the gap before the count, the padding and the scrollbar.
_MARGINS = 7


class CountsPane(MenuList):
    """Lists the counts. Choosing one narrows the query, and choosing it again widens it."""

    def __init__(self, search: Callable[[str], object], count_by: Callable[[str], object]) -> None:
        super().__init__(details="right")
        self.display = False
        self._search = search
        self._count_by = count_by
        self._terms: list[str] = []
        """What each item stands for, so that the highlight can stay on it when counts change."""

    @property
    def columns_taken(self) -> int:
        """The width of the pane, which is known before it is laid out. It is 0 while hidden."""
        if not self.display:
            return 0
        return _WIDE_PANE if self.app.size.width >= _WIDE_SCREEN_COLUMNS else _NARROW_PANE

    def show_counts(self, listing: Listing) -> None:
        """Show the counts that a listing has. Each other field gets an item that asks for them."""
        width = self.columns_taken
        was_on = dict(zip(self.items, self._terms, strict=True)).get(self.highlighted or 0, "")
        sections: dict[str, list[MenuItem]] = {}
        self._terms = []
        digits = len(f"{listing.size:,}")
        for field, title in COUNTED_FIELDS.items():
            counts = listing.counts.get(field)
            if counts:
                if len(counts) == MOST_VALUES:
                    title = f"{title}, the top {MOST_VALUES}"
                room = width - _MARGINS - digits
                sections[title] = [self._item(listing, count, room) for count in counts]
                self._terms += [count.term for count in counts]
            else:
                offer = "Show (recorded)" if counts is None else "none"
                sections[title] = [MenuItem(offer, "", partial(self._count_by, field))]
                self._terms.append(f"{field}:")
        self.show(sections)
        places = dict(zip(self._terms, self.items, strict=True))
        in_same_field = (
            places[term] for term in places if term.startswith(was_on.partition(":")[0])
        )
        self.highlighted = places.get(was_on) or next(in_same_field)

    def _item(self, listing: Listing, count: ValueCount, room: int) -> MenuItem:
        wider = without_term(listing.query, count.term)
        name = safe_line(count.value if wider is None else f"✓ {count.value}")
        if name.cell_len > room:
            # Names such as those of models often differ only at their end.
            end = name[-(room // 3) :]
            name.truncate(max(1, room - end.cell_len), overflow="ellipsis")
            name += end

        def choose() -> None:
            self._search(listing.with_term(count.term) if wider is None else wider)

        return MenuItem(name.plain, f"{count.rows:,}", choose)
