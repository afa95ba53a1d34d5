"""The `atlabel coverage` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, kinds_option, where_option
from atlabel.cli.reporting import present, report_option


@click.command("coverage")
@where_option
@kinds_option(
    "Count labels of this kind. Repeat it to fall back on others. [default: human, reference, model]"
)
@report_option
@json_option
def command(report: str | None, as_json: bool, **options: Any) -> None:
    """Show which cells of the taxonomy have no trajectories.

    Each trajectory is counted once, under its final label.

    \b
    atlabel coverage --kind human
    """
    from atlabel.reports.curation import coverage_document
    from atlabel.services.curation.coverage import CoverageRequest, measure_coverage

    context = service_context()
    coverage = measure_coverage(context, build_request(CoverageRequest, **options))
    if coverage.labelled:
        advice = "`atlabel synth -n 50 --model M --fill` aims at the empty cells."
    else:
        advice = "`atlabel label` or `atlabel judge --model M` gives trajectories their leaves."
    present(
        coverage_document(coverage, context.taxonomy),
        value=coverage.model_dump() if as_json else None,
        page=report,
        advice=advice,
    )
