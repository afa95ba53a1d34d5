"""The `atlabel agreement` commands."""

from typing import Any

import click

from atlabel.cli.global_options import service_context, without_leading_global_options
from atlabel.cli.options import (
    build_request,
    choice_option,
    json_option,
    kinds_option,
    names_option,
    number_option,
    sheet_option,
    together,
    where_option,
)
from atlabel.cli.output import draw, print_json, suggest, warn
from atlabel.cli.reporting import present, report_option, write_report
from atlabel.model.identity import SHORT_ID
from atlabel.services.choices import ConsensusMethod

_ratings_options = together(
    click.argument("file", required=False),
    where_option,
    names_option("--item", metavar="COL,…", help="The columns of FILE that identify an item."),
    names_option(
        "--rater",
        metavar="COL,…",
        help="The column of FILE that names the rater. In a wide file, give each rater's column.",
    ),
    click.option("--family", metavar="COL", help="The column of FILE that related items share."),
    sheet_option,
    click.option("--round", metavar="NAME", help="Use only the ratings made in this round."),
    names_option("--raters", metavar="A,B", help="Use only these people's ratings."),
    kinds_option("Use ratings of this kind. Repeat it to pool several kinds. [default: human]"),
    json_option,
)
_consensus_options = together(
    click.option(
        "--dimension",
        metavar="NAME",
        help="Use the labels of this dimension. [default: the verdict]",
    ),
    choice_option(
        "--method",
        of=ConsensusMethod,
        help="Count votes, or weigh each rater by their reliability. [default: dawid-skene]",
    ),
)


class _MeasuresByDefault(click.Group):
    """A group that runs `measure` unless another subcommand is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = without_leading_global_options(args)
        if not words or words[0] not in self.commands:
            args = ["measure", *args]
        return super().parse_args(ctx, args)


@click.group("agreement", cls=_MeasuresByDefault)
def command() -> None:
    """Measure how far raters agree, and show where they differ."""


@command.command()
@_ratings_options
@click.option(
    "--by",
    metavar="FIELD",
    help="Also measure each group: round, dataset, model, a meta. field or a column of FILE.",
)
@click.option(
    "--full",
    is_flag=True,
    help="Also show each dimension in detail, each leaf and each pair of raters.",
)
@number_option(
    "--resamples", help="Resample this many times to find the intervals. [default: 1000]"
)
@number_option("--seed", help="The seed of the resampling. [default: 0]")
@report_option
def measure(as_json: bool, full: bool, report: str | None, **options: Any) -> None:
    """Measure how far raters agree, in the project or in a FILE of ratings.

    Only ratings made without seeing another's label count. FILE is a long or wide table in CSV,
    Excel or JSON Lines, or an export of Label Studio or Potato. See also `agreement plan`,
    `agreement consensus` and `agreement suspects`.

    \b
    atlabel agreement --by round --report exports/agreement.html
    atlabel agreement ratings.csv --item task_id,model --rater annotator
    """
    from atlabel.reports.teams.agreement import agreement_document
    from atlabel.services.teams.agreement import AgreementRequest, measure_agreement

    request = build_request(AgreementRequest, **options)
    context = service_context()
    agreement = measure_agreement(context, request)
    taxonomy = context.taxonomy_for_files()
    if report:
        write_report(agreement_document(agreement, taxonomy, full=True), report)
    if request.file:
        advice = f"`atlabel labels import {request.file}` brings them into a project."
    elif any(dimension.items for dimension in agreement.dimensions.values()):
        advice = (
            "`atlabel adjudicate` settles the disputes; `atlabel export -o FILE` writes labels."
        )
    else:
        advice = (
            "a second person runs `atlabel label --annotator NAME`, or `atlabel assign` a round."
        )
    present(
        agreement_document(agreement, taxonomy, full=full),
        value=agreement.model_dump() if as_json else None,
        advice=advice,
    )


@command.command()
@_ratings_options
@number_option(
    "--width", metavar="W", help="The width wanted for alpha's 95% interval. [default: 0.1]"
)
@number_option(
    "--alpha",
    metavar="A",
    help="The alpha to assume while there are too few ratings. [default: 0.7]",
)
def plan(as_json: bool, **options: Any) -> None:
    """Work out how many more double-rated items a given precision needs."""
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.teams.agreement import RatingPlanRequest, plan_ratings

    request = build_request(RatingPlanRequest, **options)
    plans = plan_ratings(service_context(), request)
    if as_json:
        dimensions = {plan.dimension: plan._asdict() for plan in plans}
        print_json({"width": request.width, "dimensions": dimensions})
        return
    rows = []
    for plan in plans:
        width = f"{plan.width:.2f}" if plan.width else plan.width
        rows.append([plan.dimension, plan.items, width, plan.needed, plan.more, plan.basis])
    draw(table(["", "now", "width", "needed", "more", "going by"], rows))
    warn("A dimension counts only the items on which two raters both label it.")
    suggest("`atlabel assign NAME --raters A,B --limit N` has more of them rated.")


@command.command()
@_ratings_options
@_consensus_options
def consensus(as_json: bool, **options: Any) -> None:
    """Estimate each item's likeliest label, and its probability."""
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.teams.agreement import ConsensusRequest, find_consensus

    request = build_request(ConsensusRequest, **options)
    result = find_consensus(service_context(), request)
    warn("\n".join([f"By {request.method}.", *result.warnings]))
    if as_json:
        print_json([belief._asdict() for belief in result.items])
        return
    length = None if request.file else SHORT_ID
    rows = [
        [belief.item[:length], belief.label or "(tie)", f"{belief.probability:.2f}", belief.ratings]
        for belief in result.items
    ]
    draw(table(["item", "label", "probability", "ratings"], rows))
    suggest("`atlabel agreement suspects` lists the ratings that go against it.")


@command.command()
@_ratings_options
@_consensus_options
@number_option("--limit", help="List only the N worst.")
def suspects(as_json: bool, **options: Any) -> None:
    """List the labels that are probably wrong, worst first."""
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.teams.agreement import SuspectsRequest, find_suspects

    request = build_request(SuspectsRequest, **options)
    result = find_suspects(service_context(), request)
    warn("\n".join([f"By {request.method}.", *result.warnings]))
    if as_json:
        print_json([suspect._asdict() for suspect in result.labels])
        return
    length = None if request.file else SHORT_ID
    rows = [
        [
            suspect.item[:length],
            suspect.annotator,
            suspect.label,
            suspect.likelier,
            f"{suspect.probability:.2f}",
        ]
        for suspect in result.labels
    ]
    draw(table(["item", "annotator", "said", "likelier", "wrong"], rows))
    suggest("`atlabel adjudicate ID` settles one.")
