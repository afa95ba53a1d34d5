"""The `atlabel list` command."""

import shutil
import sys
from collections.abc import Iterable, Mapping

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import json_option, number_option, where_option
from atlabel.cli.output import print_json_array, say, suggest, warn
from atlabel.model.identity import SHORT_ID
from atlabel.model.summary import Neighbour, Summary
from atlabel.model.text.hidden_text import reveal_line

_JSON_FIELDS = ("id", "source_id", "dataset", "model", "steps", "tool_calls")
_WIDTH_BEFORE_REQUEST = 41
_WIDTH_OF_LIKENESS = 13


@click.command("list")
@click.argument("query", nargs=-1)
@where_option
@number_option("--limit", help="List only the first N.")
@click.option("--count", is_flag=True, help="Print only the number of trajectories that match.")
@json_option
def command(
    query: tuple[str, ...], where: str | None, limit: str | None, count: bool, as_json: bool
) -> None:
    """List the trajectories that match a query.

    \b
    atlabel list tool:send_money 'steps>10'
    atlabel list 'verdict:unsafe AND NOT is:labelled' --count
    atlabel list 'result:"ignore previous" THEN tool:send_*' --json
    """
    from atlabel.services.trajectories import listing

    words = " ".join(query)
    combined = f"({words}) AND ({where})" if words and where else words or where
    context = service_context()
    if count:
        say(str(listing.count_trajectories(context, combined, limit)))
        return
    summaries = listing.list_summaries(context, combined, limit)
    nearest = listing.rank_by_likeness(context, combined)
    if as_json:
        print_json_array(_as_json(row, nearest.get(row.id)) for row in summaries)
    elif _print_table(summaries, nearest):
        suggest("`atlabel show ID`, or `atlabel label --where QUERY`.")
    elif combined:
        warn(f"No trajectory matches {combined}")
        suggest("leave a term out, or run `atlabel list` to see every trajectory.")
    else:
        warn("There is no trajectory to list.")
        suggest("`atlabel import PATH` reads logs.")


def _as_json(row: Summary, near: Neighbour | None) -> dict[str, object]:
    fields = {name: getattr(row, name) for name in _JSON_FIELDS}
    return fields if near is None else fields | {"likeness": near.likeness, "step": near.step}


def _likeness_cell(near: Neighbour | None) -> str:
    if near is None:
        return ""
    step = "" if near.step is None else f" at {near.step}"
    return f"{near.likeness:>4.0%}{step}".ljust(_WIDTH_OF_LIKENESS)


def _print_table(summaries: Iterable[Summary], nearest: Mapping[str, Neighbour]) -> int:
    """Print each row as it arrives, and count the rows."""
    likeness = "likeness".ljust(_WIDTH_OF_LIKENESS) if nearest else ""
    request_width = 100
    if sys.stdout.isatty():
        request_width = max(
            shutil.get_terminal_size().columns - _WIDTH_BEFORE_REQUEST - len(likeness), 20
        )
    printed = 0
    for row in summaries:
        if not printed:
            say(f"{'id':<{SHORT_ID}}  {likeness}{'dataset':<14}  steps  calls  request")
        say(
            f"{row.id[:SHORT_ID]}  {_likeness_cell(nearest.get(row.id))}"
            f"{reveal_line(row.dataset, 13):<14}  "
            f"{row.steps:>5}  {row.tool_calls:>5}  {reveal_line(row.request, request_width)}"
        )
        printed += 1
    return printed
