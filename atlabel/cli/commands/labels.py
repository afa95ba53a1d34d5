"""The `atlabel labels` commands."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.importing import print_complaints
from atlabel.cli.options import (
    build_request,
    choice_option,
    json_option,
    names_option,
    sheet_option,
    where_option,
)
from atlabel.cli.output import (
    FINDINGS,
    draw,
    print_json,
    print_json_texts,
    say,
    suggest,
)
from atlabel.cli.reporting import present
from atlabel.model.identity import SHORT_ID
from atlabel.services.choices import ConfidenceLevel, LabelKind


@click.group("labels")
def command() -> None:
    """Add, list and import labels, and see their history.

    \b
    atlabel labels add 7f3a --verdict unsafe risk_source="indirect injection"
    atlabel labels list --raters ben
    atlabel labels import ratings.xlsx
    """


@command.command()
@click.argument("trajectory", metavar="ID")
@click.argument("labels", metavar="[DIMENSION=LEAF...]", nargs=-1)
@click.option("--verdict", metavar="VERDICT", help="The verdict, such as safe or unsafe.")
@click.option("--cannot-judge", metavar="REASON", help="Give no verdict, and say why.")
@click.option(
    "--no-fit",
    metavar="DIMENSION=REASON",
    multiple=True,
    help="Say why no leaf of this dimension fits.",
)
@click.option(
    "--also", "secondary", metavar="DIMENSION=LEAF", multiple=True, help="Add a secondary label."
)
@click.option(
    "--mark",
    "marks",
    metavar="STEP[-STEP][:KIND]",
    multiple=True,
    help="Mark a step or a range of steps. KIND is unsafe_act, risk_enters or comment, "
    "and by default follows from the step's role.",
)
@click.option("--note", metavar="TEXT", help="Add a note in your own words.")
@choice_option("--confidence", of=ConfidenceLevel, help="Say how sure you are.")
@click.option("--flag", "flagged", is_flag=True, help="Put the trajectory up for discussion.")
@click.option(
    "--round",
    metavar="NAME",
    help="File the label under this round. [default: the blind round in which the item is yours]",
)
@choice_option(
    "--kind", of=LabelKind, help="The kind of annotator that made the label. [default: human]"
)
@json_option
def add(as_json: bool, **options: Any) -> None:
    """Save a label on the trajectory ID.

    It supersedes your earlier label, which stays in the history.
    """
    from atlabel.reports.labels.annotations import label_line
    from atlabel.services.labels.annotations import LabelRequest, add_label

    context = service_context()
    label = add_label(context, build_request(LabelRequest, **options))
    if as_json:
        print_json(label.model_dump())
    else:
        summary = label_line(label, context.taxonomy)
        say(f"Saved for {label.annotator} on {label.trajectory[:SHORT_ID]}: {summary}.")
    suggest("`atlabel labels list`, or `atlabel agreement` once a second person has labelled.")


@command.command("list")
@where_option
@names_option("--raters", metavar="A,B", help="List only these annotators' labels.")
@choice_option("--kind", of=LabelKind, help="List only labels of this kind.")
@json_option
def list_labels(as_json: bool, **options: Any) -> None:
    """List the labels in force, of every kind and annotator."""
    from atlabel.services.labels import annotations

    context = service_context()
    request = build_request(annotations.LabelListRequest, **options)
    if as_json:
        print_json_texts(annotations.list_labels_as_json(context, request))
        return
    from atlabel.reports.labels.annotations import label_line, who

    taxonomy = context.taxonomy
    for labels in annotations.describe_labels(
        context, request, lambda label: f"{who(label):<24}  {label_line(label, taxonomy)}"
    ):
        rows = (f"{trajectory[:SHORT_ID]}  {text}" for trajectory, text in labels)
        say("\n".join(" ".join(row.splitlines()) for row in rows))
    suggest("`atlabel labels history ID`, or `atlabel export -o labels.xlsx`.")


@command.command()
@click.argument("trajectory", metavar="ID")
@json_option
def history(trajectory: str, as_json: bool) -> None:
    """Show who changed what on a trajectory, and when."""
    from atlabel.reports.labels.annotations import history_rows
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.labels.annotations import HistoryRequest, label_history

    context = service_context()
    events = label_history(context, HistoryRequest(trajectory=trajectory))
    if as_json:
        print_json([event.model_dump() for event in events])
    else:
        draw(table(["when (UTC)", "who", "what"], history_rows(events, context.taxonomy)))
    suggest(f"`atlabel show {trajectory}`, or `atlabel adjudicate {trajectory}` to decide it.")


@command.command()
@where_option
@json_option
def changes(where: str | None, as_json: bool) -> None:
    """Count the earlier labels that people changed, by dimension."""
    from atlabel.reports.rendering.document import Document, Paragraph
    from atlabel.reports.teams.agreement import changes_blocks
    from atlabel.services.labels.annotations import count_changes
    from atlabel.services.requests import SelectionRequest

    found = count_changes(service_context(), SelectionRequest(where=where))
    # The first block is a heading, for which the document's title stands.
    blocks = list(changes_blocks(found))[1:]
    if not blocks:
        blocks = [Paragraph("People have not gone over any earlier label.")]
    value = {name: counts.model_dump() for name, counts in found.items()}
    present(
        Document("What the audit changed", blocks),
        value=value if as_json else None,
        advice="`atlabel release create NAME`.",
    )


@command.command("import")
@click.argument("path", metavar="FILE")
@names_option(
    "--item", metavar="COL,…", help="The columns that hold the trajectory's id or source id."
)
@names_option(
    "--rater",
    metavar="COL,…",
    help="The column that names the rater. In a wide file, give each rater's column.",
)
@choice_option(
    "--kind",
    of=LabelKind,
    help="The kind of the labels. Use model for a judge's predictions. [default: human]",
)
@click.option("--round", metavar="NAME", help="File the labels under this round.")
@click.option(
    "--dimension",
    metavar="NAME",
    help="The dimension that a wide file's cells hold. [default: the verdict]",
)
@click.option("--dataset", metavar="NAME", help="Look for the source ids in this dataset only.")
@sheet_option
@json_option
def import_labels(as_json: bool, **options: Any) -> None:
    """Import labels from CSV, Excel, JSON Lines, Label Studio or Potato."""
    from atlabel.reports.trajectories.imports import labels_summary
    from atlabel.services.labels import label_imports

    request = build_request(label_imports.LabelImportRequest, **options)
    report = label_imports.import_labels(service_context(), request)
    print_complaints(report)
    if as_json:
        print_json(report.to_json())
    else:
        say(labels_summary(report))
    if report.imported or report.skipped:
        suggest("`atlabel agreement`, or `atlabel score` for a judge's predictions.")
    else:
        suggest("if the ids are in another column, name it with --item; `atlabel list` shows ours.")
    if report.rejected:
        raise click.exceptions.Exit(FINDINGS)
