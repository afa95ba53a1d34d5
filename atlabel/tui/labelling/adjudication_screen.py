"""The label screen as an adjudicator has it, with the raters' labels beside the transcript."""

from collections.abc import Mapping
from functools import partial
from string import ascii_uppercase
from typing import ClassVar, cast

from rich.text import Text
from textual.binding import BindingType

from atlabel.model.annotation import Annotation
from atlabel.model.identity import content_id
from atlabel.reports.labels.annotations import leaf_title, who
from atlabel.review.adjudication.queue import AdjudicationQueue
from atlabel.review.labelling.session import LabellingSession
from atlabel.tui.keys import bind
from atlabel.tui.labelling.label_screen import LabelScreen
from atlabel.tui.labelling.question import AnswerOption, BarQuestion
from atlabel.tui.labelling.ratings_panel import NamedRating

_RATERS_WITH_A_KEY = 9


class AdjudicationScreen(LabelScreen):
    """Settles disputes. One key takes a rater's label, and any other label needs a reason."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("ruling")]
    FOOTER: ClassVar[Mapping[str, str]] = {
        "next_step previous_step": "step",
        "next previous": "item",
        "cannot_judge": "exclude",
        "ruling": "ruling",
        "undo": "undo",
        "ratings_up ratings_down": "ratings",
        "home": "home",
        "compare": "compare",
        "note": "note",
        "skip": "skip",
        "list": "list",
        "palette": "commands",
        "quit": "quit",
    }
    BUTTONS: ClassVar[Mapping[str, str]] = {
        "previous": "‹ Previous",
        "next": "Next ›",
        "cannot_judge": "Exclude",
        "ruling": "Ruling",
        "undo": "Undo",
        "skip": "Skip",
        "codebook": "Codebook",
        "home": "Home",
        "palette": "More",
        "note": "Note",
        "list": "List",
    }

    def __init__(self, session: LabellingSession, *, hide_names: bool) -> None:
        super().__init__(session)
        self._hide_names = hide_names
        self._is_gold = False

    def ratings_to_show(self) -> list[NamedRating]:
        queue = cast(AdjudicationQueue, self.session.queue)
        labels = queue.ratings(self.session.current.id)
        if self._hide_names:
            # The order differs for each item, so that a position cannot come to stand for a name.
            labels.sort(key=lambda label: content_id([label.trajectory, label.annotator]))
        ratings = []
        for index, label in enumerate(labels):
            name = f"Rater {ascii_uppercase[index % 26]}" if self._hide_names else who(label)
            ratings.append(NamedRating(f"{index + 1} {name}", label))
        gold_answers = queue.gold_answers(self.session.current.id)
        self._is_gold = bool(gold_answers)
        for round_name, answer in gold_answers.items():
            ratings.append(NamedRating(f"{len(ratings) + 1} ★ Gold answer, {round_name}", answer))
        return ratings

    def title_status(self) -> Text:
        status = super().title_status()
        return Text.assemble((" ★ gold item ", "bold yellow"), status) if self._is_gold else status

    def quick_answers(self) -> list[AnswerOption]:
        takes = [
            AnswerOption(str(number), "take", partial(self._take, rating.label))
            for number, rating in enumerate(self.ratings[:_RATERS_WITH_A_KEY], 1)
            if rating.label.verdict
        ]
        return [*takes, *super().quick_answers()]

    def action_cannot_judge(self) -> None:
        self.ask_reason("Why exclude it?", self.session.cannot_judge)

    def action_ruling(self) -> None:
        """Make a ruling of this trajectory's decision, or else of the last one that was made."""
        decision = self.session.current.saved
        if decision is None or decision.verdict is None:
            decision = self.session.last_verdict
        if decision is None or decision.verdict is None:
            self.show_notice("Decide first. The decision can then become a ruling.")
            return
        options = []
        leaves = {"verdict": decision.verdict} | decision.labels
        for number, (dimension, leaf) in enumerate(leaves.items(), 1):
            add_ruling = partial(self._add_ruling, decision.trajectory, dimension, leaf)
            ask_wording = partial(self.ask, "Ruling:", add_ruling, decision.reason)
            title = leaf_title(self.session.taxonomy, dimension, leaf)
            options.append(AnswerOption(str(number), title, ask_wording))
        self.side_question = BarQuestion("Which label does the ruling concern?", options)

    def _take(self, label: Annotation) -> None:
        self.show_outcome(self.session.adopt(label))

    def _add_ruling(self, trajectory_id: str, dimension: str, leaf: str, text: str) -> None:
        ruling = self.workbench.project.add_ruling(dimension, leaf, text, trajectory=trajectory_id)
        self.rulings.append(ruling)
        where = "" if self.workbench.role == "owner" else " on the host"
        self.show_notice(
            f"Raters will see it. `atlabel codebook requeue {ruling.id}`{where} has earlier "
            "labels redone."
        )
