"""Creates rounds, and shares their items out among the raters."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from atlabel.model.annotation import Annotation, Kind
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.model.rounds import ADJUDICATION, LEASE_MINUTES, Round, RoundKind
from atlabel.model.taxonomy_step import TaxonomyStep
from atlabel.model.timestamps import timestamp
from atlabel.review.labelling import blindness
from atlabel.review.labels.final_labels import settle
from atlabel.review.rounds.rater_picker import RaterPicker
from atlabel.review.taxonomy.active_taxonomy import refuse_unfinished_update
from atlabel.store.database import Database
from atlabel.store.labels import annotations, annotators, taxonomies
from atlabel.store.selection import Selection, with_ids
from atlabel.store.short_writes import write_in_slices
from atlabel.store.staged_writes import ROUND, StagedWrite
from atlabel.store.teams import rounds
from atlabel.store.teams.rounds import RoundItem, stable_random

_KINDS: tuple[Kind, ...] = ("human", "reference", "model", "check")
_EVERYONE = 1_000_000
"""The number of raters an item wants in an open practice round, where nobody is named."""


@dataclass(frozen=True)
class RoundOptions:
    """How a round's items are chosen and shared out. They are stored with it as its recipe."""

    raters: Sequence[str] = ()
    kind: RoundKind = "blind"
    per_item: int | None = None
    """The number of raters for each item. The default is two, or one if there is one rater."""
    overlap: float = 1.0
    """The share of items that get `per_item` raters. The rest get one."""
    seed: int = 0
    stratify: str | None = None
    limit: int | None = None
    open: bool = False
    lease_minutes: float = LEASE_MINUTES
    source: str | None = None
    """The kind or the annotator whose labels are proposals, and answers."""
    gold: int = 0
    reveals: Sequence[str] = ()
    """What the query that chose the items gives away. Labels in the round record it."""
    lead: str | None = None
    """The person who creates the round, and who sees everybody's gold accuracy in it."""
    show_gold: bool = False
    """Whether each rater may see their own gold accuracy."""


@dataclass(frozen=True)
class RoundPlan:
    """A round that has been worked out and not yet stored."""

    definition: Round
    people: list[str]
    items: list[RoundItem]
    """The items, gold ones included."""
    assignments: list[tuple[str, str]]
    """Each pair of a person and a trajectory id. An open round has none."""

    @property
    def unplaced(self) -> int:
        """The number of ratings that no rater can give, because another round shows the label."""
        if self.definition.is_open:
            return 0
        wanted = sum(len(self.people) if item.gold else item.wanted for item in self.items)
        return wanted - len(self.assignments)


def create_round(
    db: Database,
    name: str,
    selection: Selection,
    options: RoundOptions,
    gold_from: Selection | None = None,
) -> RoundPlan:
    """Create a round of the selected trajectories and, unless it is open, assign them.

    It is planned without the write lock, and nobody sees it until it is complete.
    """
    at_planning = _StateAtPlanning.of(db)
    refuse_unfinished_update(db)
    with db.snapshot():
        plan = plan_round(db, name, selection, options, gold_from)
    if not _store_new_round(db, plan, lambda: _refuse_outdated(db, plan, at_planning)):
        _check_name(db, name)
    return plan


def plan_round(
    db: Database,
    name: str,
    selection: Selection,
    options: RoundOptions,
    gold_from: Selection | None = None,
) -> RoundPlan:
    """Choose a new round's items and raters, and store nothing."""
    people = annotators.spellings(db, options.raters)
    per_item = _raters_per_item(options, people)
    _check_name(db, name)
    ids = _shuffled_in_strata(db, selection & rounds.NOT_EXCLUDED, options)
    if options.limit:
        # Without a limit the strata only spread the items over the raters, and choose none.
        by_strata = blindness.revealed_by_draw(db, None, options.stratify)
        options = replace(options, reveals=sorted({*options.reveals, *by_strata}))
    definition = Round(
        name=name,
        kind=options.kind,
        is_open=options.open,
        lease_minutes=options.lease_minutes,
        seed=options.seed,
        recipe=json.dumps(asdict(options)),
        created_at=timestamp(),
    )
    picker = RaterPicker(db, definition, people)
    barred = picker.barred_counts()
    gold = {}
    if options.gold or gold_from:
        gold = _gold_answers(db, gold_from or selection, options, barred)
    short_of_raters = {id_ for id_, count in barred.items() if len(people) - count < per_item}
    ids = [id_ for id_ in ids if id_ not in gold]
    items = _round_items(db, ids, options, per_item, short_of_raters)
    pairs = []
    if not options.open:
        pairs = [
            (person, item.trajectory)
            for item in tracked(items, "Sharing out", len(items))
            for person in picker.pick(item.trajectory, item.wanted)
        ]
        pairs += [(person, id_) for person in people for id_ in gold]
    gold_items = [RoundItem(id_, gold=True, answer=answer) for id_, answer in gold.items()]
    return RoundPlan(definition, people, items + gold_items, pairs)


