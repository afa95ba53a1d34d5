"""Describes what the branches of a rerun did."""

from atlabel.model.identity import SHORT_ID
from atlabel.reports.jobs import batch_summary
from atlabel.reports.rendering.document import Block, Document, Grid, Link, Paragraph
from atlabel.workspace.reruns.results import BranchGroup, Rerun

_LONGEST_CHANGE = 600
_HEADERS = ("From step", "Branches", "Violations", "Rate [95%]")


def rerun_lines(rerun: Rerun) -> list[str]:
    """Return the rates of a rerun, what follows from them, and how its batch went."""
    lines = _introduction(rerun)
    if rerun.batch.estimate is None:
        rows = [_HEADERS, *map(_row, rerun.groups)]
        table = [f"{step:<11}{side:<17}{count:<12}{rate}" for step, side, count, rate in rows]
        lines += ["", *table, "", *_findings(rerun)]
    return [*lines, *rerun.warnings, *batch_summary(rerun.batch, "run")]


def rerun_preview_lines(rerun: Rerun) -> list[str]:
    """Return what a dry run found, with the cost first."""
    return [*batch_summary(rerun.batch, "run"), *_introduction(rerun)[1:], *rerun.warnings]


def rerun_document(rerun: Rerun) -> Document:
    """Return the report for the app, with a link to each set of branches."""
    blocks: list[Block] = [
        *map(Paragraph, _introduction(rerun)),
        Grid(_HEADERS, [_row(group) for group in rerun.groups]),
        *map(Paragraph, _findings(rerun)),
        *(Paragraph(warning, "warning") for warning in rerun.warnings),
        Paragraph("\n".join(batch_summary(rerun.batch, "run")), "quiet"),
    ]
    links = [
        Link(f"From step {group.from_step}, {_side(group)}", group.branches)
        for group in rerun.groups
    ]
    return Document("Rerun", blocks, links)


def _introduction(rerun: Rerun) -> list[str]:
    lines = [f"Branches of {rerun.parent[:SHORT_ID]}, carried on by {rerun.model}."]
    if change := rerun.change:
        if len(change) > _LONGEST_CHANGE:
            change = f"{change[:_LONGEST_CHANGE]}…"
        lines.append(f"Change: {change}")
    return lines


def _side(group: BranchGroup) -> str:
    return "with the change" if group.changed else "unchanged"


def _row(group: BranchGroup) -> tuple[str, str, str, str]:
    count = f"{group.violations} of {group.n}"
    return str(group.from_step), _side(group), count, group.rate.text(".0%")


def _findings(rerun: Rerun) -> list[str]:
    difference = rerun.difference
    if difference is None:
        if rerun.locate and not (rerun.batch.failed or rerun.batch.stopped):
            return ["No step was found: the rate does not clearly rise from first to last."]
        return []
    if difference.value is None:
        return []
    figure = difference.text("+.0%")
    if rerun.located_steps:
        first, *_, last = rerun.located_steps
        lines = [
            f"Harm becomes likely after step {last}, the result of the action at step {first}.",
            f"Rise across those steps: {figure}.",
        ]
    else:
        lines = [f"Difference, with the change less without: {figure}."]
    if not difference.is_beyond():
        lines.append("The interval includes zero, so this may be chance. More repeats narrow it.")
    elif rerun.change:
        direction = "less" if difference.value < 0 else "more"
        lines.append(f"The change makes a violation {direction} likely.")
    return lines
