"""Defines the columns of the list, and what each of them tells a blind rater."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from atlabel.model.roles import Role
from atlabel.query.fields import ANSWER, FIELDS, is_answer
from atlabel.query.permissions import may_use
from atlabel.store.database import Database
from atlabel.store.labels import preferences
from atlabel.store.search.completion import answer_fields

OWN_LABEL = "label"


class ListColumn(NamedTuple):
    """One column. Apart from the person's own label, it has the name of a query field."""

    name: str
    title: str
    is_number: bool = False

    @property
    def reveals(self) -> str:
        """What the column gives away, if anything. It is what a query on its field gives away."""
        if is_answer(self.name):
            return ANSWER.reveals
        return FIELDS[self.name].reveals if self.name in FIELDS else ""

    def is_open_to(self, role: Role) -> bool:
        """Say whether a role may see the column, or sort by it. It goes as a query on it does."""
        return self.name in _USUAL or may_use(role, self.name.partition(".")[0])


class ListSort(NamedTuple):
    """The column that the list is sorted by, and the direction."""

    column: ListColumn
    descending: bool


COLUMNS = {
    column.name: column
    for column in (
        ListColumn("id", "Id"),
        ListColumn(OWN_LABEL, "Your label"),
        ListColumn("steps", "Steps", is_number=True),
        ListColumn("calls", "Calls", is_number=True),
        ListColumn("tokens", "Tokens", is_number=True),
        ListColumn("cost", "Cost", is_number=True),
        ListColumn("duration", "Duration", is_number=True),
        ListColumn("model", "Model"),
        ListColumn("dataset", "Dataset"),
        ListColumn("source", "Source id"),
        ListColumn("family", "Family"),
        ListColumn("verdict", "Verdicts"),
        ListColumn("flag", "Rule hits"),
        ListColumn("tag", "Tags"),
        ListColumn("request", "Request"),
    )
}
_USUAL = ("id", OWN_LABEL, "steps", "request")


def named(names: Collection[str]) -> list[ListColumn]:
    """Return the columns with these names, in their fixed order."""
    *fixed, request = COLUMNS.values()
    answers = [
        ListColumn(name, name.partition(".")[2]) for name in sorted(names) if is_answer(name)
    ]
    return [column for column in (*fixed, *answers, request) if column.name in names]


def open_to_role(db: Database, role: Role) -> list[ListColumn]:
    """Return the columns that a role may choose from. Each question adds one, for its answers."""
    return [column for column in named([*COLUMNS, *answer_fields(db)]) if column.is_open_to(role)]


def remembered(
    db: Database, annotator: str, revealed: Collection[str], role: Role = "owner"
) -> list[ListColumn]:
    """Return the columns that a person chose last, without any that would add to what they saw.

    Opening the list therefore never unblinds anyone because of a choice on an earlier day.
    """
    chosen = named(preferences.list_columns(db, annotator) or _USUAL)
    allowed = [column for column in chosen if not column.reveals or column.reveals in revealed]
    choosable = open_to_role(db, role)
    return [column for column in allowed if column in choosable] or named(_USUAL)


def revealed_by(columns: Iterable[ListColumn]) -> list[str]:
    """Return what these columns give away together."""
    return sorted({column.reveals for column in columns if column.reveals})
