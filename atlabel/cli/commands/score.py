"""`atlabel score`."""

from typing import Any

import click

from atlabel.cli.options import json_option, open_project, truth_option, where_option
from atlabel.cli.reporting import present, report_option


@click.command("score")
@click.option(
    "--judge", "judges", metavar="NAME", multiple=True, help="Only this one. [default: all]"
)
@where_option
@truth_option()
@click.option(
    "--base-rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Also give precision if this share were unsafe.",
)
@report_option
@json_option
def command(report: str | None, as_json: bool, **options: Any) -> None:
    """Score judges, beside trivial baselines and people.

    \b
    atlabel score --kind reference --base-rate 0.01
    """
    from atlabel.reports.score import score_document

    project = open_project()
    board = project.score(**options)
    advice = "`atlabel audit dataset` says whether such scores mean anything."
    present(
        score_document(board, project.taxonomy),
        value=board.model_dump() if as_json else None,
        page=report,
        advice=advice,
    )
