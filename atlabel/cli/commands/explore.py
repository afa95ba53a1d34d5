"""The `atlabel explore` command."""

from typing import Any, get_args

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import (
    UncheckedChoice,
    build_request,
    choice_option,
    json_option,
    number_option,
    where_option,
)
from atlabel.cli.reporting import present, report_option
from atlabel.services.choices import Explored, LabelKind


@click.command("explore")
@click.argument(
    "of",
    required=False,
    type=UncheckedChoice(get_args(Explored)),
    metavar="[trajectories|notes|answers]",
)
@where_option
@click.option("--name", metavar="NAME", help="Group the answers to this question.")
@choice_option(
    "--kind",
    of=LabelKind,
    help="Group the notes of this kind of label. [default: human, else reference, else model]",
)
@number_option("--groups", help="Make this many groups. [default: up to 12]")
@number_option("--seed", help="The same seed gives the same groups. [default: 0]")
@click.option("--embeddings", is_flag=True, help="Compare by meaning, with a sentence model.")
@click.option("--cluster", metavar="ADDRESS", help="Read the trajectories on this Dask scheduler.")
@click.option(
    "--tag", "tags", metavar="GROUP=NAME", multiple=True, help="Tag a group's trajectories."
)
@click.option(
    "--leaf",
    "leaves",
    metavar="GROUP[=NAME]",
    multiple=True,
    help="Add a group to a draft taxonomy. NAME may be DIMENSION:NAME.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="The draft taxonomy. Without --leaf, it gets every group. [default: taxonomy-draft.yaml]",
)
@report_option
@json_option
def command(report: str | None, as_json: bool, **options: Any) -> None:
    """Group trajectories, notes or answers, and list the outliers.

    Trajectories are grouped by what the agent did, compared with other runs of the same task. To
    keep a group, repeat the command with --tag or --leaf.

    \b
    atlabel explore --where 'calls>0'
    atlabel explore --where 'calls>0' --tag 2=detour
    atlabel explore notes --groups 8 -o draft.yaml
    """
    from atlabel.query.tokens import quoted
    from atlabel.reports.exploration import exploration_document, kept_lines
    from atlabel.reports.rendering.document import Paragraph
    from atlabel.services.discovery.exploring import ExploreRequest, explore
    from atlabel.services.discovery.keeping_groups import KeepGroupsRequest, keep_groups

    to_keep = {name: options.pop(name) for name in KeepGroupsRequest.model_fields}
    keeping = build_request(KeepGroupsRequest, **to_keep)
    context = service_context()
    found = explore(context, build_request(ExploreRequest, **options))
    kept = keep_groups(context, found, keeping)
    advice = "the same command with `--tag GROUP=NAME` or `--leaf GROUP` keeps a group."
    if kept.draft is not None:
        advice = f"edit it, and adopt it with `atlabel taxonomy update {kept.draft}`."
    elif kept.tags:
        advice = f"`atlabel list tag:{quoted(kept.tags[0].name)}`."
    document = exploration_document(found)
    done = [Paragraph(line) for line in kept_lines(kept)]
    present(
        document._replace(blocks=[*document.blocks, *done]),
        value=found.model_dump() if as_json else None,
        page=report,
        advice=advice,
    )
