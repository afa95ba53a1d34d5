"""Describes what an export wrote, and where its labels came from."""

from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted
from atlabel.release.exporting.report import ExportReport
from atlabel.review.labels.final_labels import RULE

_SOURCES = {
    "human": "by raters here",
    "reference": "by the dataset",
    "model": "by models",
    "check": "by programs' checks",
}
_TIES_SHOWN = 5


def export_summary(report: ExportReport) -> list[str]:
    """Return lines on what was written, and on how its final labels were reached."""
    exported = counted(report.exported, "trajectory")
    if report.format == "ratings":
        exported = f"{counted(report.ratings, 'rating')} of {exported}"
    lines = [f"Wrote {exported} to {report.file or 'standard output'} ({report.format})."]
    parts = [f"{count:,} labelled {_SOURCES[kind]}" for kind, count in report.labelled.items()]
    if report.unlabelled:
        fate = ", left out" if report.left_out else ""
        parts.append(f"{report.unlabelled:,} with no verdict{fate}")
    lines.append(f"{'; '.join(parts)}.")
    if report.bases.keys() - {"single", "cannot_judge"}:
        bases = ", ".join(f"{n:,} {basis.replace('_', ' ')}" for basis, n in report.bases.items())
        lines += [f"How: {bases}.", f"Rule: {RULE}"]
    return lines


def export_warnings(report: ExportReport) -> list[str]:
    """Return lines on ties, and on trajectories that were written with no verdict."""
    lines = []
    if report.tied:
        lines.append(f"Raters are tied on {counted(report.tied, 'trajectory')}; left empty:")
        lines += [
            f"  {tie['trajectory'][:SHORT_ID]}  {', '.join(tie['tied'])}"
            for tie in report.ties[:_TIES_SHOWN]
        ]
        if report.tied > _TIES_SHOWN:
            lines.append(f"  and {report.tied - _TIES_SHOWN:,} more")
    if report.format == "atbench" and report.unlabelled and not report.left_out:
        lines.append(
            'Records with no verdict have "label": null, which a script may misread as safe. '
            "--labelled-only leaves them out."
        )
    for kind in sorted(report.unused_kinds):
        lines.append(f"Some with no verdict are labelled {_SOURCES[kind]}: see --kind {kind}.")
    return lines
