"""Brings the hits and clusters of duplicates up to date, from the stored signatures."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from atlabel.model.batches import batched
from atlabel.model.identity import SHORT_ID, content_id
from atlabel.model.progress import tracked
from atlabel.rules.duplicates import Comparison, Duplicate
from atlabel.rules.packs import Rule
from atlabel.rules.signatures import SIGNATURE_DTYPE, Signatures, have_words
from atlabel.rules.versions import unique_version
from atlabel.store.corpus import summaries
from atlabel.store.curation import clusters, examinations, rule_hits, signatures
from atlabel.store.curation.examinations import Examination
from atlabel.store.curation.key_arrays import Keys, by_block, mask_of
from atlabel.store.database import Database
from atlabel.store.selection import with_keys
from atlabel.store.short_writes import ShortWrites

# No rule can have this name. All rules about duplicates share the one table of clusters.
_CLUSTERING = "(clusters)"
_WRITTEN_AT_ONCE = 2048


def update_duplicates(
    db: Database,
    writes: ShortWrites,
    rules: Sequence[tuple[int, Rule]],
    versions: Sequence[Examination],
    selected: Keys,
    references: Keys,
) -> None:
    """Compare the selected trajectories with those before them and with the references.

    `rules` holds each rule with its number. What the last comparison found is kept as far as that
    one went through the same trajectories, and only differences are written.
    """
    if not len(selected):
        return
    version = content_id([(each.name, each.version) for each in versions])
    if len(references):
        version = unique_version()
    finished = [each._replace(version=version) for each in versions]
    finished.append(finished[0]._replace(name=_CLUSTERING))
    first_new = min(_first_unsettled_key(db, each, selected) for each in finished)
    # Until all is written, the stored hits are of no version that a later run could build on.
    unfinished = [each._replace(version=unique_version()) for each in finished]
    with writes.transaction():
        for each in unfinished:
            examinations.start(db, each)

    size = int(max(selected[-1], references.max(initial=0))) + 1
    stored_clusters = clusters.by_key(db, size)
    keys, table = _read_signatures(db, references, selected)
    offset = int(np.count_nonzero(mask_of(references, size)[keys]))
    ours = keys[offset:]
    old = ours[ours < first_new]
    old_firsts = np.where(stored_clusters[old] == clusters.NO_CLUSTER, old, stored_clusters[old])
    thresholds = [rule.similarity for _, rule in rules if rule.check == "near_duplicate"]
    comparison = Comparison(
        table,
        min(thresholds, default=math.inf),
        references=offset,
        settled=np.searchsorted(old, old_firsts).astype(np.int32),
    )

    numbers = [number for number, _ in rules]
    new = selected[selected >= first_new]
    for _, places in tracked([*by_block(new, _WRITTEN_AT_ONCE)], "Storing the duplicates"):
        some = new[places]
        start, end = (offset + np.searchsorted(ours, [some[0], some[-1] + 1])).tolist()
        rows = sorted(_hit_rows(db, rules, keys, dict(comparison.duplicates(start, end))))
        if rows != rule_hits.rows_of(db, numbers, some.tolist()):
            with writes.transaction():
                examinations.confirm(db, unfinished)
                rule_hits.replace(db, numbers, some.tolist(), rows)

    firsts = keys[comparison.firsts[offset:]]
    is_duplicate = firsts != ours
    wanted = stored_clusters.copy()
    wanted[selected] = clusters.NO_CLUSTER
    wanted[ours[is_duplicate]] = wanted[firsts[is_duplicate]] = firsts[is_duplicate]
    for changed in batched(np.flatnonzero(wanted != stored_clusters).data, _WRITTEN_AT_ONCE):
        with writes.transaction():
            examinations.confirm(db, unfinished)
            clusters.put(db, zip(changed, wanted[changed].tolist(), strict=True))

    with writes.transaction():
        examinations.confirm(db, unfinished)
        for each in finished:
            examinations.start(db, each, mask_of(selected, size))


def _first_unsettled_key(db: Database, examination: Examination, selected: Keys) -> int:
    """Find the first key at which the last comparison had another trajectory before it, or none."""
    past = examinations.past_work(db, examination)
    differs = past.outdated | (past.examined != mask_of(selected, len(past.examined)))
    return int(differs.argmax()) if differs.any() else len(differs)


def _read_signatures(db: Database, *groups: Keys) -> tuple[Keys, Signatures]:
    """Read the keys and signatures of the trajectories that have words, one group after another."""
    most = sum(map(len, groups))
    keys = np.empty(most, np.int64)
    table = np.empty(most, SIGNATURE_DTYPE)
    count = 0
    with db.snapshot():
        blocks = chain.from_iterable(
            signatures.read(db, group, SIGNATURE_DTYPE) for group in groups
        )
        for block_keys, block in tracked(blocks, "Reading signatures"):
            with_words = np.flatnonzero(have_words(block))
            keys[count : count + len(with_words)] = block_keys[with_words]
            block.take(with_words, out=table[count : count + len(with_words)], mode="clip")
            count += len(with_words)
    return keys[:count], table[:count]


def _hit_rows(
    db: Database, rules: Sequence[tuple[int, Rule]], keys: Keys, found: Mapping[int, Duplicate]
) -> Iterator[rule_hits.Row]:
    evidence = {place: _evidence(duplicate) for place, duplicate in found.items()}
    named = with_keys(keys[[other for _, other in evidence.values()]].tolist())
    ids = dict(summaries.keys_and_ids(db, named))
    for place, duplicate in found.items():
        words, other = evidence[place]
        text = f"{words} {ids[int(keys[other])][:SHORT_ID]}"
        check = "near_duplicate" if duplicate.copy_of is None else "exact_duplicate"
        for number, rule in rules:
            if rule.check == check and duplicate.similarity >= rule.similarity:
                yield number, int(keys[place]), 0, None, None, text


def _evidence(duplicate: Duplicate) -> tuple[str, int]:
    """Word how a trajectory is like another, and give the place of that other."""
    if duplicate.copy_of is not None:
        return "the same as", duplicate.copy_of
    if duplicate.same_steps_as is not None:
        return "a separate run with the steps of", duplicate.same_steps_as
    return f"{duplicate.similarity:.0%} like", duplicate.first
