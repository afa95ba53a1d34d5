"""What a release holds."""

from typing import Any

from atlabel.model.identity import SHORT_ID
from atlabel.model.phrases import counted
from atlabel.release.manifest import Verified

_SHOWN = 10


def release_summary(made: dict[str, Any]) -> list[str]:
    splits, labels = (
        ", ".join(f"{name} {n:,}" for name, n in made[key].items()) for key in ("splits", "labels")
    )
    lines = [
        f"Wrote {counted(made['trajectories'], 'trajectory')} to {made['directory']} ({splits}).",
        f"Labels: {labels}. Only those from people count as audited.",
        f"Digest: {made['digest']}",
    ]
    if made["redacted"]:
        lines.append(f"Redacted in {counted(made['redacted'], 'trajectory')}: see redactions.json.")
    if made["private"]:
        lines.append(f"The held-out labels are in {made['private']}. Do not publish that folder.")
    return lines


def verification_lines(found: Verified) -> list[str]:
    if found.ok:
        return [f"All {found.files} files are as released. Digest: {found.digest}"]
    faults = {"changed": found.changed, "missing": found.missing, "added": found.added}
    return [f"{fault}: {name}" for fault, files in faults.items() for name in files]


def diff_lines(found: dict[str, list[Any]]) -> list[str]:
    def told(change: Any) -> str:
        if isinstance(change, str):
            return change[:SHORT_ID]
        ends = (
            end if isinstance(end, str) else " › ".join(end.values())
            for end in (change["from"], change["to"])
        )
        return f"{change['id'][:SHORT_ID]}  {'  →  '.join(ends)}"

    lines = []
    for name, changes in found.items():
        lines += [f"{len(changes):,} {name}", *(f"  {told(each)}" for each in changes[:_SHOWN])]
        lines += ["  … and more: see --json."] * (len(changes) > _SHOWN)
    return lines
