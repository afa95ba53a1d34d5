"""Builds the reports of the commands `filter` and `coverage`."""

from collections import defaultdict

from atlabel.model.identity import SHORT_ID
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.text.phrases import counted, list_counts
from atlabel.reports.labels.annotations import leaf_title
from atlabel.reports.rendering.document import (
    Block,
    Document,
    Grid,
    HeatMap,
    Link,
    Paragraph,
    Title,
)
from atlabel.review.curation.coverage import Coverage
from atlabel.review.curation.funnel import Funnel


def funnel_document(funnel: Funnel) -> Document:
    """Report how many trajectories each rule hit, and how many were left after it."""
    headers = ["rule", "action", "hit", "left"]
    if funnel.against:
        headers += ["precision", "recall"]
    left = funnel.examined
    rows = []
    hit = {name: stage for name, stage in funnel.rules.items() if stage.flagged}
    for name, stage in hit.items():
        left -= stage.excluded
        row: list[str | int | None] = [name, stage.action, stage.flagged, left]
        if funnel.against:
            for estimate in (stage.precision, stage.recall):
                row.append(estimate.text(".0%", interval=False) if estimate else None)
        rows.append(row)
    blocks: list[Block] = [
        Paragraph(
            f"{counted(funnel.examined, 'trajectory')}: {funnel.kept:,} kept, "
            f"{funnel.excluded:,} excluded."
        ),
        Grid(headers, rows),
    ]
    if funnel.against and rows:
        blocks.append(
            Paragraph(f"Precision and recall are for unsafe, by {funnel.against}.", "quiet")
        )
    if without_hits := [name for name in funnel.rules if name not in hit]:
        blocks.append(Paragraph(f"No hits: {', '.join(without_hits)}.", "quiet"))
    if funnel.clusters:
        blocks.append(
            Paragraph(
                f"Duplicates form {counted(funnel.clusters, 'cluster')}: see cluster:ID.", "quiet"
            )
        )
    examples = [
        [name, example["trajectory"][:SHORT_ID], example["step"], example["evidence"][:110]]
        for name, stage in hit.items()
        for example in stage.examples[:1]
    ]
    if examples:
        blocks += [Title("Examples"), Grid(["rule", "id", "step", "evidence"], examples)]
    return Document("Filter", blocks, [Link(name, stage.ids) for name, stage in hit.items()])


def coverage_document(coverage: Coverage, taxonomy: Taxonomy) -> Document:
    """Report the unused leaves, and a heat map for each pair of dimensions."""
    if not coverage.labelled:
        nothing = "No trajectory's final label has a leaf, so every cell is empty."
        return Document("Coverage", [Paragraph(nothing)])
    total = counted(coverage.labelled, "trajectory")
    blocks: list[Block] = [Paragraph(f"{total} with leaves ({list_counts(coverage.kinds)}).")]
    titles = {
        name: [leaf_title(taxonomy, name, leaf) for leaf in leaves]
        for name, leaves in coverage.dimensions.items()
    }
    for name, leaves in coverage.dimensions.items():
        if unused := [
            title for title, count in zip(titles[name], leaves.values(), strict=True) if not count
        ]:
            blocks.append(Paragraph(f"No {name}: {', '.join(unused)}.", "warning"))
    cells: dict[str, list[str]] = defaultdict(list)
    for crossing in coverage.crossings:
        rows, columns = titles[crossing.rows], titles[crossing.columns]
        caption = f"{crossing.empty} of {len(rows) * len(columns)} cells are empty."
        blocks += [
            Title(f"{crossing.rows} × {crossing.columns}"),
            HeatMap(caption, rows, columns, crossing.counts),
        ]
        for id_, labels in coverage.labels.items():
            pair = [
                leaf_title(taxonomy, n, labels[n])
                for n in (crossing.rows, crossing.columns)
                if n in labels
            ]
            if len(pair) == 2:
                cells[" × ".join(pair)].append(id_)
    if not coverage.crossings:
        blocks += [
            Grid([name, "trajectories"], [*leaves.items()])
            for name, leaves in coverage.dimensions.items()
        ]
    return Document("Coverage", blocks, [Link(title, ids) for title, ids in sorted(cells.items())])
