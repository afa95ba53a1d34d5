"""`atlabel views`."""

import click

from atlabel.cli.options import json_option, open_project
from atlabel.cli.output import print_json, say, suggest


@click.command("views")
@click.argument("name", required=False)
@click.argument("query", required=False)
@click.option("--delete", is_flag=True, help="Delete the view NAME.")
@json_option
def command(name: str | None, query: str | None, delete: bool, as_json: bool) -> None:
    """Save a query under a name, or list those saved.

    \b
    atlabel views payments 'tool:send_* steps>4'
    atlabel label --where view:payments
    """
    project = open_project()
    if name is not None:
        if bool(query) == delete:
            raise click.UsageError("Give the view a QUERY, or --delete it.")
        project.save_view(name, query)
    if as_json:
        print_json(project.views())
    else:
        say("\n".join(f"{each}  {saved}" for each, saved in project.views().items()) or "No views.")
    suggest(f"`atlabel label --where view:{name if query else 'NAME'}`.")