def requeue(db: Database, name: str, labels: Iterable[Annotation]) -> int:
    """Put labels in the named round for their raters to do again, and count them.

    The new labels will replace the old ones as votes.
    """
    pairs = sorted({(label.annotator, label.trajectory) for label in labels})
    if not pairs:
        return 0
    raters_by_item = Counter(id_ for _, id_ in pairs)
    items = [RoundItem(id_, count) for id_, count in raters_by_item.items()]
    people = sorted({person for person, _ in pairs})
    plan = RoundPlan(Round(name, created_at=timestamp()), people, items, pairs)
    if not _store_new_round(db, plan):
        round_ = rounds.get(db, name)
        rounds.set_members(db, name, people)
        write_in_slices(db, items, partial(rounds.add_items, db, name))
        write_in_slices(db, pairs, partial(rounds.assign, db, round_))
    return len(pairs)


def _store_new_round(
    db: Database, plan: RoundPlan, check: Callable[[], None] = lambda: None
) -> bool:
    """Store a round in short transactions, or return false if its name is taken.

    `check` is called in the last of them, and may refuse the round by raising an error.
    """
    name = plan.definition.name
    staged = StagedWrite(db, ROUND, name)
    if not staged.claim():
        return False
    # Rows are written in the order of their primary keys, so that each slice changes few pages.
    items = tracked(sorted(plan.items), "Saving items", len(plan.items))
    staged.write(items, partial(rounds.add_items, db, name))
    pairs = sorted(plan.assignments, key=itemgetter(1))
    staged.write(
        tracked(pairs, "Saving assignments", len(pairs)),
        partial(rounds.assign, db, plan.definition),
    )
    with staged.finishing():
        check()
        rounds.add(db, plan.definition)
        rounds.set_members(db, name, plan.people)
    return True


class _StateAtPlanning(NamedTuple):
    """What a plan rests on, and what another command may change while the plan is being stored."""

    taxonomy_steps: dict[str, TaxonomyStep]
    last_change: int
    round_names: set[str]

    @classmethod
    def of(cls, db: Database) -> "_StateAtPlanning":
        # This needs NumPy, and the app imports this module at launch.
        from atlabel.store.curation import examinations

        names = {round_.name for round_ in rounds.list_rounds(db)}
        return cls(taxonomies.steps(db), examinations.log_position(db).last_change, names)


def _refuse_outdated(db: Database, plan: RoundPlan, at_planning: _StateAtPlanning) -> None:
    """Refuse a plan whose labels no longer fit, or that could unblind a rater of a new round."""
    name = plan.definition.name
    cause = None
    if taxonomies.steps(db) != at_planning.taxonomy_steps:
        cause = "the taxonomy was updated"
    elif rounds.has_label_on_changed_steps(db, name, at_planning.last_change):
        cause = "some of its trajectories were read again"
    for other in rounds.list_rounds(db):
        only_one_is_blind = (other.kind == "blind") != (plan.definition.kind == "blind")
        could_unblind = other.name not in at_planning.round_names and only_one_is_blind
        if could_unblind and rounds.members(db, other.name).keys() & plan.people:
            cause = f'some of its raters were put on the round "{other.name}"'
    if cause:
        raise AtlabelError(
            f'The round "{name}" was not created, because {cause} meanwhile. Run this again.'
        )


