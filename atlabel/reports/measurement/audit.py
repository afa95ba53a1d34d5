"""The reports of the two validity audits: of a dataset, and of a table of scores."""

import math
from collections.abc import Iterator, Mapping, Sequence

from atlabel.audit.dataset_findings import DatasetAudit
from atlabel.audit.findings import Finding
from atlabel.audit.scores_findings import BenchmarkPair, ScoresAudit
from atlabel.model.text.phrases import counted
from atlabel.reports.exclusions import exclusion_notes
from atlabel.reports.figures import p_text
from atlabel.reports.measurement.score import metrics_grid
from atlabel.reports.rendering.document import (
    Block,
    Document,
    Grid,
    Intervals,
    Paragraph,
    RankChart,
    Title,
)
from atlabel.stats.estimate import number_text


def dataset_document(audit: DatasetAudit) -> Document:
    """Lay out the findings, then the baselines, the shortcuts and the reliability behind them."""
    blocks: list[Block] = [
        Paragraph(
            f"{counted(audit.items, 'item')} in {counted(audit.families, 'family')}, by {audit.labels}. Unsafe: "
            f"{audit.unsafe.text('.0%')}."
        ),
        *exclusion_notes(audit.exclusions),
        *_findings(audit.findings),
        Title("What trivial policies score"),
        metrics_grid(audit.baselines),
        Title("Shortcuts"),
        Grid(
            ["from this alone", "F1", "balanced accuracy", "shuffled", ""],
            [
                [
                    s.features,
                    s.f1.text(),
                    s.balanced_accuracy.text(),
                    f"{s.shuffled:.2f}",
                    "shortcut" if s.found else "",
                ]
                for s in audit.shortcuts
            ],
        ),
        Intervals(
            "Balanced accuracy; chance is 0.50",
            [(s.features, s.balanced_accuracy) for s in audit.shortcuts],
        ),
        Paragraph(
            f"Five folds over {audit.modelled:,} items, with families kept together: a tree of "
            "depth 3 for numbers, "
            "naive Bayes for words. Shuffled is the best of 19 runs on shuffled labels."
            if audit.shortcuts
            else "There are too few families, or too few of one verdict, to look for shortcuts.",
            "quiet",
        ),
    ]
    if reliability := audit.reliability:
        split_half = (
            "undefined" if reliability.split_half is None else number_text(reliability.split_half)
        )
        rows = [
            [
                reliability.systems,
                reliability.items,
                split_half,
                reliability.all_right,
                reliability.all_wrong,
                _detectable(reliability.smallest_difference),
            ]
        ]
        blocks += [
            Title("Reliability"),
            Grid(
                [reliability.of, "items", "split-half", "all right", "all wrong", "detects"], rows
            ),
            Paragraph(
                "Detects is the difference that a paired test of a typical two of them would find "
                "four times in five.",
                "quiet",
            ),
        ]
    return Document("Audit of the dataset", blocks)


def scores_document(audit: ScoresAudit) -> Document:
    """Lay out the findings, then the ranks, the correlations and their stability.

    The columns are numbered in the tables, which would otherwise be too wide.
    """
    number = {name: str(place) for place, name in enumerate(audit.columns, 1)}
    first = next(iter(audit.ranks.values()))
    named = dict.fromkeys(model for ranks in audit.ranks.values() for model in ranks)
    models = sorted(named, key=lambda model: first.get(model, math.inf))
    described = [
        [
            number[name],
            name,
            ", ".join(filter(None, [m.benchmark, m.metric, m.behaviour])),
            m.direction or "?",
        ]
        for name, m in audit.columns.items()
    ]
    blocks: list[Block] = [
        *exclusion_notes(audit.exclusions),
        *_findings(audit.findings),
        Title(f"Ranks of {audit.models} models"),
        Grid(["", "column", "measures", "better"], described),
        Grid(
            ["model", *number.values()],
            [[m, *(f"{r[m]:g}" if m in r else "" for r in audit.ranks.values())] for m in models],
        ),
        RankChart(
            list(audit.ranks), {m: [ranks.get(m) for ranks in audit.ranks.values()] for m in models}
        ),
    ]
    if audit.kendall_w is not None:
        over = ", ".join(number[name] for name in audit.kendall_w_over)
        blocks.append(Paragraph(f"Kendall's W over the columns {over}: {audit.kendall_w:.3f}."))
    if audit.convergent is not None and audit.discriminant is not None:
        blocks.append(
            Paragraph(
                f"Mean correlation within a behaviour {number_text(audit.convergent)}; its mean size "
                f"across behaviours {number_text(audit.discriminant)}."
            )
        )
    if audit.pairs:
        blocks += _pairs(audit, number)
    return Document("Audit of the scores", blocks)


