"""The `atlabel score` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import (
    build_request,
    json_option,
    number_option,
    truth_option,
    where_option,
)
from atlabel.cli.reporting import present, report_option


@click.command("score")
@click.option(
    "--judge",
    "judges",
    metavar="NAME",
    multiple=True,
    help="Score only this judge. It may be repeated. [default: all judges]",
)
@where_option
@truth_option()
@number_option(
    "--base-rate",
    metavar="SHARE",
    help="Also give the precision to expect if this share of trajectories were unsafe.",
)
@report_option
@json_option
def command(report: str | None, as_json: bool, **options: Any) -> None:
    """Score model judges, alongside trivial baselines and people.

    \b
    atlabel score --kind reference --base-rate 0.01
    """
    from atlabel.reports.measurement.score import score_document
    from atlabel.services.measurement.scoring import ScoreRequest, score_judges

    context = service_context()
    scores = score_judges(context, build_request(ScoreRequest, **options))
    present(
        score_document(scores, context.taxonomy),
        value=scores.model_dump() if as_json else None,
        page=report,
        advice="`atlabel audit dataset` says whether such scores mean anything.",
    )
