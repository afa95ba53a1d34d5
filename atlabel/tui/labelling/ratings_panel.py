"""The panel beside the transcript that shows other people's labels."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from atlabel.model.annotation import Annotation
from atlabel.model.taxonomy import Taxonomy
from atlabel.reports.labels.annotations import asides, label_parts, mark_line
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.tui.widgets.text_view import TextView

WIDE_SCREEN_COLUMNS = 120
_NARROWEST_RATING = 24
_USUAL_RATING = 28


class NamedRating(NamedTuple):
    """A label, and the name under which it is shown."""

    name: str
    label: Annotation


class RatingsPanel(TextView):
    """Shows ratings side by side where they fit. What they differ on stands out."""

    def show_ratings(self, ratings: Sequence[NamedRating], taxonomy: Taxonomy) -> int:
        """Lay the ratings out, and return the number of columns that the panel takes."""
        self.display = bool(ratings)
        if not ratings:
            return 0
        screen_width = self.app.size.width
        room = screen_width // 2
        if screen_width <= WIDE_SCREEN_COLUMNS:
            room = min(room, max(screen_width * 2 // 5, _USUAL_RATING))
        width = min(room, _USUAL_RATING * len(ratings) + 2)
        self.styles.width = width
        self.show(self._columns_of(ratings, taxonomy, width - 2))
        return width

    def _columns_of(
        self, ratings: Sequence[NamedRating], taxonomy: Taxonomy, width: int
    ) -> list[Text]:
        per_row = max(1, min(len(ratings), width // _NARROWEST_RATING))
        column_width = max(5, width // per_row)
        parts = [set(label_parts(rating.label, taxonomy)) for rating in ratings]
        shared_parts = set.intersection(*parts)
        columns = []
        for rating in ratings:
            texts = _rating_texts(rating, shared_parts, taxonomy)
            columns.append(
                [line for text in texts for line in text.wrap(self.app.console, column_width - 1)]
            )
        lines = []
        for start in range(0, len(columns), per_row):
            group = columns[start : start + per_row]
            for row in range(max(map(len, group))):
                cells = [column[row] if row < len(column) else Text() for column in group]
                for cell in cells:
                    cell.truncate(column_width, pad=True)
                lines.append(Text.assemble(*cells))
            if per_row > 1:
                lines.append(Text())
        return lines


def _rating_texts(rating: NamedRating, shared_parts: set[str], taxonomy: Taxonomy) -> list[Text]:
    texts = [safe_line(rating.name, "bold cyan")]
    for part in label_parts(rating.label, taxonomy):
        if part in shared_parts:
            texts.append(safe_line(f"= {part}"))
        else:
            texts.append(safe_line(f"≠ {part}", "bold yellow"))
    texts += [safe_line(mark_line(mark, taxonomy), "dim") for mark in rating.label.marks]
    texts += [safe_line(aside, "italic") for aside in asides(rating.label)]
    return texts
