"""Running rules on a selection, and storing their hits.

The project remembers what each version of each rule has examined, so a run does only what is new or
has changed. Each batch is stored with that record in one short transaction, so a run can be killed
and repeated, and people can go on labelling.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from atlabel.model.batches import batched
from atlabel.model.progress import advance
from atlabel.model.taxonomy import Taxonomy
from atlabel.query.tree import Node
from atlabel.rules.duplicate_hits import update_duplicates
from atlabel.rules.examining import Examined, RuleJob, examine
from atlabel.rules.packs import COMPARING_CHECKS, Rule
from atlabel.rules.project_signatures import SIGNATURES_NAME
from atlabel.rules.versions import code_version, version_of
from atlabel.store.corpus.stored_batches import StoredTrajectory, read_batches
from atlabel.store.curation import examinations, rule_hits, signatures
from atlabel.store.curation.examinations import Examination
from atlabel.store.curation.key_arrays import KeyMask, Keys, by_block, mask_of, selected_key_array
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.search.compiler import Compiler
from atlabel.store.selection import EVERYTHING, Selection, with_keys
from atlabel.store.short_writes import ShortWrites

JobMap = Callable[[Callable[[RuleJob], Examined], Iterable[RuleJob]], Iterable[Examined]]
"""A function like `map`, which decides where the jobs run."""

_KEYS_CLEARED_AT_ONCE = 4096
_STARTED_AT_ONCE = 8
_TRIAL_BATCH = 25


def run_rules(
    db: Database,
    selection: Selection,
    rules: Sequence[Rule],
    taxonomy: Taxonomy,
    *,
    against: Selection | None = None,
    map_jobs: JobMap = map,
) -> None:
    """Bring the hits of some rules up to date, within a selection.

    The trajectories in `against` count as coming first, so that their copies are the duplicates.
    Rules that ask about the project run last, so that they see the hits of the others.
    """
    run = _Run(db, rules, taxonomy, map_jobs)
    selected = selected_key_array(db, selection)
    comparing = [rule for rule in rules if rule.check in COMPARING_CHECKS]
    single = [rule for rule in rules if rule.check not in COMPARING_CHECKS]
    run.examine(selected, [rule for rule in single if not rule.project_parts], bool(comparing))
    if comparing:
        references = selected_key_array(db, against) if against else selected[:0]
        run.examine(references, [], needs_signatures=True)
        update_duplicates(
            db,
            run.writes,
            [(run.numbers[rule.name], rule) for rule in comparing],
            [run.examinations[rule.name] for rule in comparing],
            selected,
            references,
        )
    if asking := [rule for rule in single if rule.project_parts]:
        run.clear_hits(selected, asking)
        run.examine(selected, asking, needs_signatures=False)


def try_rules(
    db: Database, members: Sequence[tuple[int, str]], rules: Sequence[Rule], taxonomy: Taxonomy
) -> dict[str, set[str]]:
    """Map each rule to the ids that it hits among some keys and ids, and store nothing.

    Rules that compare trajectories are left out, since they need the whole selection.
    """
    single = [rule for rule in rules if rule.check not in COMPARING_CHECKS]
    ids = dict(members)
    answers = _ask_the_project(db, single, np.array([*ids], np.int64), with_keys(ids))
    found: dict[str, set[str]] = {rule.name: set() for rule in single}
    for keys in batched(ids, _TRIAL_BATCH):
        advance("Trying the rules")
        for batch in read_batches(db, keys):
            for name, hits in examine(
                _job(db, batch, single, False, taxonomy, answers)
            ).hits.items():
                found[name].update(ids[key] for key in hits)
    return found


class _Run:
    """One run of some rules. Creating it stores the rules."""

    def __init__(
        self, db: Database, rules: Sequence[Rule], taxonomy: Taxonomy, map_jobs: JobMap
    ) -> None:
        self._db = db
        self._taxonomy = taxonomy
        self._map_jobs = map_jobs
        self.writes = ShortWrites(db)
        began = examinations.log_position(db)
        self.examinations = {
            rule.name: Examination(
                rule.name, version_of(rule, taxonomy), began, rule.check_reads_labels
            )
            for rule in rules
        }
        self.examinations[SIGNATURES_NAME] = Examination(SIGNATURES_NAME, code_version(), began)
        with self.writes.transaction():
            self.numbers = {rule.name: rule_hits.put_rule(db, stored_form(rule)) for rule in rules}

    def examine(self, keys: Keys, rules: Sequence[Rule], needs_signatures: bool) -> None:
        """Run rules, and perhaps compute signatures, wherever that is still to do among the keys."""
        if not len(keys):
            return
        names = [rule.name for rule in rules]
        if needs_signatures:
            names.append(SIGNATURES_NAME)
        waiting = self._start(names, keys)
        answers = _ask_the_project(self._db, rules, keys)
        size = int(keys[-1]) + 1
        wanted = np.zeros(size, np.bool_)
        for mask in waiting.values():
            wanted |= mask
        to_do = np.flatnonzero(wanted)
        # The examples would only make each job larger.
        rules = [rule.model_copy(update={"hits": [], "misses": []}) for rule in rules]

        def jobs() -> Iterator[RuleJob]:
            for batch in read_batches(self._db, to_do.data):
                span = slice(batch[0].key, batch[-1].key + 1)
                due = {name for name, mask in waiting.items() if mask[span].any()}
                due_rules = [rule for rule in rules if rule.name in due]
                yield _job(
                    self._db, batch, due_rules, SIGNATURES_NAME in due, self._taxonomy, answers
                )

        done = 0
        for examined in self._map_jobs(examine, jobs()):
            self._store(examined)
            done += len(examined.keys)
            advance("Trying the rules", done, len(to_do))

    def clear_hits(self, keys: Keys, rules: Sequence[Rule]) -> None:
        """Delete the hits of rules that may ask about hits, so that they never see their own."""
        numbers = [self.numbers[rule.name] for rule in rules]
        with self.writes.transaction():
            for rule in rules:
                examinations.start(self._db, self.examinations[rule.name])
        for _, places in by_block(keys, _KEYS_CLEARED_AT_ONCE):
            with self.writes.transaction():
                rule_hits.replace(self._db, numbers, keys[places].tolist(), [])

    def _start(self, names: Sequence[str], keys: Keys) -> dict[str, KeyMask]:
        """Put the versions of this run in force, and return which keys each has yet to examine."""
        selected = mask_of(keys, int(keys[-1]) + 1)
        waiting = {}
        for some in batched(names, _STARTED_AT_ONCE):
            examined = {}
            for name in some:
                past = examinations.past_work(self._db, self.examinations[name])
                examined[name] = past.examined & ~past.outdated
                waiting[name] = selected & ~examined[name][: len(selected)]
            with self.writes.transaction():
                for name in some:
                    examinations.start(self._db, self.examinations[name], examined[name])
        return waiting

    def _store(self, examined: Examined) -> None:
        keys = np.array(examined.keys, np.int64)
        rows = [
            (self.numbers[name], key, number, match.step, match.since, match.evidence)
            for name, hits in examined.hits.items()
            for key, matches in hits.items()
            for number, match in enumerate(matches)
        ]
        done = [self.examinations[name] for name in examined.hits]
        with self.writes.transaction():
            numbers = [self.numbers[name] for name in examined.hits]
            rule_hits.replace(self._db, numbers, examined.keys, rows)
            if examined.signatures is not None:
                signatures.put(self._db, keys, examined.signatures)
                done.append(self.examinations[SIGNATURES_NAME])
            examinations.add(self._db, done, keys)


def _ask_the_project(
    db: Database, rules: Sequence[Rule], keys: Keys, scope: Selection = EVERYTHING
) -> dict[Node, KeyMask]:
    """Answer each part of the rules' queries that asks about the project, for some keys."""
    compiler = Compiler(db, "")
    size = int(keys.max(initial=0)) + 1
    parts = dict.fromkeys(part for rule in rules for part in rule.project_parts)
    return {
        part: mask_of(selected_key_array(db, scope & compiler.selection(part)), size)
        for part in parts
    }


def _job(
    db: Database,
    batch: Sequence[StoredTrajectory],
    rules: Sequence[Rule],
    needs_signatures: bool,
    taxonomy: Taxonomy,
    answers: Mapping[Node, KeyMask],
) -> RuleJob:
    labels: dict[int, list[annotations.Row]] = {}
    if any(rule.check_reads_labels for rule in rules):
        # The built-in check looks only at leaves and marks, which most labels lack.
        wants_all = any(rule.is_plug_in for rule in rules)
        keys = [stored.key for stored in batch]
        labels = annotations.current_rows(db, keys, only_with_leaves_or_marks=not wants_all)
    matching = {
        part: {stored.id for stored in batch if mask[stored.key]} for part, mask in answers.items()
    }
    return RuleJob(batch, rules, needs_signatures, taxonomy, labels, matching, code_version())


def stored_form(rule: Rule) -> rule_hits.StoredRule:
    """Return what the project keeps of a rule that has been run."""
    return rule_hits.StoredRule(
        rule.name,
        rule.pack,
        rule.reason,
        rule.severity,
        rule.action,
        rule.suggest,
        rule.reads_labels,
    )