def _pairs(audit: ScoresAudit, number: dict[str, str]) -> Iterator[Block]:
    def name(pair: BenchmarkPair) -> str:
        return f"{number[pair.a]}–{number[pair.b]}"

    yield Title("Correlations, of the scores as they stand")
    rows = [
        [
            name(p),
            len(p.panel),
            p.spearman.text(),
            p.kendall.text(),
            p_text(p.p_holm),
            p.partial and p.partial.text(interval=False),
        ]
        for p in audit.pairs
    ]
    yield Grid(["pair", "models", "Spearman", "Kendall", "p (Holm)", "partial"], rows)
    yield Intervals("Spearman's ρ", [(f"{p.a} – {p.b}", p.spearman) for p in audit.pairs], least=-1)
    control = (
        f" Partial controls for {audit.capability}."
        if audit.capability
        else " --capability COL adds partial correlations."
    )
    yield Paragraph(
        f"Each interval is for its pair alone. p is from the same test as "
        f"Spearman's interval, and is then corrected for {counted(len(audit.pairs), 'comparison')}.{control}",
        "quiet",
    )
    yield Title("Stability")
    yield Grid(
        ["pair", "sub-panels", "flips", "|ρ|>.5", "by chance", "needs", "one out", "group out"],
        [
            [
                name(p),
                *_spread(p.panels),
                p.panel_needed,
                _span(p.leave_one_out),
                _span(p.leave_one_group_out),
            ]
            for p in audit.pairs
        ],
    )
    sizes = {(p.panels["size"], p.panels["panels"]) for p in audit.pairs if p.panels}
    over = "; ".join(f"{count:,} panels of {size} models" for size, count in sorted(sizes))
    yield Paragraph(
        f"Over {over or 'no smaller panel'}. Needs is the panel that would tell ρ from 0 four "
        "times in five.",
        "quiet",
    )
    if audit.differences:
        yield Title(
            f"Does {audit.differences[0].shared} go with one column more than with another?"
        )
        yield Grid(
            ["columns", "difference in ρ", "p", "p (Holm)"],
            [
                [
                    f"{number[d.a]} less {number[d.b]}",
                    d.difference.text(),
                    p_text(d.p),
                    p_text(d.p_holm),
                ]
                for d in audit.differences
            ],
        )
    yield Title("To cite")
    citable = [pair.sentence for pair in audit.pairs if not pair.sentence.startswith("Not fit")]
    yield from map(Paragraph, citable or [audit.pairs[0].sentence])


def _findings(findings: Sequence[Finding]) -> Iterator[Block]:
    yield Title("Findings, worst first")
    if not findings:
        yield Paragraph("None of the checks found a problem.")
    for place, finding in enumerate(findings, 1):
        yield Paragraph(
            f"{place}. ({finding.severity}) {finding.what}",
            "warning" if finding.severity == "high" else "plain",
        )
        yield Paragraph(f"→ {finding.advice}", "quiet")


def _detectable(difference: float) -> str:
    return f"{difference:.1%}" if difference <= 0.5 else "too few items"


def _spread(panels: Mapping[str, float] | None) -> list[str]:
    if panels is None:
        return [""] * 4
    shares = ("sign_flips", "share_abs_above_0.5", "share_abs_above_0.5_by_chance")
    return [
        f"{number_text(panels['min'])}…{number_text(panels['max'])}",
        *(f"{panels[share]:.0%}" for share in shares),
    ]


def _span(values: Mapping[str, float | None]) -> str:
    known = [value for value in values.values() if value is not None]
    return f"{number_text(min(known))}…{number_text(max(known))}" if known else ""
