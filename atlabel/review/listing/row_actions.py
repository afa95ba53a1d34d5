"""Does one thing to several trajectories of a session at once."""

from collections.abc import Callable, Sequence

from atlabel.model.annotation import Judgement
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Verdict
from atlabel.review.labelling.drafts import draft_edits, undo
from atlabel.review.labelling.session import LabellingSession


def can_label(session: LabellingSession) -> bool:
    """Say whether labels may be given from the list. Other queues show something with each item."""
    return session.queue.purpose == "rating"


def complete_verdicts(session: LabellingSession) -> list[Verdict]:
    """Return the verdicts that make a whole label without any leaf."""
    taxonomy = session.taxonomy
    return [verdict for verdict in taxonomy.verdicts if not taxonomy.asked(verdict)]


def answer_all(session: LabellingSession, ids: Sequence[str], answer: Judgement) -> int:
    """Save one answer on each trajectory that the person has not answered, and count them.

    Notes, marks and flags stay, and no earlier answer is replaced.
    """

    def save() -> bool:
        current = session.current
        if current.is_answered:
            return False
        session.save(current.id, draft_edits.with_answer_of(current.draft, answer))
        return True

    return _on_each(session, ids, save)


def flag_all(session: LabellingSession, ids: Sequence[str]) -> int:
    """Put each trajectory up for discussion, and count those that the person had not flagged."""

    def flag() -> bool:
        if session.current.draft.flagged:
            return False
        session.toggle_flag()
        return True

    return _on_each(session, ids, flag)


def undo_all(session: LabellingSession, count: int) -> None:
    """Take back the labels that `answer_all` or `flag_all` has just saved."""
    queue = session.queue
    with queue.db.transaction():
        for _ in range(count):
            undo.undo_latest(queue.db, queue.annotator, queue.round)
    session.open(session.current.id)


def _on_each(session: LabellingSession, ids: Sequence[str], change: Callable[[], bool]) -> int:
    """Open each trajectory and change it, all in one transaction, and count the changes."""
    if not can_label(session):
        raise AtlabelError("In this queue, each trajectory has to be opened to be labelled.")
    open_before = session.current.id
    changed = 0
    try:
        with session.queue.db.transaction():
            for id_ in ids:
                session.open(id_)
                if change():
                    changed += 1
    finally:
        session.open(open_before)
    return changed
