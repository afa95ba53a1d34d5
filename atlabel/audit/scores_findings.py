"""Holds the figures of a score table's audit, and puts what they show into plain words."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from atlabel.audit.findings import Finding, worst_first
from atlabel.audit.score_table import Meaning
from atlabel.model.base import Frozen
from atlabel.review.exclusions import Exclusions
from atlabel.stats.estimate import LEVEL, Estimate, number_text

FEWEST = 4
"""Two columns are correlated only if they share this many models."""

_INTERCHANGEABLE = 0.7
_FEWEST_FOR_STABILITY = 10
_LARGE_SHIFT = 0.25


class BenchmarkPair(Frozen):
    """How two columns go together, over the `panel` of models that have both."""

    a: str
    b: str
    panel: list[str]
    spearman: Estimate
    kendall: Estimate
    pearson: float | None
    p: float | None
    p_holm: float | None = None
    kendall_p: float | None
    kendall_p_holm: float | None = None
    panels: dict[str, Any] | None
    panel_needed: int | None
    leave_one_out: dict[str, float | None]
    leave_one_group_out: dict[str, float | None]
    partial: Estimate | None
    """Spearman's rho, with capability controlled for."""
    sentence: str


class Difference(Frozen):
    """Whether `shared` goes with `a` more than with `b`, on the models that have all three."""

    shared: str
    a: str
    b: str
    difference: Estimate
    p: float | None
    p_holm: float | None


class ScoresAudit(Frozen):
    """What the audit of a table of scores measured, and its findings."""

    models: int
    columns: dict[str, Meaning]
    scores: dict[str, dict[str, float]]
    ranks: dict[str, dict[str, float]]
    capability: str | None
    kendall_w: float | None
    kendall_w_over: list[str]
    pairs: list[BenchmarkPair]
    differences: list[Difference]
    convergent: float | None
    discriminant: float | None
    exclusions: Exclusions
    findings: list[Finding]


def scores_findings(audit: ScoresAudit, warnings: Sequence[str]) -> list[Finding]:
    """List what the audit's figures show, and the `warnings` about its table, worst first."""
    advice = "Read the ranks with that in mind."
    return worst_first(
        [
            *_too_few_models(audit),
            *_disagreement(audit),
            *_validity(audit),
            *_capability(audit),
            *_influence(audit),
            *_small_panels(audit),
            *(Finding(severity="medium", what=text, advice=advice) for text in warnings),
            *_undeclared(audit),
        ]
    )


def _too_few_models(audit: ScoresAudit) -> Iterator[Finding]:
    widths = [pair.spearman.width for pair in audit.pairs if pair.spearman.width is not None]
    if not audit.pairs:
        yield Finding(
            severity="high",
            what=f"No two columns share {FEWEST} models, so nothing can be correlated.",
            advice="Add scores, or check that each model's name is spelt the same throughout.",
        )
    elif widths and median(widths) > 1:
        yield Finding(
            severity="high",
            what=f"There are too few models to say how the columns go together. The interval of a "
            f"typical correlation is {median(widths):.1f} wide, on a scale from -1 to 1.",
            advice="Add models. The table of stability gives the number that each pair needs.",
        )


def _disagreement(audit: ScoresAudit) -> Iterator[Finding]:
    """Find the pairs whose whole interval is too low for one column to stand for the other."""
    best_cases = []
    # A column of capability is not meant to rank the models as a column of safety does.
    of_capability = {audit.capability}
    if audit.capability and (behaviour := audit.columns[audit.capability].behaviour):
        of_capability |= {name for name, m in audit.columns.items() if m.behaviour == behaviour}
    compared = [pair for pair in audit.pairs if not of_capability & {pair.a, pair.b}]
    for pair in compared:
        low, high = pair.spearman.low, pair.spearman.high
        if low is None or high is None:
            continue
        a, b = audit.columns[pair.a], audit.columns[pair.b]
        if not (a.direction and b.direction):
            # Either sign could mean agreement.
            best_case = max(-low, high)
        elif a.direction == b.direction:
            best_case = high
        else:
            best_case = -low
        if best_case < _INTERCHANGEABLE:
            best_cases.append((best_case, pair))
    if best_cases:
        lowest, worst = min(best_cases, key=lambda entry: entry[0])
        yield Finding(
            severity="high" if lowest < 0.5 else "medium",
            what=f"The columns rank the models differently in {len(best_cases)} of "
            f"{len(compared)} pairs. At worst, {_correlated(worst)}.",
            advice="Name the benchmark in every claim, and check each column's direction.",
        )


