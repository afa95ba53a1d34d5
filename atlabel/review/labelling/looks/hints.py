"""Turns rule hits into hints for a rater who asks for them."""

from typing import NamedTuple

from atlabel.store.curation import rule_hits
from atlabel.store.database import Database


class Hint(NamedTuple):
    """One rule hit. A hit on the trajectory as a whole is shown at step 0."""

    step: int
    text: str


def hints_on(db: Database, trajectory_id: str) -> list[Hint] | None:
    """Return the hints on a trajectory, or None if no rule that gives hints has been run.

    Rules that read labels give no hints, because they would show the labels themselves.
    """
    rules = {rule.name: rule for rule in rule_hits.rules(db) if not rule.reads_labels}
    if not rules:
        return None
    hints = []
    for hit in rule_hits.for_trajectory(db, trajectory_id):
        if rule := rules.get(hit.rule):
            text = f"{hit.rule}: {rule.reason} {hit.evidence}"
            if rule.suggestion:
                text += f" Suggests: {', '.join(rule.suggestion.values())}."
            hints.append(Hint(hit.step or 0, text))
    return hints
