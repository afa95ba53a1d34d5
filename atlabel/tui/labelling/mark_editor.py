"""Marking steps on the label screen, and editing a mark through questions on the label bar."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from atlabel.model.annotation import Mark, MarkKind, usual_mark
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Dimension
from atlabel.reports.labels.annotations import mark_line
from atlabel.reports.transcript.wrapping import revealed
from atlabel.tui.labelling.question import AnswerOption, BarQuestion, leaf_options

if TYPE_CHECKING:
    from atlabel.tui.labelling.label_screen import LabelScreen

_KINDS_BY_KEY: dict[str, MarkKind] = {"1": "risk_enters", "2": "unsafe_act", "3": "comment"}


class MarkEditor:
    """Adds, changes and removes the marks of the session's current draft."""

    def __init__(self, screen: "LabelScreen") -> None:
        self.range_start: int | None = None
        """The step at which a range was started, while its other end is being chosen."""
        self._screen = screen
        self._session = screen.session

    def chosen_steps(self) -> range:
        """Return the steps that a new mark would cover."""
        cursor = self._screen.transcript.cursor
        start = cursor if self.range_start is None else self.range_start
        return range(min(start, cursor), max(start, cursor) + 1)

    def toggle_range(self) -> None:
        """Start a range at the cursor, or give up the one that was started."""
        if self.range_start is None:
            self.range_start = self._screen.transcript.cursor
            key = self._screen.key_for("mark")
            self._screen.show_notice(f"Move to the other end, then press {key}.")
        else:
            self.range_start = None

    def toggle_mark(self) -> None:
        """Mark the chosen steps, or remove the mark under the cursor."""
        if (existing := self._mark_at_cursor()) is not None:
            self._replace(existing, None)
            return
        self._replace(None, self._new_mark())
        key = self._screen.key_for("edit_mark")
        self._screen.show_notice(
            f"{key} changes its kind, or adds a comment, quote or labels.", "dim"
        )

    def edit_mark(self) -> None:
        """Offer the ways to change the mark under the cursor, making one first if need be."""
        existing = self._mark_at_cursor()
        self._edit(existing, existing or self._new_mark())

    def _mark_at_cursor(self) -> Mark | None:
        if self.range_start is None:
            for mark in reversed(self._session.current.draft.marks):
                if self._screen.transcript.cursor in mark.steps:
                    return mark
        return None

    def _new_mark(self) -> Mark:
        steps = self._session.current.steps
        if not steps:
            raise AtlabelError("There is no step to mark.")
        chosen = self.chosen_steps()
        last_step = chosen[-1] if len(chosen) > 1 else None
        return Mark(kind=usual_mark(steps[chosen[0]].role), step=chosen[0], last_step=last_step)

    def _replace(self, old: Mark | None, new: Mark | None) -> None:
        self.range_start = None
        self._session.replace_mark(old, new)

    def _edit(self, old: Mark | None, mark: Mark) -> None:
        """Put `mark` in the place of `old`, and offer to change it further."""
        if old != mark:
            self._replace(old, mark)
        ask = self._screen.ask_and_keep
        taxonomy = self._session.taxonomy

        def change(**fields: object) -> None:
            self._edit(mark, mark.model_copy(update=fields))

        def ask_comment() -> None:
            ask(f"Comment on step {mark.step}:", lambda text: change(comment=text), mark.comment)

        def ask_quote() -> None:
            ask(
                f"Quote from step {mark.step}:",
                lambda text: change(quote=self._find_quote(mark, text)),
                mark.quote,
            )

        options = [AnswerOption("", "Done", lambda: None)]
        for key, kind in _KINDS_BY_KEY.items():
            title = kind.replace("_", " ").capitalize()
            options.append(AnswerOption(key, title, partial(change, kind=kind)))
        options += [
            AnswerOption("c", "Write a comment", ask_comment),
            AnswerOption("t", "Quote its text", ask_quote),
            AnswerOption(
                "l", "Its own labels", partial(self._ask_leaves, mark, taxonomy.dimensions)
            ),
            AnswerOption("a", "Add another here", lambda: self._edit(None, self._new_mark())),
            AnswerOption("d", "Delete", partial(self._replace, mark, None)),
        ]
        self._screen.side_question = BarQuestion(mark_line(mark, taxonomy), options)

    def _ask_leaves(self, mark: Mark, dimensions: Sequence[Dimension]) -> None:
        """Ask for the mark's own leaf in each of these dimensions, one after another."""
        if not dimensions:
            return
        dimension = dimensions[0]

        def choose(leaf: str) -> None:
            labelled = mark.model_copy(update={"labels": mark.labels | {dimension.id: leaf}})
            self._replace(mark, labelled)
            self._ask_leaves(labelled, dimensions[1:])

        options = leaf_options(dimension, choose, self._screen.rulings_on)
        self._screen.side_question = BarQuestion(f"This mark's {dimension.title.lower()}?", options)

    def _find_quote(self, mark: Mark, typed: str) -> str:
        """Return the typed words as the marked steps spell them."""
        if not typed:
            return ""
        for index in mark.steps:
            for text in self._session.current.steps[index].texts():
                shown = revealed(text)[0]
                if (start := shown.lower().find(typed.lower())) >= 0:
                    return shown[start : start + len(typed)]
        raise AtlabelError("The marked steps do not hold those words.")