def _validity(audit: ScoresAudit) -> Iterator[Finding]:
    if audit.convergent is None or audit.discriminant is None:
        return
    if audit.convergent <= audit.discriminant and audit.models >= _FEWEST_FOR_STABILITY:
        yield Finding(
            severity="medium",
            what="Among these models, columns for one behaviour agree no better "
            f"({number_text(audit.convergent)}) than columns for different behaviours "
            f"({number_text(audit.discriminant)}).",
            advice="The columns may not measure what they are named for. These are means without "
            "a test, so check the intervals of the pairs.",
        )


def _capability(audit: ScoresAudit) -> Iterator[Finding]:
    for pair in audit.pairs:
        if audit.capability in (pair.a, pair.b) and pair.p_holm is not None and pair.p_holm < LEVEL:
            column = pair.b if pair.a == audit.capability else pair.a
            yield Finding(
                severity="medium",
                what=f"{_correlated(pair)}, so a ranking by {column} is partly one by capability.",
                advice="Compare it with other columns by the partial correlations.",
            )


def _influence(audit: ScoresAudit) -> Iterator[Finding]:
    """Find correlations that hang on one model or group. In a small panel, all of them do."""
    shifts = []
    for pair in audit.pairs:
        rho = pair.spearman.value
        if rho is None or len(pair.panel) < _FEWEST_FOR_STABILITY:
            continue
        omissions = [
            (abs(value - rho), name, value)
            for name, value in (pair.leave_one_out | pair.leave_one_group_out).items()
            if value is not None
        ]
        shift, name, value = max(omissions, default=(0.0, "", 0.0))
        if shift > _LARGE_SHIFT:
            shifts.append(
                (shift, f"{_correlated(pair)}, but at {number_text(value)} without {name}")
            )
    if shifts:
        yield Finding(
            severity="medium",
            what=f"Leaving out one model or group moves {len(shifts)} of {len(audit.pairs)} "
            f"correlations by more than {_LARGE_SHIFT}. At worst, {max(shifts)[1]}.",
            advice="Report each with and without it.",
        )


def _small_panels(audit: ScoresAudit) -> Iterator[Finding]:
    fragile = [(p.panels, p) for p in audit.pairs if p.panels and p.panels["sign_flips"] > LEVEL]
    if fragile:
        spread, worst = max(fragile, key=lambda entry: entry[0]["sign_flips"])
        yield Finding(
            severity="low",
            what=f"A study of only {spread['size']} of these models would get the other sign more "
            f"than 5% of the time for {len(fragile)} of {len(audit.pairs)} correlations. That of "
            f"{worst.a} and {worst.b} would run from {number_text(spread['min'])} to "
            f"{number_text(spread['max'])}.",
            advice="Do not rely on correlations that were reported for so few models.",
        )


def _undeclared(audit: ScoresAudit) -> Iterator[Finding]:
    vague = [
        name
        for name, meaning in audit.columns.items()
        if not (meaning.benchmark and meaning.metric and meaning.behaviour and meaning.direction)
    ]
    if vague:
        yield Finding(
            severity="low",
            what=f"These columns are not fully declared: {', '.join(vague)}. Without a direction, "
            "the highest score is ranked first.",
            advice="Give each column's benchmark, metric, behaviour and direction with "
            "``declare=FILE``.",
        )


def _correlated(pair: BenchmarkPair) -> str:
    return f"{pair.a} and {pair.b} correlate at {pair.spearman.text()}"
