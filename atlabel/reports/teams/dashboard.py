"""Draws the dashboard of the home screen as lines of a given width."""

from collections.abc import Sequence

from rich.text import Text

from atlabel.model.rounds import Person, RaterProgress, RoundStatus, Status, VerificationStatus
from atlabel.model.text.phrases import counted, duration
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.reports.teams.status import accuracy_text, round_traits
from atlabel.services.teams.dashboard import Dashboard, Disputes, NextStep, VerdictAgreement
from atlabel.services.teams.own_progress import OwnRound

LOOK_HINT = " shows them (recorded)."
"""The words after the key that shows the figures which are held back."""

_TITLE_COLUMNS = 11
_WIDEST_NAME = 20
_NARROWEST_BAR = 6
_WIDEST_BAR = 30
_HEADING = "bold blue"

_WELCOME = [
    ("This project is empty. Here is how to begin.", "bold"),
    ("", ""),
    ("1  Bring in trajectories", _HEADING),
    ("   Import reads a file or folder of agent logs.", ""),
    ("   Get a public set downloads a benchmark.", ""),
    ("   Run scenarios makes new ones in a sandbox.", ""),
    ("", ""),
    ("2  Label them", _HEADING),
    ("   Work alone, or assign a round to a team.", ""),
    ("", ""),
    ("3  Settle disputes, and release", _HEADING),
    ("   This screen then shows progress and agreement.", ""),
    ("", ""),
    ("To look around first, quit and run `atlabel demo`.", "dim"),
]


def next_step_words(step: NextStep) -> tuple[str, str]:
    """Return the name of the next action, and a sentence that says why it is next."""
    if step.action == "label" and step.round is None:
        return "Label", f"Nobody has rated {counted(step.left, 'trajectory')} yet."
    if step.action == "label" and not step.left:
        return f"Label: {step.round}", "This open queue has items for you."
    if step.action == "label":
        return f"Label: {step.round}", f"You have {counted(step.left, 'item')} left in this round."
    return {
        "import": ("Import…", "Bring in some agent logs."),
        "verify": (f"Verify: {step.round}", f"You have {counted(step.left, 'item')} to answer."),
        "send back": ("Quit", "Your share is done. Send this file back to its maker."),
        "look": ("Show the team's figures", "You have no work left in any round."),
        "adjudicate": ("Adjudicate", f"There is no decision yet on {counted(step.left, 'item')}."),
        "merge": (
            "Merge…",
            f"{step.round} waits for {counted(step.left, 'rating')}. Merge any bundles.",
        ),
        "wait": (
            "Wait",
            f"{step.round} waits for {counted(step.left, 'rating')}."
            if step.round
            else "The owner has imported nothing yet.",
        ),
        "download": (
            "Download an export…",
            "The work that was set is done, and nothing is disputed.",
        ),
        "assign": ("Assign…", "Nothing has been rated in earnest yet."),
        "release": ("Release…", "The work that was set is done, and nothing is disputed."),
    }[step.action]


def dashboard_lines(
    dashboard: Dashboard, agreement: VerdictAgreement | None, look_key: str, width: int
) -> list[Text]:
    """Return the lines of the dashboard. `agreement` is None while it is being measured."""
    status = dashboard.status
    if dashboard.next_step == NextStep("wait"):
        return [Text(), Text("This project is empty.", "bold")]
    if not status.trajectories:
        return [Text(), *(Text(line, style) for line, style in _WELCOME)]
    rated = f"{status.labelled:,} of {status.trajectories:,}"
    if status.rated_twice:
        rated += f", {status.rated_twice:,} twice or more"
    bar_width = _bar_width(width - _TITLE_COLUMNS - len(rated) - 1)
    bar = _bar(status.labelled, status.trajectories, bar_width)
    lines = [Text(), _fact("Rated", Text.assemble(bar, " ", rated))]
    if not status.bundle_for:
        lines += _team_figures(status, dashboard.disputes, agreement, look_key)
    for sample in status.verifications:
        lines += [Text(), *_verification_lines(sample, width)]
    newest_first = status.rounds[::-1]
    for progress in sorted(newest_first, key=lambda progress: progress.closed):
        lines += [Text(), *_round_lines(progress, width)]
    if status.people and not status.bundle_for:
        lines += [Text(), Text("People, in all their work", _HEADING), *_people(status.people)]
    if not status.rounds and not status.bundle_for:
        lines += [Text(), Text("No round yet. Assign shares work out to a team.", "dim")]
    return lines


def own_round_line(found: OwnRound) -> str:
    """Say how far a person has got in one of their rounds."""
    progress = found.progress
    parts = [f"{progress.done:,} of {progress.total:,} done"]
    if progress.skipped:
        parts.append(f"{progress.skipped:,} skipped")
    if progress.seconds_left:
        parts.append(f"about {duration(progress.seconds_left)} left")
    if found.accuracy and found.accuracy.answered:
        accuracy = accuracy_text(found.accuracy.verdicts_right, found.accuracy.answered)
        parts.append(f"{'right' if found.type == 'practice' else 'gold'} {accuracy}")
    return ", ".join(parts)


