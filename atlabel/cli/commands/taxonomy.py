"""The `atlabel taxonomy` commands."""

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import json_option
from atlabel.cli.output import print_json, say, suggest, warn
from atlabel.cli.reporting import present, report_option
from atlabel.model.text.phrases import counted


@click.group("taxonomy")
def command() -> None:
    """Show, check or change the label scheme.

    \b
    atlabel taxonomy show --dimension failure_mode
    atlabel taxonomy check lab.yaml
    atlabel taxonomy update v2.yaml --map old_leaf=new_leaf
    """


@command.command()
@click.argument("path", metavar="[FILE]", required=False)
@click.option(
    "--dimension",
    metavar="NAME",
    help="Show only this dimension, or only the verdicts if it is verdict.",
)
@report_option
@json_option
def show(path: str | None, dimension: str | None, report: str | None, as_json: bool) -> None:
    """Print a taxonomy's leaves with their definitions and rulings.

    It shows the taxonomy in FILE, or else the project's, or else ATBench's.
    """
    from atlabel.reports.labels.taxonomy import codebook
    from atlabel.services.labels.taxonomy import TaxonomyRequest, show_taxonomy

    taxonomy, rulings = show_taxonomy(service_context(), TaxonomyRequest(path=path))
    present(
        codebook(taxonomy, rulings, dimension),
        value=taxonomy.model_dump() if as_json else None,
        page=report,
        advice="`atlabel label`; in the app, T shows this.",
    )


@command.command()
@click.argument("path", metavar="[FILE]", required=False)
@json_option
def check(path: str | None, as_json: bool) -> None:
    """Find the faults in a taxonomy file, and what would trouble raters."""
    from atlabel.services.labels.taxonomy import TaxonomyRequest, check_taxonomy

    taxonomy, warnings = check_taxonomy(service_context(), TaxonomyRequest(path=path))
    sizes = {dimension.id: len(dimension.leaves) for dimension in taxonomy.dimensions}
    if as_json:
        print_json({"taxonomy": taxonomy.ref, "dimensions": sizes, "warnings": warnings})
        return
    for warning in warnings:
        warn(warning)
    parts = [counted(len(taxonomy.verdicts), "verdict")]
    parts += [f"{name} with {counted(size, 'leaf', 'leaves')}" for name, size in sizes.items()]
    say(f"{taxonomy.ref} can be used: {', '.join(parts)}.")
    suggest("`atlabel label PATH --taxonomy FILE`; midway, `atlabel taxonomy update FILE`.")


@command.command()
@click.argument("path", metavar="FILE")
@click.option(
    "--map",
    "renames",
    metavar="OLD=NEW[,NEW…]",
    multiple=True,
    help="Say what an old leaf, verdict or dimension becomes. Several new leaves split a leaf, "
    "and an empty NEW drops a leaf or a dimension.",
)
@json_option
def update(path: str, renames: tuple[str, ...], as_json: bool) -> None:
    """Move the project and its labels to a new version of the taxonomy.

    Items under a leaf that is split go back into a queue. The old labels stay in the history.
    """
    from atlabel.reports.labels.taxonomy import carry_over_summary
    from atlabel.services.labels.taxonomy import TaxonomyUpdateRequest, update_taxonomy

    moved = update_taxonomy(service_context(), TaxonomyUpdateRequest(path=path, renames=renames))
    if as_json:
        print_json(moved._asdict())
        return
    say(carry_over_summary(moved))
    suggest("`atlabel label` carries on under it.")
