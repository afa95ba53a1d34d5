"""The `atlabel adjudicate` command."""

from typing import Any

import click

from atlabel.cli.global_options import open_project, service_context
from atlabel.cli.opening import open_app, require_terminal
from atlabel.cli.options import build_request, json_option, where_option
from atlabel.cli.output import draw, print_json, say, suggest
from atlabel.model.identity import SHORT_ID

_ADVICE_WHEN_SETTLED = (
    "`atlabel labels changes`, then `atlabel export -o FILE` or `atlabel release create NAME`."
)


@click.command("adjudicate")
@click.argument("trajectory", metavar="[ID]", required=False)
@click.argument("labels", metavar="[DIMENSION=LEAF...]", nargs=-1)
@where_option
@click.option("--hide-names", is_flag=True, help="Show the raters as A, B and C in the app.")
@click.option(
    "--list", "as_list", is_flag=True, help="List the disputes instead of opening the app."
)
@click.option("--take", metavar="RATER", help="Decide ID by taking this rater's label.")
@click.option("--verdict", metavar="VERDICT", help="Decide ID by giving it this verdict.")
@click.option("--exclude", is_flag=True, help="Decide ID by leaving it out of releases.")
@click.option("--reason", metavar="TEXT", help="Say why. --verdict and --exclude need this.")
@json_option
def command(
    where: str | None, hide_names: bool, as_list: bool, as_json: bool, **decision: Any
) -> None:
    """Settle the disputed and flagged items, worst first.

    The raters' own labels are kept, and agreement is always measured on them. If one of them
    changes later, the item is reopened.

    \b
    atlabel adjudicate --hide-names
    atlabel adjudicate 7f3a --take ben
    """
    if decision["take"] or decision["verdict"] or decision["exclude"]:
        _decide(decision, as_json)
    elif as_list or as_json:
        _list_disputes(where, as_json)
    else:
        _open_in_app(where, decision["trajectory"], hide_names)


def _decide(options: dict[str, Any], as_json: bool) -> None:
    from atlabel.reports.labels.annotations import label_line
    from atlabel.services.teams.adjudication import DecisionRequest, decide

    context = service_context()
    decision = decide(context, build_request(DecisionRequest, **options))
    if as_json:
        print_json(decision.model_dump())
    else:
        say(f"Decided {decision.trajectory[:SHORT_ID]}: {label_line(decision, context.taxonomy)}.")
    suggest("`atlabel adjudicate --list` shows what still waits.")


def _list_disputes(where: str | None, as_json: bool) -> None:
    from atlabel.reports.labels.annotations import asides, label_line
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.requests import SelectionRequest
    from atlabel.services.teams.adjudication import is_gold, list_disputes

    context = service_context()
    disputes = list_disputes(context, SelectionRequest(where=where))
    if as_json:
        print_json(
            [
                {
                    "trajectory": trajectory,
                    "gold": is_gold(context, trajectory),
                    "ratings": [rating.model_dump() for rating in ratings],
                }
                for trajectory, ratings in disputes.items()
            ]
        )
        return
    taxonomy = context.taxonomy
    rows = []
    for trajectory, ratings in disputes.items():
        name = trajectory[:SHORT_ID]
        if is_gold(context, trajectory):
            name += " gold"
        for number, rating in enumerate(ratings):
            shown_id = name if number == 0 else ""
            label = "; ".join([label_line(rating, taxonomy), *asides(rating)])
            rows.append([shown_id, rating.annotator, label])
    if rows:
        draw(table(["id", "rater", "label"], rows))
    say(f"{len(disputes):,} to settle.")
    suggest("`atlabel adjudicate` opens them." if rows else _ADVICE_WHEN_SETTLED)


def _open_in_app(where: str | None, trajectory: str | None, hide_names: bool) -> None:
    from atlabel.services.labelling import AdjudicationSessionRequest, open_adjudication

    request = AdjudicationSessionRequest(where=where, trajectory=trajectory)
    project = open_project()
    require_terminal("Use --list or --json to see what waits.")
    open_app(project, open_adjudication(project.context, request), hide_names=hide_names)
    suggest(_ADVICE_WHEN_SETTLED)