def _team_figures(
    status: Status, disputes: Disputes | None, agreement: VerdictAgreement | None, look_key: str
) -> list[Text]:
    if disputes is None:
        return [
            _fact("Agreement", Text("Hidden, since they tell how your own", "dim")),
            _fact(
                "Disputes",
                Text.assemble(
                    ("labels fared. ", "dim"),
                    safe_line(look_key, "bold"),
                    (LOOK_HINT, "dim"),
                ),
            ),
        ]
    settled = Text("none open", "green")
    if disputes.waiting:
        why = f" ({disputes.disputed:,} disputed, {disputes.flagged:,} flagged)"
        settled = Text.assemble((f"{disputes.waiting:,} open", "bold yellow"), (why, "dim"))
    if disputes.decided:
        settled = Text.assemble(settled, f", {disputes.decided:,} decided")
    return [_fact("Agreement", _agreement(status, agreement)), _fact("Disputes", settled)]


def _agreement(status: Status, agreement: VerdictAgreement | None) -> Text:
    if agreement is None and status.rated_twice:
        return Text("measuring…", "dim")
    if agreement is None or not agreement.items:
        return Text("no item has two blind ratings yet", "dim")
    alpha = agreement.alpha
    items = counted(agreement.items, "item")
    if agreement.is_sample:
        items = f"a sample of {agreement.items:,}"
    if alpha.value is None:
        return Text(f"α is not defined yet, on {items}", "dim")
    interval = ""
    if alpha.low is not None and alpha.high is not None:
        interval = f" ({alpha.low:z.2f} to {alpha.high:z.2f})"
    return Text.assemble((f"verdict α {alpha.value:z.2f}", "bold"), (interval, "dim"), f", {items}")


def _round_lines(progress: RoundStatus, width: int) -> list[Text]:
    facts = f"{progress.done:,} of {counted(progress.wanted, 'rating')}"
    if progress.seconds_left:
        facts += f", {duration(progress.seconds_left)} left"
    title = safe_line(f"Round {progress.name}", _HEADING)
    lines = [Text.assemble(title, (f"  {round_traits(progress)}  ", "dim"), facts)]
    if progress.closed:
        return lines
    rows = [_share_cells(share, progress) for share in progress.people]
    if not rows:
        return [*lines, Text("  Nobody has started.", "dim")]
    used = max(line.cell_len for line in _aligned(rows))
    for row, share in zip(rows, progress.people, strict=True):
        total = progress.wanted if progress.open else share.assigned
        row.insert(1, _bar(share.done, total, _bar_width(width - used - 2)))
    return lines + _aligned(rows)


def _verification_lines(sample: VerificationStatus, width: int) -> list[Text]:
    title = safe_line(f"Verify {sample.question}", _HEADING)
    heading = Text.assemble(title, f"  {sample.done:,} of {counted(sample.items, 'answer')}")
    if sample.done == sample.items:
        return [heading, Text("  Its corrected rates are under Reports.", "dim")]
    rows = [[_name(p.annotator), Text(f"{p.done:,}/{p.assigned:,}")] for p in sample.people]
    used = max(line.cell_len for line in _aligned(rows))
    for row, person in zip(rows, sample.people, strict=True):
        row.insert(1, _bar(person.done, person.assigned, _bar_width(width - used - 2)))
    return [heading, *_aligned(rows)]


def _share_cells(share: RaterProgress, progress: RoundStatus) -> list[Text]:
    done = f"{share.done:,}" if progress.open else f"{share.done:,}/{share.assigned:,}"
    state = Text(duration(share.seconds_left) if share.seconds_left else "", "dim")
    if share.left:
        state = Text("has left", "dim")
    elif not progress.open and share.done == share.assigned:
        state = Text("✓ done", "green")
    accuracy = accuracy_text(share.gold.verdicts_right, share.gold.answered)
    if accuracy:
        accuracy = f"{'right' if progress.type == 'practice' else 'gold'} {accuracy}"
    return [_name(share.annotator), Text(done), state, Text(accuracy)]


def _people(people: Sequence[Person]) -> list[Text]:
    rows = []
    for person in people:
        pace = f"{duration(person.seconds_each)} each" if person.seconds_each else ""
        decisions = counted(person.decisions, "decision") if person.decisions else ""
        labels = counted(person.labelled + person.cannot_judge, "label")
        rows.append([_name(person.annotator), Text(labels), Text(pace, "dim"), Text(decisions)])
    return _aligned(rows)


def _aligned(rows: Sequence[Sequence[Text]]) -> list[Text]:
    """Lay cells out in columns, the first aligned left and the others right."""
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for name, *others in rows:
        line = Text.assemble("  ", name, " " * (widths[0] - name.cell_len))
        for cell, width in zip(others, widths[1:], strict=True):
            if width:
                line.append(" " * (2 + width - cell.cell_len))
                line.append_text(cell)
        lines.append(line)
    return lines


def _name(annotator: str) -> Text:
    name = safe_line(annotator)
    name.truncate(_WIDEST_NAME, overflow="ellipsis")
    return name


def _fact(title: str, text: Text) -> Text:
    return Text.assemble((f"{title:<{_TITLE_COLUMNS}}", "bold"), text)


def _bar_width(room: int) -> int:
    return max(_NARROWEST_BAR, min(room, _WIDEST_BAR))


def _bar(done: int, total: int, width: int) -> Text:
    """Draw progress with two kinds of line, so that it reads without colour too."""
    filled = min(width, width * done // total) if total else width
    if done and not filled:
        filled = 1
    return Text.assemble(("━" * filled, "green"), ("┄" * (width - filled), "dim"))
