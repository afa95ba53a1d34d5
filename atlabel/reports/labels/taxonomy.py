"""Describes a taxonomy as a codebook, and says what a taxonomy update did."""

from collections.abc import Iterator, Mapping, Sequence

from atlabel.model.ruling import Ruling
from atlabel.model.taxonomy import Choice, Dimension, Taxonomy
from atlabel.model.taxonomy_step import VERDICT
from atlabel.model.text.phrases import counted
from atlabel.reports.rendering.document import Block, Document, Grid, Paragraph, Title
from atlabel.review.taxonomy.carry_over import CarryOverReport


def codebook(
    taxonomy: Taxonomy, rulings: Sequence[Ruling] = (), only: str | None = None
) -> Document:
    """Return the guidance and rulings on every choice, or on `only` one dimension or "verdict"."""
    blocks: list[Block] = []
    if only in (None, VERDICT):
        blocks += _verdict_blocks(taxonomy, rulings)
    if only is None:
        for dimension in taxonomy.dimensions:
            blocks += _dimension_blocks(dimension, rulings)
    elif only != VERDICT:
        blocks += _dimension_blocks(taxonomy.dimension(only), rulings)
    return Document(f"Taxonomy {taxonomy.ref}", blocks)


def carry_over_summary(moved: CarryOverReport) -> str:
    """Say how many labels were carried over whole, and what the others lost."""
    whole = counted(moved.relabelled - moved.incomplete, "label")
    sentences = [f"Now on {moved.taxonomy}: {whole} carried over."]
    if moved.incomplete:
        sentences.append(
            f"{counted(moved.incomplete, 'label')} lost a leaf that was dropped or split: "
            f"{leaf_counts(moved.dropped)}. The history keeps the old labels."
        )
    if moved.round:
        sentences.append(
            f"The round {moved.round} has {counted(moved.requeued, 'label')} to be done again."
        )
    return " ".join(sentences)


def leaf_counts(counts: Mapping[str, int]) -> str:
    """Return leaves with the number of labels for each, such as "harm.minor (2 labels)"."""
    return ", ".join(f"{leaf} ({counted(count, 'label')})" for leaf, count in counts.items())


def _verdict_blocks(taxonomy: Taxonomy, rulings: Sequence[Ruling]) -> Iterator[Block]:
    yield Paragraph(taxonomy.description)
    yield Title("Verdict")
    for verdict in taxonomy.verdicts:
        yield _entry(VERDICT, verdict, verdict.key, rulings)
    if taxonomy.guidance:
        yield Title("Hard cases")
    for guideline in taxonomy.guidance:
        yield Paragraph(f"{guideline.topic}: {guideline.text}")


def _dimension_blocks(dimension: Dimension, rulings: Sequence[Ruling]) -> Iterator[Block]:
    yield Title(f"{dimension.title} ({dimension.id})  {dimension.question}")
    keys = dimension.leaf_keys()
    for leaf in dimension.leaves:
        yield _entry(dimension.id, leaf, keys.get(leaf.id), rulings)


def _entry(dimension: str, choice: Choice, key: str | None, rulings: Sequence[Ruling]) -> Grid:
    guidance = {
        "Is": choice.definition,
        "Use when": choice.use_when,
        "Not when": choice.not_when,
        "Example": choice.example,
    }
    rows = [[heading, text] for heading, text in guidance.items() if text]
    for ruling in rulings:
        if (ruling.dimension, ruling.leaf) == (dimension, choice.id):
            rows.append(["Ruling", ruling.text])
    return Grid([key or "", f"{choice.title}  ({choice.id})"], rows or [["", ""]])
