"""The text that the `release` commands print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted, list_counts
from atlabel.release.contents.manifest import Verified

if TYPE_CHECKING:
    from atlabel.release.privacy.secret_scan import SecretFinding

_CHANGES_SHOWN = 10
_LONGEST_VALUE = 200


def release_summary(manifest: dict[str, Any]) -> list[str]:
    """Say what a new release holds, and what its curator should know before publishing it."""
    size = counted(manifest["trajectories"], "trajectory")
    lines = [
        f"Wrote {size} to {manifest['directory']} ({list_counts(manifest['splits'])}).",
        f"Effective size: {list_counts(manifest['effective_sizes'])}.",
        f"Labels: {list_counts(manifest['labels'])}. Only those from people count as audited.",
    ]
    if count := manifest["open_disputes"]:
        lines.append(f"It includes {counted(count, 'trajectory')} with an open dispute or flag.")
    if count := manifest["tied_verdicts"]:
        lines.append(f"It leaves out {counted(count, 'trajectory')} with a tied verdict.")
    lines.append(f"Digest: {manifest['digest']}")
    if count := manifest["redacted"]:
        lines.append(f"Text was redacted in {counted(count, 'trajectory')}: see redactions.json.")
    if private := manifest["private"]:
        lines.append(f"The held-out labels are in {private}. Do not publish that folder.")
    return lines


def scan_lines(findings: Sequence["SecretFinding"], reveal: bool) -> list[str]:
    """List possible secrets with their places. The values are shown only if `reveal` is set."""
    if not findings:
        return ["Nothing in the release looks like a secret."]
    lines = [f"The release would hold {counted(len(findings), 'possible secret')}."]
    for finding in findings:
        kind = finding.kind.replace("_", " ")
        place = f"{(finding.trajectory or '')[:SHORT_ID]} {finding.place}".strip()
        lines += [
            "",
            f"{finding.fingerprint}  {kind}, {counted(finding.occurrences, 'time')}, first in {place}",
            f"  {finding.context}",
        ]
        if reveal:
            lines.append(f"  value: {' '.join(finding.value[:_LONGEST_VALUE].split())}")
    return lines


def verification_lines(result: Verified) -> list[str]:
    """Name each file that differs from the manifest, or say that none does."""
    if result.ok:
        return [f"All {result.files} files are as released. Digest: {result.digest}"]
    faults = {"changed": result.changed, "missing": result.missing, "added": result.added}
    return [f"{fault}: {name}" for fault, files in faults.items() for name in files]


def diff_lines(differences: dict[str, list[Any]]) -> list[str]:
    """Count each kind of change between two releases, and list the first few."""
    lines = []
    for name, changes in differences.items():
        lines.append(f"{len(changes):,} {name}")
        lines += [f"  {_change(change)}" for change in changes[:_CHANGES_SHOWN]]
        if len(changes) > _CHANGES_SHOWN:
            lines.append("  … and more: see --json.")
    return lines


def _change(change: str | dict[str, Any]) -> str:
    if isinstance(change, str):
        return change[:SHORT_ID]
    old, new = change["from"], change["to"]
    if isinstance(old, dict):
        old = " › ".join(old.values())
        new = " › ".join(new.values())
    return f"{change['id'][:SHORT_ID]}  {old}  →  {new}"
