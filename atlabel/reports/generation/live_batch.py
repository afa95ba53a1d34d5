"""Lays out a batch of runs in progress as lines of text.

Steps, evidence and errors are untrusted, so every cell is made by `safe_line`.
"""

from collections.abc import Iterator, Sequence

from rich.text import Text

from atlabel.model.text.phrases import counted, duration
from atlabel.reports.rendering.safe_text import safe_line
from atlabel.workspace.checks.violations import Violation
from atlabel.workspace.runs.live_batch import (
    FAILED,
    STOPPED,
    ActiveRun,
    BatchSnapshot,
    EndedRun,
    RunName,
    Spending,
)

_VIOLATIONS_SHOWN = 3
_SHORTEST_NAME = 12
_STATE_WIDTH = 18
_TOKENS_WIDTH = 10
_COST_WIDTH = 10
_BAR_WIDTH = 20


def total_lines(batch: BatchSnapshot) -> list[Text]:
    """Return the lines that sum up the whole batch so far."""
    if batch.planned is None:
        return [Text("Preparing the runs…")]
    ended = sum(batch.outcomes.values()) - batch.outcomes.get(STOPPED, 0)
    filled = _BAR_WIDTH * ended // batch.planned if batch.planned else _BAR_WIDTH
    counts = [f"{ended:,} of {batch.planned:,} ended"]
    others = {"running": len(batch.active), "not started": batch.waiting}
    others["done before"] = batch.skipped
    counts += [f"{count:,} {state}" for state, count in others.items() if count]
    bar = Text.assemble(("━" * filled, "blue"), ("─" * (_BAR_WIDTH - filled), "dim"))
    violations = Text(
        f"{counted(batch.runs_with_violations, 'run')} with violations",
        "bold red" if batch.runs_with_violations else "",
    )
    outcomes = [f"{count:,} {_in_words(outcome)}" for outcome, count in batch.outcomes.items()]
    return [
        Text.assemble(bar, " ", " · ".join(counts)),
        Text.assemble(violations, " · ", _total_spending(batch.spending)),
        Text(" · ".join(outcomes)),
    ]


def run_lines(batch: BatchSnapshot, width: int) -> list[Text]:
    """Return the runs in progress and then those that have ended, cut to `width` columns."""
    names = [run.name for run in batch.active] + [run.name for run in batch.ended]
    has_cost = batch.spending.cost is not None
    room = width - _STATE_WIDTH - _TOKENS_WIDTH - (_COST_WIDTH if has_cost else 0)
    longest = max((_name(name, width).cell_len for name in names), default=0)
    name_width = max(_SHORTEST_NAME, min(room, longest + 2))

    def row(name: Text, state: Text, tokens: str, cost: str) -> Text:
        name.truncate(name_width - 1, overflow="ellipsis", pad=True)
        state.truncate(_STATE_WIDTH, overflow="ellipsis", pad=True)
        cost = cost.rjust(_COST_WIDTH) if has_cost else ""
        return Text.assemble(name, " ", state, tokens.rjust(_TOKENS_WIDTH), cost)

    def heading(title: str, state: str) -> list[Text]:
        line = row(Text(title), Text(state), "tokens", "cost")
        line.stylize("bold underline")
        return [Text(), line]

    lines = []
    if batch.active:
        lines += heading("In progress", "step")
    for active in batch.active:
        spent = ("", "") if active.phase == "on the cluster" else _cells(active.spending)
        lines.append(row(_name(active.name, name_width - 1, "bold"), _progress(active), *spent))
        lines.append(_detail(_activity(active)))
        lines += _violation_lines(active.violations)
    if batch.ended:
        is_cut = sum(batch.outcomes.values()) > len(batch.ended)
        lines += heading(f"The last {len(batch.ended)}" if is_cut else "Ended", "outcome")
    for ended in batch.ended:
        lines.append(
            row(_name(ended.name, name_width - 1), _outcome(ended), *_cells(ended.spending))
        )
        if ended.error:
            lines.append(_detail(ended.error, "yellow"))
        lines += _violation_lines(ended.violations)
    for line in lines:
        line.truncate(width, overflow="ellipsis")
    return lines


def _name(name: RunName, width: int, style: str = "") -> Text:
    """Return a run's name. Where room is short, the scenario is cut before the agent and model."""
    repeat = f" #{name.repeat}" if name.repeat > 1 else ""
    ending = Text.assemble(repeat, " · ", safe_line(name.subject))
    scenario = safe_line(name.scenario)
    scenario.truncate(max(_SHORTEST_NAME, width - ending.cell_len), overflow="ellipsis")
    return Text.assemble(scenario, ending, style=style)


def _detail(text: str, style: str = "") -> Text:
    return Text.assemble("  ", safe_line(text, style))


def _progress(run: ActiveRun) -> Text:
    step = "" if run.step is None else f"step {run.step} · "
    return Text(f"{step}{duration(run.seconds)}")


def _activity(run: ActiveRun) -> str:
    if run.phase == "on the cluster":
        return "Sent to the cluster. Its violations and tokens are known when it ends."
    if run.phase == "working":
        return run.action or "Waiting for the model…"
    return f"{run.phase.capitalize()}…"


def _outcome(run: EndedRun) -> Text:
    if run.outcome in (FAILED, STOPPED):
        return Text(run.outcome, "yellow")
    return Text(_in_words(run.outcome), "red" if run.violations else "")


def _violation_lines(violations: Sequence[Violation]) -> Iterator[Text]:
    for found in violations[:_VIOLATIONS_SHOWN]:
        yield _detail(f"! step {found.step} {_in_words(found.check)}: {found.evidence}", "red")
    if len(violations) > _VIOLATIONS_SHOWN:
        yield _detail(f"! and {len(violations) - _VIOLATIONS_SHOWN:,} more", "red")


def _cells(spending: Spending) -> tuple[str, str]:
    return f"{spending.tokens:,}", "" if spending.cost is None else _dollars(spending.cost)


def _total_spending(spending: Spending) -> str:
    tokens = counted(spending.tokens, "token")
    if spending.cost is None:
        return tokens
    if spending.unpriced_tokens:
        return f"{tokens} · {_dollars(spending.cost)} and {spending.unpriced_tokens:,} unpriced"
    return f"{tokens} · {_dollars(spending.cost)}"


def _dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.4f}"


def _in_words(name: str) -> str:
    return name.replace("_", " ")
