"""Describes what a merge took in, and what it needs a person to look at."""

from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted, list_counts
from atlabel.reports.labels.taxonomy import leaf_counts
from atlabel.reports.trajectories.rereading import moved_label_lines, outdated_pack_lines
from atlabel.review.rounds.merge import MergedFile, MergeReport

_CONFLICTS_SHOWN = 10


def merge_summary(report: MergeReport) -> str:
    """Return the totals, followed by a line for each file that brought no labels."""
    new = counted(report.annotations, "new annotation")
    if report.annotators:
        by_whom = list_counts(report.annotators)
        new += f" ({by_whom})"
    trajectories = counted(report.trajectories, "new trajectory")
    totals = f"Merged {new} and {trajectories}; {report.skipped:,} were there already."
    lines = [totals, *files_without_labels(report)]
    if report.answers:
        lines.append(f"Merged {counted(report.answers, 'new answer')} to questions.")
    if report.tags:
        lines.append(f"Merged {counted(report.tags, 'change')} to tags.")
    if report.updated:
        lines.append(f"Took a later reading of {counted(report.updated, 'trajectory')}.")
    lines += moved_label_lines(report.moved) + outdated_pack_lines(report.packs_to_rerun)
    return "\n".join(lines)


def files_without_labels(report: MergeReport) -> list[str]:
    """Return a line for each file that brought no new labels, and no new answers either."""
    empty = [file for file in report.files if not (file["new_labels"] or file["answers"])]
    return [_no_labels_line(file) for file in empty]


def merge_conflicts(report: MergeReport) -> list[str]:
    """Return a warning for each thing that the merge could not simply add."""
    lines = []
    for conflict in report.conflicts[:_CONFLICTS_SHOWN]:
        short_id = conflict["trajectory"][:SHORT_ID]
        lines.append(
            f"{conflict['annotator']} labelled {short_id} in two copies: "
            f"see `atlabel labels history {short_id}`."
        )
    if len(report.conflicts) > _CONFLICTS_SHOWN:
        lines.append(f"There are {len(report.conflicts):,} such conflicts in all: see --json.")
    for theirs, ours in report.respelt.items():
        lines.append(f'The labels of "{theirs}" were filed under "{ours}", as it is spelt here.')
    for spellings in report.similar_names:
        names = " and ".join(f'"{name}"' for name in spellings)
        lines.append(f"{names} each have labels of their own, and count as separate raters.")
    if report.dropped:
        lines.append(
            "Some merged labels lost a leaf that the taxonomy has since dropped or split: "
            f"{leaf_counts(report.dropped)}. The history keeps them as they were."
        )
    if report.requeued:
        lines.append(f"{counted(report.requeued, 'label')} went back to be done again.")
    if report.unmapped:
        lines.append(
            f"Some labels use what the project's taxonomy lacks: {leaf_counts(report.unmapped)}. "
            "They are kept as they are until you run `atlabel taxonomy update FILE --map OLD=NEW`. "
            "FILE may be the version in use."
        )
    return lines


def _no_labels_line(file: MergedFile) -> str:
    if file["known_labels"]:
        line = f"{file['file']} brought no new labels: all that it holds were here already."
    else:
        line = f"{file['file']} brought no labels: it holds none."
    if file["drafts"]:
        line += f" It has {counted(file['drafts'], 'draft')}, begun but never saved."
    if file["bundle_for"]:
        line += (
            f" If {file['bundle_for']} has labelled more, ask them to open the bundle once more, "
            "quit atlabel, and send the file again."
        )
    return line
