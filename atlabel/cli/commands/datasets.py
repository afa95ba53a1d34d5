"""The `atlabel datasets` commands."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.importing import print_complaints
from atlabel.cli.options import json_option
from atlabel.cli.output import FINDINGS, print_json, say, suggest, warn

_registry_option = click.option(
    "--registry",
    metavar="FILE",
    help="Use your own YAML list of datasets instead of the built-in one.",
)


@click.group("datasets")
def command() -> None:
    """Fetch public datasets from their publishers.

    \b
    atlabel datasets list
    atlabel datasets get atbench
    """


@command.command("list")
@_registry_option
@json_option
def list_sets(registry: str | None, as_json: bool) -> None:
    """List the public datasets, each with its licence and citation."""
    from atlabel.services.trajectories.datasets import RegistryRequest, list_datasets

    datasets = list_datasets(service_context(), RegistryRequest(registry=registry))
    if as_json:
        print_json([{"name": name, **entry.model_dump()} for name, entry in datasets.items()])
    else:
        paragraphs = [
            f"{name}: {entry.title}\n  Licence: {entry.licence}\n  Cite: {entry.citation}"
            for name, entry in datasets.items()
        ]
        say("\n\n".join(paragraphs))
    suggest("`atlabel datasets get NAME`.")


@command.command()
@click.argument("name")
@click.option(
    "-o", "--output", metavar="DIR", help="Keep the file in this folder. [default: your cache]"
)
@click.option("--no-import", is_flag=True, help="Download the file without importing it.")
@_registry_option
@json_option
def get(as_json: bool, **options: Any) -> None:
    """Download a dataset, verify its checksum and import it.

    The set `saber` holds tasks. It is unpacked to a folder that `atlabel run` takes.
    """
    from atlabel.reports.trajectories.imports import import_summary
    from atlabel.services.trajectories.datasets import DatasetRequest, get_dataset

    fetched = get_dataset(service_context(create=True), DatasetRequest(workers=None, **options))
    report = fetched.report
    if report:
        print_complaints(report)
    if fetched.warning:
        warn(fetched.warning)
    if as_json:
        print_json({"file": str(fetched.path)} | (report.to_json() if report else {}))
    else:
        say(f"Saved {fetched.path}.")
        if report:
            say("\n".join(import_summary(report)))
        warn(f"Licence and credit: {fetched.credit}")
        if fetched.holds_tasks:
            suggest(f"`atlabel scenarios check {fetched.path}`.")
        else:
            suggest("`atlabel label`." if report else f"`atlabel label {fetched.path}`.")
    if fetched.warning or (report and (report.rejected or report.warned)):
        raise click.exceptions.Exit(FINDINGS)