def _round_items(
    db: Database, ids: list[str], options: RoundOptions, per_item: int, short_of_raters: set[str]
) -> list[RoundItem]:
    """Choose a round's items. Outside blind rounds, only those with a label to show qualify.

    Those that too few of the raters may take are passed over, if the others can fill the limit.
    """
    known: dict[str, str] = {}
    condition = ""
    if options.kind != "blind":
        known = _known_labels(db, with_ids(ids), options.source)
        ids = [id_ for id_ in ids if id_ in known]
        condition = f" that has a label from {options.source or 'a dataset or a person'}"
    if options.limit and short_of_raters:
        others = [id_ for id_ in ids if id_ not in short_of_raters]
        if len(others) >= options.limit:
            ids = others
    ids = _evenly_spaced(ids, options.limit)
    if not ids:
        raise AtlabelError(f"There is no trajectory to assign{condition}.")
    overlapping = set(_evenly_spaced(ids, round(options.overlap * len(ids))))
    items = []
    for id_ in ids:
        wanted = per_item if id_ in overlapping else 1
        if options.kind == "verification":
            items.append(RoundItem(id_, wanted, proposal=known[id_]))
        else:
            items.append(RoundItem(id_, wanted, answer=known.get(id_, "")))
    return items


def _raters_per_item(options: RoundOptions, people: Sequence[str]) -> int:
    if not people and not options.open:
        raise AtlabelError("Name the raters with `raters=A,B`, or make it an `open` queue.")
    if options.kind == "practice":
        return len(people) or _EVERYONE
    per_item = options.per_item or (1 if len(people) == 1 else 2)
    if people and per_item > len(people):
        raise AtlabelError(f"{per_item} raters an item takes more than the {len(people)} named.")
    if not 0 <= options.overlap <= 1:
        raise AtlabelError("The overlap is a share from 0 to 1, such as 0.2.")
    if options.gold and options.kind != "blind":
        raise AtlabelError("Gold items can only be mixed into a blind round.")
    return per_item


def _check_name(db: Database, name: str) -> None:
    if not name.strip() or name == ADJUDICATION:
        raise AtlabelError(f'A round cannot be called "{name}". Choose another name.')
    if rounds.find(db, name):
        raise AtlabelError(
            f'There is a round "{name}" already. Change its raters with `add` and `remove`.'
        )


def _shuffled_in_strata(db: Database, selection: Selection, options: RoundOptions) -> list[str]:
    """Return the ids stratum by stratum, so that assigning in turn gives everyone some of each."""
    strata: dict[str, list[str]] = defaultdict(list)
    # Grouping needs NumPy, and the label screen imports this module.
    from atlabel.review.curation.grouping import groups_of

    groups = groups_of(db, selection, options.stratify) if options.stratify else {}
    for id_ in rounds.shuffled_ids(db, selection, options.seed):
        strata[groups.get(id_, "")].append(id_)
    return [id_ for name in sorted(strata) for id_ in strata[name]]


def _evenly_spaced(ids: list[str], count: int | None) -> list[str]:
    """Return `count` of the ids at even intervals, which keeps the strata in proportion."""
    if count is None or count >= len(ids):
        return ids
    return [ids[(2 * number + 1) * len(ids) // (2 * count)] for number in range(count)]


def _gold_answers(
    db: Database, selection: Selection, options: RoundOptions, barred: Counter[str]
) -> dict[str, str]:
    """Choose the gold items. Those whose answer a rater is shown elsewhere are taken last."""
    known = _known_labels(db, selection & rounds.NOT_EXCLUDED, options.source)
    if not known or len(known) < options.gold:
        raise AtlabelError(f"Only {len(known)} of the trajectories have a label to serve as gold.")
    shuffled = sorted(
        known, key=lambda id_: (barred[id_], stable_random(options.seed, "gold", id_))
    )
    return {id_: known[id_] for id_ in shuffled[: options.gold or None]}


def _known_labels(db: Database, selection: Selection, source: str | None) -> dict[str, str]:
    """Return each trajectory's label as JSON.

    It comes from `source`. Without one, it is an adjudicator's decision, or else the reference.
    """
    if source is not None and source not in _KINDS:
        source = annotators.spelling(db, source, kind=None)
    by_trajectory: dict[str, list[Annotation]] = defaultdict(list)
    for event in annotations.current(db, selection):
        if source is None or source in (event.kind, event.annotator):
            by_trajectory[event.trajectory].append(event)
    known = {}
    for id_, events in by_trajectory.items():
        final = settle(events, _KINDS if source else ["human"])
        if not source and not (final and final.decision):
            final = settle(events, ["reference"])
        if final and final.verdict:
            behind = final.decision or next(r for r in final.ratings if r.verdict == final.verdict)
            label = Annotation(
                trajectory=id_,
                annotator=behind.annotator,
                kind=final.kind,
                verdict=final.verdict,
                labels=final.labels,
                marks=behind.marks,
                note=behind.reason or behind.note,
            )
            known[id_] = label.model_dump_json(exclude_defaults=True)
    return known
