"""Creating a release. The same project and recipe always give the same bytes."""

import re
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from atlabel.formats.writers.columns import dimension_columns
from atlabel.formats.writers.destination import new_folder, refuse_used_folder
from atlabel.formats.writers.export_item import Contents
from atlabel.formats.writers.parquet import INSTALL_PARQUET, can_write_parquet
from atlabel.model.errors import AtlabelError
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.taxonomy_step import VERDICT
from atlabel.release import gates
from atlabel.release.contents import files, licences, manifest
from atlabel.release.contents.facts import ReleaseFacts, gather_facts
from atlabel.release.exporting.final_labels import schemes_to_carry
from atlabel.release.privacy.anonymisation import Publisher
from atlabel.release.privacy.secret_scan import SecretFinding, SecretScan
from atlabel.release.recipe import Gates, Recipe
from atlabel.release.splits import assign_splits
from atlabel.review.labels.final_labels import votes
from atlabel.review.labels.ground_truth import Truth, mixed_truth
from atlabel.review.taxonomy.active_taxonomy import refuse_unfinished_update, taxonomy_of
from atlabel.rules.duplicates import clusters_of
from atlabel.store.corpus import summaries
from atlabel.store.corpus.field_values import column
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.selection import Selection, with_ids
from atlabel.store.teams import rounds


class GateError(AtlabelError):
    """A release did not pass its gates. `failures` has one message for each gate that failed."""

    def __init__(self, failures: list[str]) -> None:
        heading = "The release did not pass its gates, and nothing was written."
        super().__init__("\n".join([heading, *failures]))
        self.failures = failures


class ReleasePreview(NamedTuple):
    """What `write_release` would write."""

    folder: Path
    private: Path | None
    """The folder for the held-out labels, if a split is held out."""
    splits: dict[str, int]
    left_out: int
    """The number of selected trajectories that are excluded or have no verdict to release."""
    has_gates: bool
    warnings: list[str]


def preview_release(
    db: Database, folder: Path, recipe: Recipe, selection: Selection
) -> ReleasePreview:
    """Work out a release's splits, and write nothing. The gates are left to `try_gates`."""
    private = _check_folders(folder, recipe)
    taxonomy_of(db)
    with db.snapshot():
        splits = _splits(db, _labels_to_release(db, recipe, selection), recipe)
        left_out = summaries.count(db, selection) - len(splits)
    counts = Counter(splits.values())
    sizes = {name: counts[name] for name in recipe.splits}
    has_gates = recipe.gates != Gates(audited_by=recipe.gates.audited_by)
    return ReleasePreview(folder, private, sizes, left_out, has_gates, _warnings(recipe))


def try_gates(db: Database, name: str, recipe: Recipe, selection: Selection) -> list[str]:
    """Describe each gate that the release would fail, and write nothing."""
    taxonomy = taxonomy_of(db)
    with db.snapshot():
        truth = _labels_to_release(db, recipe, selection)
        splits = _splits(db, truth, recipe)
        facts = gather_facts(db, name, recipe, selection, truth, splits)
        return _gate_failures(db, facts, splits, Publisher(db, recipe, splits), taxonomy)


def write_release(
    db: Database, name: str, folder: Path, recipe: Recipe, selection: Selection, workers: int = 1
) -> dict[str, Any]:
    """Write a release, and return its manifest with `directory`, `private` and `warnings` added."""
    private = _check_folders(folder, recipe)
    # Before the snapshot: a project that has no taxonomy yet adopts one, which is a write.
    taxonomy = taxonomy_of(db)
    with db.snapshot():
        truth = _labels_to_release(db, recipe, selection)
        splits = _splits(db, truth, recipe, workers)
        publisher = Publisher(db, recipe, splits, workers)
        facts = gather_facts(db, name, recipe, selection, truth, splits, workers)
        if failed := _gate_failures(db, facts, splits, publisher, taxonomy):
            raise GateError(failed)
        contents = Contents(
            taxonomy,
            len(splits),
            schemes_to_carry(db),
            array=True,
            splits=True,
            canary=recipe.canary,
        )
        with new_folder(folder) as draft, ExitStack() as stack:
            files.write_public_files(draft, publisher, facts, contents)
            summary = _summary(facts, publisher, contents)
            if private and recipe.held_out:
                private_draft = stack.enter_context(new_folder(private))
                held = [id_ for id_, split in splits.items() if split == recipe.held_out]
                files.write_held_out_files(
                    private_draft, publisher, recipe.held_out, held, contents
                )
                summary["held_out_files"] = manifest.checksums(private_draft)
            written = manifest.write_manifest(draft, summary)
    return written | {
        "directory": str(folder),
        "private": str(private) if private else None,
        "warnings": _warnings(recipe),
    }


def scan_release(db: Database, recipe: Recipe, selection: Selection) -> list[SecretFinding]:
    """List what the `no_secrets` gate would find in a release, without writing one."""
    taxonomy = taxonomy_of(db)
    with db.snapshot():
        truth = _labels_to_release(db, recipe, selection)
        publisher = Publisher(db, recipe, dict.fromkeys(truth.finals, ""))
        return _scan(db, publisher, recipe, taxonomy)


