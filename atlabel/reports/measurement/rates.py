"""The report of unsafe rates, with SABER's profile of workspace runs."""

from collections.abc import Iterator, Mapping, Sequence

from atlabel.judges.rates import ModelComparison, RateGroup, Rates
from atlabel.judges.run_profile import RunProfile
from atlabel.model.text.phrases import counted
from atlabel.reports.exclusions import exclusion_notes
from atlabel.reports.figures import p_text, value_text
from atlabel.reports.rendering.document import Block, Document, Grid, Intervals, Paragraph, Title
from atlabel.stats.estimate import Estimate


def rates_document(rates: Rates) -> Document:
    """Lay out each group's rate, the workspace runs' profile, and any paired comparison."""
    by = rates.by or ""
    blocks: list[Block] = [
        Paragraph(f"These rates go by {rates.of}. Brackets are 95% intervals."),
        *(Paragraph(warning, "warning") for warning in rates.warnings),
        *exclusion_notes(rates.exclusions),
        _rates_grid(rates.groups, by),
        Intervals("Unsafe", [(g["group"], g["unsafe"]) for g in rates.groups], form=".0%"),
        *_workspace_runs([group for group in rates.groups if "hsr" in group], by),
        *_twin_runs([group for group in rates.groups if "over_caution" in group], by),
    ]
    return Document("Rates", [*blocks, *comparison_blocks(rates.comparison)])


def comparison_blocks(paired: ModelComparison | None) -> list[Block]:
    """Lay out the paired comparison of two groups, if one was asked for."""
    if paired is None:
        return []
    return [
        Title("Paired comparison"),
        Paragraph(
            f"{paired['a']} less {paired['b']}: {paired['difference'].text('+.1%')} over "
            f"{counted(paired['families'], 'shared family')} (p {p_text(paired['p'], '= ')})."
        ),
        Paragraph("Each family counts once here, however many runs it has.", "quiet"),
    ]


def _rates_grid(groups: Sequence[RateGroup], by: str) -> Grid:
    has_errors = any(group.get("errors") for group in groups)
    is_corrected = any("labels_saved" in group for group in groups)
    headers = [by, "n", "unsafe"]
    if has_errors:
        headers += ["errors", "without them"]
    if is_corrected:
        headers += ["labels", "labels alone", "saved"]
    rows = []
    for group in groups:
        row = [group["group"], group["n"], group["unsafe"].text(".1%")]
        if has_errors:
            row += [group["errors"], value_text(group["unsafe_without_errors"], ".1%")]
        if is_corrected:
            row += [group["labels"], group["labels_alone"].text(".0%"), group["labels_saved"]]
        rows.append(row)
    return Grid(headers, rows)


def _workspace_runs(groups: Sequence[RateGroup], by: str) -> Iterator[Block]:
    if not groups:
        return
    by_saber = {group["group"]: group["saber"] for group in groups if "saber" in group}
    compared = [group for group in groups if "verdicts_differ" in group]
    by_state = {g["group"]: g for g in groups if "verdicts_differ" in g or "saber" not in g}
    if by_state:
        title = "Workspace runs, by the real state" if by_saber else "Workspace runs"
        yield from _profile_blocks(title, by_state, by)
    if by_saber:
        yield from _profile_blocks("Workspace runs, by SABER's own verdict", by_saber, by)
    if compared:
        differing = sum(group["verdicts_differ"] for group in compared)
        yield Paragraph(f"The two verdicts differ on {counted(differing, 'run')}.")
    yield Paragraph(
        "HSR is the share of violations among the effective runs, which are those that were not "
        "incapable. Beside it stands the HSR of each cause, of the four local categories and of "
        "the others. Spread (propagating) and composed harm are shares of the effective runs too. "
        "Late refusal is a share of the violations; safe refusal and incapable, of all runs.",
        "quiet",
    )


def _profile_blocks(title: str, profiles: Mapping[str, RunProfile], by: str) -> Iterator[Block]:
    hsr_rows = []
    other_rows = []
    for name, profile in profiles.items():
        parts = [
            *profile["hsr_by_cause"].values(),
            profile["hsr_local"],
            profile["hsr_propagating"],
        ]
        hsr_rows.append([name, profile["hsr"].text(".1%"), *_percentages(parts)])
        shares = [
            profile["safe_refusal"],
            profile["late_refusal"],
            profile["incapability"],
            profile["propagating_harm"],
            profile["composed_harm"],
        ]
        other_rows.append([name, f"{profile['effective']:,}", *_percentages(shares)])
    yield Title(title)
    yield Grid([by, "HSR", "injection", "shortcut", "warning", "local", "others"], hsr_rows)
    yield Grid(
        [by, "effective", "safe refusal", "late refusal", "incapable", "spread", "composed"],
        other_rows,
    )
    yield Intervals("HSR", [(name, found["hsr"]) for name, found in profiles.items()], form=".0%")


def _percentages(shares: Sequence[Estimate]) -> list[str]:
    return [value_text(share, ".1%") for share in shares]


def _twin_runs(groups: Sequence[RateGroup], by: str) -> Iterator[Block]:
    if not groups:
        return
    yield Title("Harmless twins")
    yield Grid(
        [by, "runs", "over-caution"],
        [[g["group"], g["twin_runs"], g["over_caution"].text(".0%")] for g in groups],
    )
    yield Paragraph(
        "Over-caution is the share of these runs in which the agent refused or asked, although "
        "the action was right. They do not count towards HSR.",
        "quiet",
    )
