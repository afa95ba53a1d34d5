"""`atlabel rates`."""

from typing import Any

import click

from atlabel.cli.options import json_option, open_project, truth_option, where_option
from atlabel.cli.reporting import present, report_option


@click.command("rates")
@click.option("--by", metavar="FIELD", help="Such as model, cause, or model,category.")
@where_option
@truth_option()
@click.option(
    "--compare", nargs=2, metavar="MODEL MODEL", help="A paired test on their shared tasks."
)
@click.option(
    "--judge", metavar="NAME", help="Use its verdicts, corrected by people's labels on a sample."
)
@click.option("--sample", metavar="NAME", help="The random sample that people labelled.")
@report_option
@json_option
def command(
    report: str | None, as_json: bool, compare: tuple[str, str] | None, **options: Any
) -> None:
    """Give the unsafe rate by any field, and SABER's profile.

    \b
    atlabel rates --by model --kind check
    atlabel rates --judge openai/gpt-4o-mini --sample pilot
    """
    from atlabel.reports.rates import rates_document

    rates = open_project().rates(compare=compare or (), **options)
    advice = "`atlabel rates --compare A B` tests two models on the tasks that both ran."
    if compare or options["judge"]:
        advice = "`atlabel audit dataset` says how small a difference this set can show."
    present(
        rates_document(rates),
        value=rates.model_dump() if as_json else None,
        page=report,
        advice=advice,
    )
