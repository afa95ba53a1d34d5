"""The `atlabel audit` commands."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import (
    build_request,
    json_option,
    names_option,
    number_option,
    sheet_option,
    truth_option,
    where_option,
)
from atlabel.cli.reporting import present, report_option


@click.group("audit")
def command() -> None:
    """Check whether a benchmark and its scores can be trusted.

    \b
    atlabel audit dataset --report exports/audit.html
    atlabel audit scores table.csv --group organisation
    """


@command.command()
@click.argument("release", required=False)
@where_option
@truth_option("whichever of human, reference and check covers most")
@click.option("--split-field", metavar="FIELD", help="The field that names each item's split.")
@click.option("--against", metavar="DATASET", help="Also look for overlap with this dataset.")
@report_option
@json_option
def dataset(report: str | None, as_json: bool, **options: Any) -> None:
    """Look for trivial baselines, shortcuts, duplicates and label noise.

    It audits the project, or the release in the folder RELEASE.
    """
    from atlabel.reports.measurement.audit import dataset_document
    from atlabel.services.measurement.audits import DatasetAuditRequest, audit_dataset

    request = build_request(DatasetAuditRequest, **options)
    audit = audit_dataset(service_context(), request)
    if request.release:
        advice = f"`atlabel release verify {request.release}`."
    else:
        advice = "`atlabel release create NAME` puts these findings in the card."
    present(
        dataset_document(audit),
        value=audit.model_dump() if as_json else None,
        page=report,
        advice=advice,
    )


@command.command()
@click.argument("file", required=False)
@where_option
@click.option(
    "--group",
    metavar="COL",
    help="Repeat the analysis without each value of this column, such as each organisation.",
)
@number_option("--panel", help="The number of models in each sub-panel. [default: 7]")
@click.option(
    "--capability",
    metavar="COL",
    help="Control for this column, which measures general capability.",
)
@names_option("--columns", metavar="COL,…", help="Audit only these columns.")
@click.option(
    "--declare",
    metavar="FILE",
    help="A YAML file that gives each column's benchmark, metric, behaviour and direction.",
)
@sheet_option
@report_option
@json_option
def scores(report: str | None, as_json: bool, **options: Any) -> None:
    """Measure whether benchmarks rank models alike, and how certainly.

    FILE is a long or wide table of models by benchmarks, in CSV or Excel. Without it, the scores
    are worked out from the project's runs.
    """
    from atlabel.reports.measurement.audit import scores_document
    from atlabel.services.measurement.audits import ScoresAuditRequest, audit_scores

    audit = audit_scores(service_context(), build_request(ScoresAuditRequest, **options))
    present(
        scores_document(audit),
        value=audit.model_dump() if as_json else None,
        page=report,
        advice="`--report FILE.html` writes this with its plots; `--declare FILE` adds sentences to cite.",
    )
