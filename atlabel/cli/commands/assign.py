"""The `atlabel assign` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import (
    build_request,
    choice_option,
    json_option,
    names_option,
    number_option,
    where_option,
)
from atlabel.cli.output import print_json, say, suggest, warn
from atlabel.model.rounds import RoundKind, as_plain
from atlabel.model.text.phrases import counted


@click.command("assign")
@click.argument("name")
@names_option("--raters", metavar="A,B", help="The people who label in this round.")
@where_option
@number_option(
    "-k",
    "--per-item",
    metavar="K",
    help="Have each item labelled by this many raters. [default: 2]",
)
@number_option(
    "--overlap",
    metavar="SHARE",
    help="Give K raters to only this share of the items, and one to the rest. [default: 1.0]",
)
@number_option("--limit", help="Assign only this many items, drawn at random.")
@click.option(
    "--stratify",
    metavar="FIELD",
    help="Give every rater a similar share of each value of this field.",
)
@number_option("--seed", help="The seed that decides who gets what. [default: 0]")
@choice_option("--type", of=RoundKind, help="What raters see, as described above. [default: blind]")
@click.option(
    "--from",
    "source",
    metavar="WHO",
    help="Take proposals and answers from this kind of label or this annotator. [default: decisions, then reference]",
)
@number_option("--gold", help="Mix in N items with known answers, which raters cannot tell apart.")
@click.option(
    "--gold-where", metavar="QUERY", help="Take the gold items from those that match this query."
)
@click.option(
    "--show-gold/--hide-gold",
    default=None,
    help="Let each rater see their own gold accuracy, or stop that. [default: hidden]",
)
@click.option(
    "--open",
    is_flag=True,
    help="Let each person take the next item that needs a rating, instead of a fixed share.",
)
@number_option(
    "--lease-minutes",
    help="Return an abandoned item to an open queue after this long. [default: 30]",
)
@names_option(
    "--remove",
    metavar="A,B",
    help="Take these raters off the round, and hand on what they have not rated.",
)
@names_option("--add", metavar="A,B", help="Add these raters to the round.")
@click.option("--close/--resume", "closed", default=None, help="End the round, or open it again.")
@json_option
def command(
    name: str,
    remove: list[str],
    add: list[str],
    closed: bool | None,
    show_gold: bool | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Share trajectories among raters in a round, or change one.

    Shares are balanced and seeded, and each person gets an order of their own. In a blind round,
    raters see no other label. In a verification round they accept or correct a label that is shown.
    In a practice round they see the answer after each item.

    \b
    atlabel assign pilot --raters ana,ben,cy --limit 200 --gold 10
    atlabel assign main --open -k 3 --where dataset:rjudge
    atlabel assign pilot --remove cy --add dee
    """
    from atlabel.reports.teams.status import round_lines
    from atlabel.services.teams import rounds

    request = build_request(rounds.AssignRequest, name=name, show_gold=show_gold, **options)
    context = service_context()
    only_changes_gold = show_gold is not None and not (request.raters or request.open)
    if remove or add or closed is not None or only_changes_gold:
        changes = rounds.RoundChangeRequest(
            name=name, remove=remove, add=add, closed=closed, show_gold=show_gold
        )
        result = rounds.change_round(context, changes)
    else:
        result = rounds.assign_round(context, request)
    if as_json:
        value = as_plain(result.round)
        if remove or add or result.unplaced:
            value.update(moved=result.moved, unplaced=result.unplaced)
        print_json(value)
        return
    say("\n".join(round_lines(result.round)))
    if result.moved:
        warn(
            f"{result.moved:,} ratings moved. Whoever gained some and works on a bundle needs a new one."
        )
    if result.unplaced:
        warn(
            f"Nobody can give {counted(result.unplaced, 'rating')}: each rater has that item "
            "already, in this round or one of another type. Bring someone in with --add."
        )
    suggest(
        "each rater runs `atlabel label`, or gets a link from `atlabel invite NAME`, or a file "
        "from `atlabel bundle --annotator NAME -o FILE`."
    )
