"""Describes what happened to labels and rule hits when stored trajectories were read again."""

from collections import defaultdict
from collections.abc import Sequence

from atlabel.ingest.import_report import FormerPart
from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted
from atlabel.model.views.step_alignment import MovedLabels


def moved_label_lines(moved: MovedLabels) -> list[str]:
    """Return the sentences that count the labels and marks, and name the queries that find them."""
    lines = []
    if moved.labels:
        lines.append(
            f"Kept {counted(moved.labels, 'label')} made on an earlier reading. "
            "The query is:old_reading finds such labels."
        )
    if moved.marks_moved:
        lines.append(f"Moved {counted(moved.marks_moved, 'mark')} to where the marked text is now.")
    if moved.marks_lost:
        lines.append(
            f"Flagged {counted(moved.marks_lost, 'mark')} whose text was not found. "
            "The query is:lost_mark finds such marks."
        )
    return lines


def outdated_pack_lines(packs: Sequence[str]) -> list[str]:
    """Return the sentence that names the rule packs that have not seen the new steps."""
    if not packs:
        return []
    return [f"Run `atlabel filter` again for these rule packs: {', '.join(packs)}."]


def former_part_lines(parts: Sequence[FormerPart]) -> list[str]:
    """Return a note for each file from which an earlier reader made other trajectories."""
    groups: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for file, trajectory, whole in parts:
        groups[file, whole].append(trajectory[:SHORT_ID])
    lines = []
    for (file, whole), ids in groups.items():
        named = ", ".join(ids[:3]) + (", …" if len(ids) > 3 else "")
        line = f"Note: {file}: an earlier atlabel made {counted(len(ids), 'trajectory')} ({named}) "
        if whole:
            line += f"from what is now part of {whole[:SHORT_ID]}. The query is:superseded finds "
            line += "such parts, which stay in the project with their labels."
        else:
            line += "that this import did not find in the file. Nothing was removed."
        lines.append(line)
    return lines
