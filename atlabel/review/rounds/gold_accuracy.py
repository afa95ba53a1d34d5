"""Decides whose gold accuracy a person may see.

A rater who watches their accuracy change learns which items are gold and what their answers are.
So the raters of a blind round see none, unless its lead lets each of them see their own.
"""

from atlabel.model.errors import AtlabelError
from atlabel.model.rounds import Accuracy, Round, RoundStatus, Status
from atlabel.store.database import Database
from atlabel.store.teams import gold, rounds, status_counts


def as_seen_by(db: Database, status: Status, viewer: str) -> Status:
    """Return the status without the gold accuracy that this person may not see."""
    bundled = gold.bundled_accuracy(db)
    shown = []
    for progress in status.rounds:
        if progress.type != "blind":
            shown.append(progress)
        elif status.bundle_for:
            shown.append(_with_bundled(progress, bundled.get(progress.name)))
        else:
            shown.append(_without_hidden_accuracy(progress, rounds.get(db, progress.name), viewer))
    return status._replace(rounds=shown)


def set_shown_to_raters(db: Database, name: str, allowed: bool, actor: str) -> None:
    """Let a round's raters see their own gold accuracy, or stop them. A rater cannot do this."""
    lead = gold.policy(rounds.get(db, name)).lead
    is_rater = actor in rounds.members(db, name) or rounds.share_size(db, name, actor) > 0
    if is_rater and lead not in (None, actor):
        raise AtlabelError(
            f'{actor} is a rater in the round "{name}". Its lead, {lead}, decides who sees gold '
            "accuracy."
        )
    gold.set_raters_see_own(db, name, allowed)


def copy_to_bundle(bundle: Database, db: Database, annotator: str, names: list[str]) -> None:
    """Give a new bundle its owner's accuracy so far, in the rounds that allow it."""
    allowed = [name for name in names if gold.policy(rounds.get(db, name)).raters_see_own]
    by_round = {
        name: status_counts.accuracies(db, name).get(annotator, Accuracy()) for name in allowed
    }
    if by_round:
        gold.put_bundled_accuracy(bundle, by_round)


def _without_hidden_accuracy(progress: RoundStatus, definition: Round, viewer: str) -> RoundStatus:
    policy = gold.policy(definition)
    if viewer == policy.lead or all(share.annotator != viewer for share in progress.people):
        return progress
    people = []
    for share in progress.people:
        if share.annotator == viewer and policy.raters_see_own:
            people.append(share)
        else:
            people.append(share._replace(gold=Accuracy(), gold_hidden=True))
    return progress._replace(people=people)


def _with_bundled(progress: RoundStatus, accuracy: Accuracy | None) -> RoundStatus:
    people = [
        share._replace(gold=accuracy or Accuracy(), gold_hidden=accuracy is None)
        for share in progress.people
    ]
    return progress._replace(people=people)
