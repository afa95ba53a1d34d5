"""Accounts for excluded trajectories, so that a report can say what its figures leave out."""

from collections import Counter
from collections.abc import Container

from pydantic import Field

from atlabel.model.base import Frozen
from atlabel.store.corpus.columns import TrajectoryColumn
from atlabel.store.curation import exclusions, rule_hits
from atlabel.store.database import Database
from atlabel.store.labels.disputes import EXCLUDED_BY_DECISION
from atlabel.store.teams import rounds

_BY_AN_ADJUDICATOR = "adjudication"


class Exclusions(Frozen):
    """The project's excluded trajectories, counted by the rule that excluded each.

    Those that an adjudicator excluded are counted under `adjudication`.
    """

    left_out: dict[str, int] = Field(default_factory=dict)
    """Those that the figures do not rest on."""
    counted: dict[str, int] = Field(default_factory=dict)
    """Those that the figures rest on although they are excluded."""


def exclusions_of(db: Database, used: Container[str]) -> Exclusions:
    """Divide the excluded trajectories by whether their ids are among those `used` for a report."""
    reasons = dict.fromkeys(rounds.ids(db, EXCLUDED_BY_DECISION), _BY_AN_ADJUDICATOR)
    for rule in rule_hits.rules(db):
        if rule.action == "exclude":
            for hit in rule_hits.list_hits(db, exclusions.EXCLUDED, rule.name, firsts=True):
                reasons.setdefault(hit.trajectory, rule.name)
    if isinstance(used, TrajectoryColumn):
        used = used.among(reasons)
    return Exclusions(
        left_out=Counter(reason for id_, reason in reasons.items() if id_ not in used),
        counted=Counter(reason for id_, reason in reasons.items() if id_ in used),
    )
