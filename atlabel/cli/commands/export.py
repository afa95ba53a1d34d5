"""`atlabel export`."""

import sys

import click

from atlabel.cli.options import json_option, kinds_option, open_project, where_option
from atlabel.cli.output import print_json, say, suggest, warn
from atlabel.model.errors import AtlabelError


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE", help="The file; - for a pipe.")
@click.option("--format", metavar="FORMAT", help="See above. [default: from the extension]")
@where_option
@kinds_option("Whose labels to use; repeat it for fallbacks. [default: human, then reference]")
@click.option("--labelled-only", is_flag=True, help="Leave out those with no final verdict.")
@json_option
def command(
    output: str,
    format: str | None,
    where: str | None,
    kinds: tuple[str, ...],
    labelled_only: bool,
    as_json: bool,
) -> None:
    """Write trajectories and their labels to a file.

    \b
    jsonl    .jsonl    everything, every label's history too; imports back whole
    atbench  .json     ATBench's records, with the final label
    csv      .csv      a row for each trajectory, with the final label
    xlsx     .xlsx     csv and ratings, as two sheets
    parquet  .parquet  as csv, with the messages
    ratings            CSV with a row for each individual rating
    openai             OpenAI chat messages
    atif               Harbor's ATIF; name a folder to get a file each

    Add .gz or .zst to compress. Where raters differ, an adjudicator's decision stands, else the
    most votes win. A tie is left empty and reported.

    \b
    atlabel export -o audit.jsonl
    atlabel export -o unsafe.json --where verdict:unsafe
    atlabel export -o - --format openai | jq .messages
    """
    from atlabel.reports.export import export_summary, export_warnings

    piped = output == "-"
    if piped and as_json:
        raise AtlabelError("--json and -o - both need standard output. Choose one.")
    if piped and sys.stdout.isatty():
        raise AtlabelError("Raw trajectories could act on a terminal. Pipe them, or name a file.")
    project = open_project()
    report = project.export(
        sys.stdout.buffer if piped else output,
        format=format,
        where=where,
        kinds=kinds,
        labelled_only=labelled_only,
    )
    if as_json:
        print_json(report.to_json())
    else:
        (warn if piped else say)("\n".join(export_summary(report)))
    for line in export_warnings(report):
        warn(line)
    if report.tied:
        suggest("settle the ties with `atlabel adjudicate`.")
    elif not (report.labelled or piped):
        suggest("`atlabel label` gives them verdicts.")
    elif not piped:
        suggest("`atlabel release create NAME` cuts a release that others can verify.")