def _check_folders(folder: Path, recipe: Recipe) -> Path | None:
    """Refuse folders that are in use, and return the one for held-out labels if there are any."""
    refuse_used_folder(folder)
    if not recipe.held_out:
        return None
    private = folder.resolve().with_name(f"{folder.resolve().name}-held-out")
    refuse_used_folder(private)
    return private


def _gate_failures(
    db: Database,
    facts: ReleaseFacts,
    splits: dict[str, str],
    publisher: Publisher,
    taxonomy: Taxonomy,
) -> list[str]:
    recipe = facts.recipe
    secrets = _scan(db, publisher, recipe, taxonomy) if recipe.gates.no_secrets else []
    return gates.failures(recipe.gates, _evidence(db, facts, splits, secrets))


def _labels_to_release(db: Database, recipe: Recipe, selection: Selection) -> Truth:
    if not recipe.redact and (recipe.secrets.remove or recipe.secrets.remove_random):
        raise AtlabelError("The recipe lists secrets to remove, which needs `redact: true`.")
    refuse_unfinished_update(db)
    truth = mixed_truth(db, selection & rounds.NOT_EXCLUDED, recipe.kinds)
    if not truth.finals:
        raise AtlabelError(
            f"None of the selected trajectories has a {' or '.join(recipe.kinds)} verdict "
            "to release. Label some, or release other labels with `kinds=check` or `kinds=model`."
        )
    return truth


def _splits(db: Database, truth: Truth, recipe: Recipe, workers: int = 1) -> dict[str, str]:
    if len(recipe.splits) == 1:
        return dict.fromkeys(truth.finals, next(iter(recipe.splits)))
    released = with_ids(truth.finals)
    links = [(id_, f"family {family}") for id_, family in column(db, released, "family").items()]
    copies = clusters_of(db, released, workers=workers)
    links += [(id_, first) for id_, (first, _) in copies.items()]
    verdicts = {id_: final.verdict for id_, final in truth.finals.items()}
    return assign_splits(verdicts, links, recipe.splits, recipe.seed)


def _scan(
    db: Database, publisher: Publisher, recipe: Recipe, taxonomy: Taxonomy
) -> list[SecretFinding]:
    scan = SecretScan(recipe.secrets.allow)
    for item in publisher.items():
        scan.add_item(item)
    # The canary is random on purpose.
    settings = _published_recipe(recipe, publisher) | {"canary": None}
    scan.add({"recipe": settings, "taxonomy": [taxonomy, *schemes_to_carry(db)]})
    return scan.findings


def _published_recipe(recipe: Recipe, publisher: Publisher) -> dict[str, Any]:
    """Redact the query, which may quote what it leaves out. The rest is written to be published."""
    return recipe.public_fields() | {"where": publisher.cleaned(recipe.where)}


def _evidence(
    db: Database, facts: ReleaseFacts, splits: dict[str, str], secrets: list[SecretFinding]
) -> gates.GateEvidence:
    verdict_kinds: dict[str, list[str]] = {}
    if facts.recipe.gates.min_raters:
        for id_ in sorted(splits):
            ratings = votes(annotations.current(db, trajectory=id_))
            verdict_kinds[id_] = [rating.kind for rating in ratings if rating.verdict is not None]
    return gates.GateEvidence(
        verdict_kinds=verdict_kinds,
        alpha=facts.agreement[VERDICT].krippendorff_alpha,
        open_disputes=facts.open_disputes,
        secrets=secrets,
        shortcuts=facts.audit.shortcuts,
        is_redacted=facts.recipe.redact,
    )


def _summary(facts: ReleaseFacts, publisher: Publisher, contents: Contents) -> dict[str, Any]:
    """Give the part of the manifest that describes the release."""
    return {
        "name": facts.name,
        "taxonomy": facts.taxonomy,
        "dimensions": dimension_columns(contents),
        "trajectories": len(facts.counts.steps),
        "splits": {name: size.trajectories for name, size in facts.splits.items()},
        "effective_sizes": {name: size.effective for name, size in facts.splits.items()},
        "labels": dict(sorted(facts.counts.kinds.items())),
        "open_disputes": facts.released_disputes,
        "tied_verdicts": facts.tied_verdicts,
        "redacted": len(publisher.redactions),
        "recipe": _published_recipe(facts.recipe, publisher),
    }


def _warnings(recipe: Recipe) -> list[str]:
    warnings = []
    if not can_write_parquet():
        warnings.append(f"Parquet files are left out. {INSTALL_PARQUET}")
    if recipe.licence and licences.hub_id(recipe.licence) is None:
        warnings.append(
            f'Hugging Face has no id for the licence "{recipe.licence}", so the card says "other". '
            "Use an id such as CC-BY-4.0, or publish the licence's text with the release."
        )
    if recipe.date and not re.match(r"\d{4}(-\d\d|$)", recipe.date):
        warnings.append(
            f'Croissant cannot read the date "{recipe.date}". Write it as year-month-day, '
            "such as 2026-01-31."
        )
    if recipe.redact and not recipe.gates.no_secrets:
        warnings.append(
            "Redaction can miss secrets. Look for what is left with `atlabel release scan`, or "
            "set the gate no_secrets in a recipe."
        )
    return warnings
