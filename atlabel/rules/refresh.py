"""Runs the rules again on the trajectories whose steps were replaced after `filter` was run."""

from atlabel.model.taxonomy import Taxonomy
from atlabel.store.corpus import summaries
from atlabel.store.curation import outdated_hits, rule_hits
from atlabel.store.database import Database
from atlabel.store.selection import with_keys


def refresh_hits(db: Database, taxonomy: Taxonomy) -> list[str]:
    """Run the built-in rules that were run before, and return the packs that could not be run.

    The project does not store the rules of a user's own pack, and the search for duplicates needs
    the whole selection that `filter` was given.
    """
    keys = [key for key, _ in summaries.keys_and_ids(db, outdated_hits.OUTDATED)]
    if not keys:
        return []
    from atlabel.rules.packs import COMPARING_CHECKS, load_packs
    from atlabel.rules.runner import run_rules, stored_form

    stored = rule_hits.rules(db)
    runnable = [
        rule
        for rule in load_packs([])
        if rule.check not in COMPARING_CHECKS and stored_form(rule) in stored
    ]
    run_rules(db, with_keys(keys), runnable, taxonomy)
    outdated_hits.drop_former_duplicates(db)
    outdated_hits.clear(db, keys)
    names = {rule.name for rule in runnable}
    return sorted({rule.pack for rule in stored if rule.name not in names})
