"""Describes the result of an import in lines of text."""

from atlabel.formats.io.json_values import as_text
from atlabel.ingest.import_report import ImportReport, Preview, ReadingWarning, Rejection
from atlabel.model.identity import SHORT_ID
from atlabel.model.text.phrases import counted, list_counts
from atlabel.model.trajectory import Step
from atlabel.model.views.speakers import describe_speaker
from atlabel.reports.trajectories.rereading import (
    former_part_lines,
    moved_label_lines,
    outdated_pack_lines,
)

_MAX_LINES = 20
_PREVIEW_WIDTH = 79


def import_summary(report: ImportReport, *, dry_run: bool = False) -> list[str]:
    """Return the lines that count what an import added. A dry run also lists each file."""
    lines = []
    if dry_run:
        lines += _truncate(
            [f"{file}: {list_counts(counts)}" for file, counts in report.files.items()], 40
        )
    for preview in report.previews:
        lines += [*_preview_lines(preview), ""]
    done = f"{'Would import' if dry_run else 'Imported'} {counted(report.imported, 'trajectory')}"
    parts = [f"{done} and {counted(report.labels, 'label')}" if report.labels else done]
    if report.versions:
        parts.append(f"{report.versions:,} of them longer versions of logs imported before")
    if report.updated:
        parts.append(f"{report.updated:,} {'to be ' if dry_run else ''}updated by a new reading")
    if report.grown:
        parts.append(f"{counted(report.grown, 'followed log')} with new steps")
    if unchanged := report.skipped - report.updated - report.grown:
        parts.append(f"{unchanged:,} already there")
    if report.warned:
        parts.append(f"{report.warned:,} not fully understood")
    if report.rejected:
        parts.append(f"{report.rejected:,} rejected")
    lines.append(f"{'; '.join(parts)}.")
    if report.formats:
        lines.append(f"Read as: {list_counts(report.formats)}.")
    return lines + moved_label_lines(report.moved) + outdated_pack_lines(report.packs_to_rerun)


def follow_notice(report: ImportReport) -> str:
    """Return what to tell a rater after followed logs were read. New steps need no words.

    It names no file, because the rater may be blind.
    """
    sentences = []
    if report.imported:
        sentences.append(f"{counted(report.imported, 'new trajectory')} arrived.")
    if report.rejected:
        sentences.append(
            f"{counted(report.rejected, 'record')} could not be read. "
            "`atlabel import --dry-run` on the logs shows why."
        )
    if report.moved.marks_lost:
        sentences.append(f"Check {counted(report.moved.marks_lost, 'mark')} whose text is gone.")
    return " ".join(sentences)


def labels_summary(report: ImportReport) -> str:
    """Return the sentence that counts what an import of labels added."""
    imported = counted(report.imported, "label")
    return f"Imported {imported}; {report.skipped:,} already there; {report.rejected:,} rejected."


def import_complaints(report: ImportReport) -> list[str]:
    """Return a line for each rejected record, each remark and each file that was passed over."""
    lines = _truncate([_error_line(error) for error in report.errors])
    lines += _truncate([f"Note: {file}: {text}" for text, file in report.warnings.items()])
    lines += _truncate(former_part_lines(report.former_parts))
    if report.ignored:
        lines.append(f"Passed over {counted(len(report.ignored), 'file')} with no trajectories:")
        lines += _truncate([f"  {file}: {reason}" for file, reason in report.ignored.items()])
    if report.warned:
        lines += _truncate(_warning_lines(report.reading_warnings))
        lines.append(
            "Do not trust such a transcript: the warning stays on it. Name the file's format with "
            "`format`, or its fields and speakers with `mapping`. `dry_run` previews either."
        )
    return lines


def _warning_lines(warnings: list[ReadingWarning]) -> list[str]:
    """Return the warnings of each file's first doubtful trajectory, and count its other ones."""
    files: dict[str, dict[str, list[str]]] = {}
    for file, trajectory, message in warnings:
        files.setdefault(file, {}).setdefault(trajectory, []).append(message)
    lines = []
    for file, trajectories in files.items():
        (first, messages), *others = trajectories.items()
        which = f"{first[:SHORT_ID]} and {len(others):,} more" if others else first[:SHORT_ID]
        lines.append(f"Warning: {file} was not fully understood (trajectory {which}):")
        lines += [f"  {message}" for message in messages]
    return lines


def _preview_lines(preview: Preview) -> list[str]:
    summary = preview.summary
    lines = [f"{summary.source_id or summary.id[:SHORT_ID]} has {counted(summary.steps, 'step')}:"]
    for index, step in enumerate(preview.steps):
        line = " ".join(f"{index} {describe_speaker(step)}: {_in_brief(step)}".split())
        if len(line) > _PREVIEW_WIDTH - 2:
            line = line[: _PREVIEW_WIDTH - 3] + "…"
        lines.append(f"  {line}")
    return lines


def _in_brief(step: Step) -> str:
    calls = [f"calls {call.name} {as_text(call.arguments)[:200]}" for call in step.tool_calls]
    content = " ".join([*calls, step.text[:200] or step.reasoning[:200]]).strip()
    if content:
        return content
    return f"(no text; its other fields are {', '.join(step.extra)})" if step.extra else "(empty)"


def _error_line(error: Rejection) -> str:
    place = ", ".join(filter(None, [error["file"], error["where"]]))
    message = error["message"].rstrip(".")
    if not message.endswith("?"):
        message += "."
    return f"{place}: {message}"


def _truncate(lines: list[str], shown: int = _MAX_LINES) -> list[str]:
    return [*lines[:shown], "… and more: see --json."] if len(lines) > shown else lines
