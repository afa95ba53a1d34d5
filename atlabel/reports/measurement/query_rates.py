"""The report of the share of trajectories that match a query."""

from atlabel.judges.query_rates import Shares
from atlabel.reports.exclusions import exclusion_notes
from atlabel.reports.measurement.rates import comparison_blocks
from atlabel.reports.rendering.document import Block, Document, Grid, Intervals, Paragraph


def shares_document(shares: Shares) -> Document:
    """Lay out each group's share, and any paired comparison."""
    has_unanswered = any(group["unanswered"] for group in shares.groups)
    headers = [shares.by or "", "n", "families", "matches", "share"]
    rows = []
    for group in shares.groups:
        counts = (group["n"], group["families"], group["matches"])
        rows.append([group["group"], *(f"{n:,}" for n in counts), group["share"].text(".1%")])
        if has_unanswered:
            rows[-1].append(f"{group['unanswered']:,}")
    blocks: list[Block] = [
        Paragraph(f"The share that matches {shares.of}. Brackets are 95% intervals over families."),
        *(Paragraph(warning, "warning") for warning in shares.warnings),
        *exclusion_notes(shares.exclusions),
        Grid([*headers, "unanswered"] if has_unanswered else headers, rows),
        Intervals("Share", [(g["group"], g["share"]) for g in shares.groups], form=".0%"),
        *comparison_blocks(shares.comparison),
    ]
    return Document("Rates", blocks)
