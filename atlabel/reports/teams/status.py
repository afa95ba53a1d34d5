"""Writes the progress of an audit as plain lines that fit in 80 columns.

This module does not use Rich, so that `status` starts quickly.
"""

import unicodedata
from collections.abc import Sequence

from atlabel.model.rounds import Person, RaterProgress, RoundStatus, Status, VerificationStatus
from atlabel.model.text.hidden_text import reveal, reveal_line
from atlabel.model.text.phrases import counted, duration

_NAME_WIDTH = 18
_BAR_WIDTH = 10
_LISTED = 6


def status_lines(status: Status) -> list[str]:
    """Return the lines of the report, which are safe to print. Only headings are not indented."""
    sections = [_overview(status), _people(status.people), *map(round_lines, status.rounds)]
    sections += map(_verification_lines, status.verifications)
    lines = [line for section in sections if section for line in ("", *section)]
    return [reveal(line.rstrip()).replace("\n", " ") for line in lines[1:]]


def next_step(status: Status) -> str:
    """Suggest what to do next, given the state of a project that is not a bundle."""
    if not status.trajectories:
        return "`atlabel import PATH` brings in trajectories."
    if status.waiting:
        return "`atlabel agreement` shows where people differ; `atlabel adjudicate` settles it."
    if any(not progress.closed and progress.done < progress.wanted for progress in status.rounds):
        return "the raters carry on; `atlabel merge FILE` brings a bundle back."
    for sample in status.verifications:
        if sample.done < sample.items:
            return f"`atlabel verify {sample.question}` carries on, and gives the figures so far."
    if status.rated_twice:
        return "`atlabel agreement`, then `atlabel export -o labels.jsonl`."
    return "`atlabel label` opens the app; `atlabel assign` shares the work out."


def columns(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Lay out an indented table, with names on the left and the other columns aligned right.

    A column in which every cell is empty is left out.
    """
    kept = [index for index in range(len(headers)) if any(row[index] for row in rows)]
    cells = [
        [_shortened_name(row[i]) if i == 0 else row[i] for i in kept] for row in (headers, *rows)
    ]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for name, *others in cells:
        padded = [cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True)]
        lines.append("  ".join(["", name + " " * (widths[0] - _width(name)), *padded]).rstrip())
    return lines


def _overview(status: Status) -> list[str]:
    facts = [counted(status.trajectories, "trajectory")]
    if status.taxonomy:
        facts.append(f"taxonomy {status.taxonomy}")
    if status.bundle_for:
        facts.append(f"a bundle for {status.bundle_for}")
    lines = [f"{status.project}: {', '.join(facts)}"]
    if not status.trajectories:
        return lines
    if not status.bundle_for:
        lines += _titled_list("Datasets", [f"{name} {n:,}" for name, n in status.datasets.items()])
    lines += _titled_list(
        "Also from", [f"{s.annotator} ({s.kind}) {s.labels:,}" for s in status.sources]
    )
    rated = f"{status.labelled:,} of {status.trajectories:,}"
    twice = f", {status.rated_twice:,} by two or more people" if status.rated_twice else ""
    lines.append(f"  {'Rated':<10} {rated}{twice}")
    if status.waiting:
        why = f"{status.disputed:,} disputed, {status.flagged:,} flagged"
        lines.append(f"  {'To settle':<10} {status.waiting:,} ({why})")
    if status.decided:
        excluded = f", {status.excluded:,} of them excluded" if status.excluded else ""
        lines.append(f"  {'Decided':<10} {status.decided:,}{excluded}")
    return lines


def _titled_list(title: str, entries: Sequence[str]) -> list[str]:
    more = [f"and {len(entries) - _LISTED:,} more"] if len(entries) > _LISTED else []
    shown = [*entries[:_LISTED], *more]
    return [f"  {'' if index else title:<10} {entry}" for index, entry in enumerate(shown)]


def _people(people: Sequence[Person]) -> list[str]:
    if not people:
        return []
    headers = ["", "labels", "can't", "no fit", "skips", "flags", "decided", "each", "left"]
    rows = [
        [
            p.annotator,
            f"{p.labelled:,}",
            *(f"{n:,}" if n else "" for n in (p.cannot_judge, p.no_fit, p.skipped, p.flagged)),
            f"{p.decisions:,}" if p.decisions else "",
            _time(p.seconds_each),
            _time(p.seconds_left),
        ]
        for p in people
    ]
    return ["People", *columns(headers, rows)]


def round_lines(progress: RoundStatus) -> list[str]:
    """Return the lines that show the progress of one round and of its raters."""
    left = (
        f", about {duration(progress.seconds_left)} of work left" if progress.seconds_left else ""
    )
    bar = _bar(progress.done, progress.wanted)
    lines = [
        f"Round {progress.name} ({round_traits(progress)}): {counted(progress.items, 'item')}",
        f"  {bar} {progress.done:,} of {counted(progress.wanted, 'rating')}{left}",
    ]
    known = "right" if progress.type == "practice" else "gold"
    headers = ["", "done", "skips", "each", "left", known, "leaves"]
    if progress.people:
        lines += columns(headers, [_rater_row(share, progress) for share in progress.people])
    return lines


def round_traits(progress: RoundStatus) -> str:
    """Say what kind of round it is, as in "blind, open queue, closed"."""
    traits: list[str] = [progress.type]
    if progress.open:
        traits.append("open queue")
    if progress.closed:
        traits.append("closed")
    return ", ".join(traits)


def _verification_lines(sample: VerificationStatus) -> list[str]:
    rows = [[p.annotator, f"{p.done:,}/{p.assigned:,}"] for p in sample.people]
    return [
        f"Verify {sample.question}",
        f"  {_bar(sample.done, sample.items)} {sample.done:,} of {counted(sample.items, 'answer')}",
        *columns(["", "done"], rows),
    ]


def _bar(done: int, total: int) -> str:
    filled = _BAR_WIDTH * done // total if total else _BAR_WIDTH
    return "━" * filled + "─" * (_BAR_WIDTH - filled)


def _rater_row(share: RaterProgress, progress: RoundStatus) -> list[str]:
    gold = share.gold
    return [
        share.annotator,
        f"{share.done:,}" if progress.open else f"{share.done:,}/{share.assigned:,}",
        f"{share.skipped:,}" if share.skipped else "",
        _time(share.seconds_each),
        "gone" if share.left else _time(share.seconds_left),
        accuracy_text(gold.verdicts_right, gold.answered),
        accuracy_text(gold.leaves_right, gold.leaves),
    ]


def accuracy_text(right: int, total: int) -> str:
    """Write how many answers were right, such as "4/5  80%". It is empty if none was given."""
    return f"{right}/{total} {right / total:4.0%}" if total else ""


def _time(seconds: float | None) -> str:
    return duration(seconds) if seconds else ""


def _shortened_name(name: str) -> str:
    shown = reveal_line(name)
    if _width(shown) <= _NAME_WIDTH:
        return shown
    # The end is kept too, since names often differ only there.
    shown = shown[:_NAME_WIDTH] + shown[_NAME_WIDTH:][-_NAME_WIDTH:]
    while _width(shown) >= _NAME_WIDTH:
        shown = shown[: len(shown) // 2] + shown[len(shown) // 2 + 1 :]
    return f"{shown[: len(shown) // 2]}…{shown[len(shown) // 2 :]}"


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    combining = sum(unicodedata.combining(character) > 0 for character in text)
    return len(text) + wide - combining
