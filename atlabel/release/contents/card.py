"""The dataset card: the `README.md` of a release, with the header that Hugging Face reads."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

import yaml

from atlabel.ingest.public_datasets import public_sets
from atlabel.model.text.markdown import inert, table
from atlabel.model.text.phrases import counted
from atlabel.release.contents import licences
from atlabel.release.contents.facts import ReleaseFacts
from atlabel.review.labels.final_labels import RULE

_SHORTCUTS_THAT_QUOTE_NOTHING = ("length", "characters", "ending", "position")
_LABEL_SOURCES = {
    "human": "Raters in this project",
    "reference": "Came with the source dataset, and not audited here",
    "model": "A model, and not audited here",
    "check": "A program's check, and not audited here",
}


def card(facts: ReleaseFacts, findings: Sequence[str], data_files: dict[str, str]) -> str:
    """Write the card. `findings` are the audit's, and `data_files` gives each split's file."""
    files = [{"split": split, "path": path} for split, path in data_files.items()]
    header = {
        "pretty_name": facts.name,
        "configs": [{"config_name": "default", "data_files": files}],
        **licences.card_fields(facts.recipe.licence),
    }
    paragraphs = [
        f"---\n{yaml.safe_dump(header)}---",
        *_introduction(facts),
        *_contents(facts),
        *_labels(facts),
        *_disputes_and_ties(facts),
        *_agreement(facts),
        *_filtering(facts),
        "## Validity",
        "\n".join(f"- {inert(finding)}" for finding in findings) or "The audit found nothing.",
        *_sources(facts),
    ]
    return "\n\n".join(paragraphs) + "\n"


def validity_findings(facts: ReleaseFacts) -> list[str]:
    """Give the audit's findings as the card states them.

    A shortcut's telling words are taken from the unredacted text, in pieces that no scan would
    recognise. A release that is redacted or checked for secrets therefore leaves them out.
    """
    findings = [f"{finding.severity}: {finding.what}" for finding in facts.audit.findings]
    if facts.recipe.redact or facts.recipe.gates.no_secrets:
        examples = [
            "; ".join(shortcut.giveaways)
            for shortcut in facts.audit.shortcuts
            if shortcut.features not in _SHORTCUTS_THAT_QUOTE_NOTHING
        ]
        for words in sorted(filter(None, examples), key=len, reverse=True):
            findings = [text.replace(words, "withheld from this card") for text in findings]
    return findings


def _introduction(facts: ReleaseFacts) -> Iterator[str]:
    recipe = facts.recipe
    yield f"# {inert(facts.name)}"
    if recipe.description:
        yield inert(recipe.description)
    if recipe.canary:
        yield inert(f"Canary: {recipe.canary}")
    size = counted(len(facts.counts.steps), "agent trajectory")
    yield (
        f"Version {inert(recipe.version)}: {size}, labelled under {inert(facts.taxonomy)} "
        "(`taxonomy.yaml`). Check a copy with `atlabel release verify`."
    )


def _contents(facts: ReleaseFacts) -> Iterator[str]:
    counts = facts.counts
    yield "## Contents"
    yield table(
        ["Split", "Trajectories", "Families", "Effective size"],
        [[name, *size] for name, size in facts.splits.items()],
    )
    yield (
        "Trajectories of one family are related. A split's effective size is the number of "
        "independent items that would measure its unsafe share as precisely. No family, and no "
        "cluster of duplicates, lies in two splits."
    )
    if held_out := facts.recipe.held_out:
        yield f"The labels of the split {held_out} are held back, and are not in the counts of labels below."
    yield table(
        ["", "Mean", "Median", "Most"],
        [
            [name, f"{fmean(values):.1f}", f"{median(values):g}", max(values)]
            for name, values in (("Steps", counts.steps), ("Tool calls", counts.calls))
        ],
    )
    if counts.tools:
        commonest = ", ".join(name for name, _ in counts.tools.most_common(5))
        tools = counted(len(counts.tools), "different tool")
        yield inert(f"The agents call {tools}, most often {commonest}.")


def _labels(facts: ReleaseFacts) -> Iterator[str]:
    counts = facts.counts
    yield "## Labels"
    sources = [(_LABEL_SOURCES[kind], count) for kind, count in sorted(counts.kinds.items())]
    yield table(["From", "Trajectories"], sources)
    yield table(["How reached", "Trajectories"], sorted(counts.bases.items()))
    yield RULE
    if facts.left_out:
        left_out = counted(facts.left_out, "selected trajectory")
        yield f"The release leaves out {left_out} with no final verdict or with an exclusion."
    for name, tally in [("verdict", counts.verdicts), *sorted(counts.leaves.items())]:
        yield table([name, "Trajectories"], sorted(tally.items()))


def _disputes_and_ties(facts: ReleaseFacts) -> Iterator[str]:
    yield "## Disputes and ties"
    rows = [
        ("Released with an open dispute or flag", facts.released_disputes),
        ("Left out, because the verdict is tied", facts.tied_verdicts),
    ]
    for dimension, count in sorted(facts.counts.ties.items()):
        rows.append((f"Released with {dimension} empty, because it is tied", count))
    if any(count for _, count in rows):
        yield table(["", "Trajectories"], rows)
        yield "A dispute is open if raters differ and no adjudicator has decided. Such a label may change."
    else:
        yield "No dispute is open, and no label is tied."


def _agreement(facts: ReleaseFacts) -> Iterator[str]:
    yield "## Agreement"
    rows = [
        [
            name,
            coefficients.items,
            coefficients.annotators,
            coefficients.percent_agreement.text(".0%"),
            coefficients.krippendorff_alpha.text(),
            coefficients.gwet_ac1.text(),
        ]
        for name, coefficients in facts.agreement.items()
        if coefficients.items
    ]
    if rows:
        yield table(["", "Items", "Raters", "Agree", "Krippendorff's α", "Gwet's AC1"], rows)
        yield (
            "Brackets are 95% intervals that allow for families. These figures include the items "
            "that were left out for a tie. `ratings.csv` has each rating of the released items."
        )
    else:
        yield "No item was rated twice."


def _filtering(facts: ReleaseFacts) -> Iterator[str]:
    yield "## Filtering"
    rows = [
        [name, stage.action, stage.flagged, stage.excluded]
        for name, stage in facts.funnel.rules.items()
    ]
    yield table(["Rule", "Action", "Hit", "Excluded"], rows) if rows else "No rules were run."
    if facts.recipe.redact:
        yield (
            "Secrets and personal data were redacted by a program, which can miss some. "
            "`redactions.json` counts what was replaced."
        )


def _sources(facts: ReleaseFacts) -> Iterator[str]:
    recipe = facts.recipe
    credits = {name: dataset.credit for name, dataset in public_sets().items()} | recipe.sources
    yield "## Sources and licences"
    yield table(
        ["Dataset", "Trajectories", "Licence and credit"],
        [
            [dataset, count, credits.get(dataset, "not stated")]
            for dataset, count in sorted(facts.counts.datasets.items())
        ],
    )
    yield inert(f"Licence of this release: {recipe.licence or 'not stated'}.")
    if recipe.citation:
        yield inert(recipe.citation)
