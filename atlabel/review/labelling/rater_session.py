"""The session of an invited rater, in which blindness is enforced and not merely recorded."""

from collections.abc import Callable
from dataclasses import replace
from inspect import getmembers, isfunction
from typing import NoReturn

from atlabel.model.annotation import Annotation, Judgement
from atlabel.model.errors import AtlabelError
from atlabel.model.roles import NotAllowedError
from atlabel.model.trajectory import blinded_heading
from atlabel.review.labelling.open_trajectory import OpenTrajectory
from atlabel.review.labelling.session import (
    LabellingSession,
    LabelSaved,
    PracticeFeedback,
)
from atlabel.store.teams import queue_order, rounds

OPEN_TO_RATERS = frozenset(
    {"current", "resume", "neighbour", "next_unlabelled", "open", "advance", "take_new_steps"}
    | {"note_activity", "close", "search", "query_completions", "narrow_to", "look_at_listing"}
    | {"dimension", "verdict_with_optional_leaves", "choose_verdict", "choose_leaf", "go_back"}
    | {"choose_no_fit", "toggle_secondary", "adopt", "cannot_judge", "skip", "finish", "save"}
    | {"set_note", "cycle_confidence", "toggle_flag", "replace_mark", "undo", "is_blind"}
    | {"rulings", "theme", "set_theme", "store_reading_time", "own_tags"}
    | {"unsent_text", "remember_queue", "remember_step", "remembered_step", "is_for_raters"}
)
"""The members of `LabellingSession` that a rater may use. Every other public one is refused."""


class RaterSession(LabellingSession):
    """A session that holds only what a blind rater may see, of the trajectories in their queue."""

    is_for_raters = True

    def open(self, trajectory_id: str) -> OpenTrajectory:
        self._require_own(trajectory_id)
        return super().open(trajectory_id)

    def save(self, trajectory_id: str, judgement: Judgement) -> Annotation:
        self._require_own(trajectory_id)
        # A tab can stay open for days, while the lead closes the round or changes its raters.
        name = self.queue.round or ""
        if rounds.get(self._db, name).closed:
            raise AtlabelError(f'The round "{name}" has been closed, so this was not saved.')
        if not rounds.members(self._db, name).get(self.annotator, True):
            raise AtlabelError(f'You are no longer on the round "{name}", so this was not saved.')
        return super().save(trajectory_id, judgement)

    def finish(self, label: Judgement, reason: str = "") -> LabelSaved | PracticeFeedback:
        outcome = super().finish(label, reason)
        if isinstance(outcome, PracticeFeedback):
            # The note of a practice answer says why it is right.
            return outcome._replace(answer=_without_author(outcome.answer, outcome.answer.note))
        return outcome

    def _require_own(self, trajectory_id: str) -> None:
        is_open = self._current is not None and self._current.id == trajectory_id
        if not is_open and not queue_order.contains(self._db, self._whole_order, trajectory_id):
            raise NotAllowedError("rater", "open a trajectory that is not in their queue")

    def _read(self, trajectory_id: str) -> OpenTrajectory:
        whole = super()._read(trajectory_id)
        heading = blinded_heading(whole.heading)
        summary = whole.summary._replace(
            source_id=None, dataset=heading.dataset, model=None, family=heading.family
        )
        proposal = whole.proposal and _without_author(whole.proposal)
        return replace(whole, heading=heading, summary=summary, proposal=proposal)


def _without_author(label: Annotation, note: str = "") -> Annotation:
    """Return a label that a round shows, without who gave it or what else they recorded."""
    shown = {"trajectory", "status", "verdict", "labels", "secondary", "no_fit", "marks"}
    return Annotation(
        annotator="round", note=note, **{name: getattr(label, name) for name in shown}
    )


def _refusing(name: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        what = "see what is hidden from raters" if name.startswith("look_at") else "do this"
        raise NotAllowedError("rater", what)

    return refuse


# A member that is added to the session later is refused too, until it is listed above.
for _name, _member in getmembers(LabellingSession):
    if not _name.startswith("_") and _name not in OPEN_TO_RATERS:
        setattr(
            RaterSession,
            _name,
            _refusing(_name) if isfunction(_member) else property(_refusing(_name)),
        )
