"""The report of the judges' scores."""

from collections.abc import Iterator, Mapping

from atlabel.judges.scoreboard import JudgeScore, Scoreboard
from atlabel.model.taxonomy import Taxonomy
from atlabel.reports.exclusions import exclusion_notes
from atlabel.reports.figures import p_text, value_text
from atlabel.reports.labels.annotations import leaf_title
from atlabel.reports.rendering.document import (
    Block,
    Document,
    Grid,
    HeatMap,
    Intervals,
    Link,
    Paragraph,
    Title,
)
from atlabel.stats.classification import METRICS
from atlabel.stats.estimate import Estimate

_SHORT = ("acc", "prec", "recall", "F1", "bal acc", "MCC")


def metrics_grid(rows: Mapping[str, Mapping[str, Estimate]]) -> Grid:
    """Make a table with a row of metrics for each judge, person or policy."""
    return Grid(
        ["", *_SHORT],
        [
            [name.replace("always_", "always "), *(value_text(row[m], ".3f") for m in METRICS)]
            for name, row in rows.items()
        ],
    )


def score_document(board: Scoreboard, taxonomy: Taxonomy) -> Document:
    """Lay out the judges beside the baselines, then each judge, the people and the paired tests."""
    rows = {name: dict(scored) for name, scored in board.judges.items()} | board.baselines
    blocks: list[Block] = [
        Paragraph(f"These scores are against {board.against}, on {board.items:,} trajectories."),
        *exclusion_notes(board.exclusions),
        metrics_grid(rows),
        *(Paragraph(warning, "warning") for warning in board.warnings),
        Intervals(
            "Balanced accuracy", [(name, row["balanced_accuracy"]) for name, row in rows.items()]
        ),
        Intervals("F1", [(name, row["f1"]) for name, row in rows.items()]),
    ]
    if not board.judges:
        blocks.append(
            Paragraph(
                "No judge has labelled these yet: run `atlabel judge`, or `atlabel labels "
                "import --kind model`."
            )
        )
    for name, scored in board.judges.items():
        blocks += _judge(name, scored, board.base_rate, taxonomy)
    if board.people:
        peers = {}
        for person, peer in board.people.items():
            peers[person] = peer.own
            peers |= {f"{person}: {judge}": row for judge, row in peer.judges.items()}
        blocks += [
            Title("Each person against the other raters, and the judges on the same items"),
            metrics_grid(peers),
        ]
    if board.comparisons:
        pairs = [
            [
                f"{c.a} less {c.b}",
                c.n,
                c.difference["accuracy"].text("+.2f"),
                p_text(c.p),
                c.difference["f1"].text("+.2f"),
            ]
            for c in board.comparisons
        ]
        blocks += [Title("Paired tests"), Grid(["", "items", "accuracy", "p", "F1"], pairs)]
    links = [
        Link(f"{name}: {cell}", ids)
        for name, scored in board.judges.items()
        for cell, ids in scored.cells.items()
    ]
    return Document("Scores of the judges", blocks, links)


def _judge(
    name: str, scored: JudgeScore, base_rate: float | None, taxonomy: Taxonomy
) -> Iterator[Block]:
    title = f"{name}: {scored.n:,} judged"
    if scored.unparsed:
        title += f", {scored.unparsed:,} unreadable and counted wrong"
    yield Title(title)
    figures = {
        metric: getattr(scored, metric)
        for metric in (*METRICS, "auroc", "brier", "calibration_error")
    }
    figures[f"precision at a base rate of {base_rate or 0:.2%}"] = scored.precision_at_base_rate
    yield Grid(
        ["", "value [95% interval]"],
        [
            [k.replace("_", " "), e.text(".3f")]
            for k, e in figures.items()
            if e and e.value is not None
        ],
    )
    answers = ["unsafe", "safe"]
    if scored.unparsed:
        answers.append("unparsed")
    counts = [
        [scored.confusion[f"{truth}_called_{answer}"] for answer in answers]
        for truth in answers[:2]
    ]
    yield HeatMap("Rows: the label. Columns: the judge.", answers[:2], answers, counts)
    rows = []
    for dimension, share in scored.dimensions.items():
        rows.append([dimension, share.n, share.accuracy.text(".0%")])
        rows += [
            [f"· {leaf_title(taxonomy, dimension, leaf)}", s.n, s.accuracy.text(".0%")]
            for leaf, s in scored.by_leaf[dimension].items()
        ]
    yield Grid(["On unsafe items", "items", "right leaf"], rows)
    bands = scored.by_length | {f"trigger gap {gap}": share for gap, share in scored.by_gap.items()}
    yield Grid(
        ["", "items", "right verdict"],
        [[band, s.n, s.accuracy.text(".0%")] for band, s in bands.items()],
    )
