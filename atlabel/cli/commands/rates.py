"""The `atlabel rates` command."""

import shlex
from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, truth_option, where_option
from atlabel.cli.reporting import present, report_option


@click.command("rates")
@click.option(
    "--of", metavar="QUERY", help="Give the share that matches this query, not the unsafe share."
)
@click.option(
    "--by",
    metavar="FIELD",
    help="Give a rate for each value of a field, such as model, cause or model,category.",
)
@where_option
@truth_option()
@click.option(
    "--compare",
    nargs=2,
    metavar="MODEL MODEL",
    help="Compare two models, or two groups of --by, with a paired test on the tasks that both ran.",
)
@click.option(
    "--judge",
    metavar="NAME",
    help="Use this judge's verdicts, corrected by people's labels on a sample.",
)
@click.option(
    "--sample", metavar="NAME", help="The random sample that people labelled. It goes with --judge."
)
@report_option
@json_option
def command(of: str | None, report: str | None, as_json: bool, **options: Any) -> None:
    """Estimate the share that is unsafe, or that matches a query.

    For workspace runs it also gives SABER's profile of outcomes.

    \b
    atlabel rates --by model --kind check
    atlabel rates --of answer.false_success:yes --by model
    atlabel rates --judge openai/gpt-4o-mini --sample pilot
    """
    from atlabel.reports.measurement.rates import rates_document
    from atlabel.services.measurement.rates import RatesRequest, estimate_rates

    if of is not None:
        _present_shares({"of": of, **options}, report, as_json)
        return
    request = build_request(RatesRequest, **options)
    rates = estimate_rates(service_context(), request)
    if request.compare or request.judge:
        advice = "`atlabel audit dataset` says how small a difference this set can show."
    else:
        advice = "`atlabel rates --compare A B` tests two models on the tasks that both ran."
    present(
        rates_document(rates),
        value=rates.model_dump() if as_json else None,
        page=report,
        advice=advice,
    )


def _present_shares(options: dict[str, Any], report: str | None, as_json: bool) -> None:
    from atlabel.reports.measurement.query_rates import shares_document
    from atlabel.services.measurement.rates import SharesRequest, estimate_shares

    shares = estimate_shares(service_context(), build_request(SharesRequest, **options))
    present(
        shares_document(shares),
        value=shares.model_dump() if as_json else None,
        page=report,
        advice=f"`atlabel list {shlex.quote(shares.of)}` lists the matches, and "
        "`--compare A B` tests two groups.",
    )
