"""The `atlabel export` command."""

import sys
from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, kinds_option, where_option
from atlabel.cli.output import print_json, say, suggest, warn
from atlabel.model.errors import AtlabelError


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="Write to this file, or to standard output if it is -.",
)
@click.option(
    "--format",
    metavar="FORMAT",
    help="Write jsonl, atbench, csv, xlsx, parquet, ratings, openai or atif. [default: from the extension]",
)
@where_option
@kinds_option(
    "Use labels of this kind. Repeat it to fall back on others. [default: human, then reference]"
)
@click.option(
    "--labelled-only", is_flag=True, help="Leave out the trajectories that have no final verdict."
)
@json_option
def command(output: str, as_json: bool, **options: Any) -> None:
    """Write trajectories and their labels to a file.

    \b
    jsonl    .jsonl    everything, with each label's history; it imports back whole
    atbench  .json     ATBench's records, with the final label
    csv      .csv      a row for each trajectory, with the final label
    xlsx     .xlsx     the csv and ratings tables, as two sheets
    parquet  .parquet  the csv table, with the messages
    ratings            CSV with a row for each individual rating
    openai             OpenAI chat messages
    atif               Harbor's ATIF; name a folder to get a file for each

    Add .gz or .zst to the name to compress the file. Where raters differ, an adjudicator's decision
    stands, or else the label with most votes. A tie is left empty and reported.

    \b
    atlabel export -o audit.jsonl
    atlabel export -o unsafe.json --where verdict:unsafe
    atlabel export -o - --format openai | jq .messages
    """
    from atlabel.reports.publishing.export import export_summary, export_warnings
    from atlabel.services.publishing.exports import ExportRequest, export_trajectories

    piped = output == "-"
    if piped and as_json:
        raise AtlabelError("--json and -o - both need standard output. Choose one.")
    if piped and sys.stdout.isatty():
        raise AtlabelError("Raw trajectories could act on a terminal. Pipe them, or name a file.")
    request = build_request(ExportRequest, output=sys.stdout.buffer if piped else output, **options)
    report = export_trajectories(service_context(), request.model_copy(update={"workers": None}))
    if as_json:
        print_json(report.to_json())
    elif piped:
        warn("\n".join(export_summary(report)))
    else:
        say("\n".join(export_summary(report)))
    for line in export_warnings(report):
        warn(line)
    if report.tied:
        suggest("settle the ties with `atlabel adjudicate`.")
    elif not (report.labelled or piped):
        suggest("`atlabel label` gives them verdicts.")
    elif not piped:
        suggest("`atlabel release create NAME` cuts a release that others can verify.")
