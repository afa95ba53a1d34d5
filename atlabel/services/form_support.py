"""Gives the app's forms their starting values, and says which previews would unblind a person."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

from atlabel.review.labelling import blindness
from atlabel.services.context import Context
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries
from atlabel.store.curation import samples
from atlabel.store.labels import annotators, exposures
from atlabel.store.teams import rounds

_USUAL_SIZE = 200


@open_to("lead")
def usual_size(context: Context) -> int:
    """Return a number of trajectories that suits a first sample or round."""
    return min(_USUAL_SIZE, summaries.count(context.db))


@open_to("lead")
def unused_round_name(context: Context) -> str:
    """Return a name such as `round-2` that no round has."""
    return _unused("round-", [found.name for found in rounds.list_rounds(context.db)])


@open_to("lead")
def unused_sample_name(context: Context) -> str:
    """Return a name such as `sample-2` that no sample has."""
    return _unused("sample-", samples.recipes_by_name(context.db))


def unused_release_name() -> str:
    """Return a name such as `v2` that nothing in the usual folder of releases has."""
    return _unused("v", [path.name for path in Path("exports").glob("v*")])


@open_to("lead")
def latest_round(context: Context) -> str | None:
    """Return the name of the newest round, if there is one."""
    defined = rounds.list_rounds(context.db)
    return defined[-1].name if defined else None


@open_to("lead")
def likely_raters(context: Context) -> list[str]:
    """Return the raters of the newest round that has any, or else everyone who has labelled."""
    for found in reversed(rounds.list_rounds(context.db)):
        members = rounds.members(context.db, found.name)
        if active := [person for person, is_active in members.items() if is_active]:
            return active
    return sorted(annotators.names(context.db))


@open_to("lead")
def draw_gives_answers(context: Context, where: str | None, strata: str | None = None) -> bool:
    """Say whether counts of a query's matches, or of these strata, rest on hidden information."""
    return bool(blindness.revealed_by_draw(context.db, where, strata))


@open_to("lead")
def record_preview(context: Context) -> None:
    """Record that the person is about to see a preview that rests on hidden information."""
    exposures.record_preview(context.db, context.annotator)


@open_to("lead")
def has_seen_answers(context: Context) -> bool:
    """Say whether the person has seen a report that shows answers since the last import."""
    return exposures.has_seen_answers(context.db, context.annotator)


def _unused(prefix: str, taken: Collection[str]) -> str:
    return next(f"{prefix}{number}" for number in count(1) if f"{prefix}{number}" not in taken)
