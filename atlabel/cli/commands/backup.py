"""`atlabel backup`."""

from datetime import datetime

import click

from atlabel.cli.options import json_option, open_project
from atlabel.cli.output import print_json, say, suggest


@click.command("backup")
@click.option("-o", "--output", metavar="FILE", help="[default: beside the project, with the time]")
@json_option
def command(output: str | None, as_json: bool) -> None:
    """Copy the project safely, even while people are labelling.

    \b
    atlabel backup -o safe/monday.db
    """
    project = open_project()
    output = output or str(
        project.path.with_stem(f"{project.path.stem}-{datetime.now():%Y%m%d-%H%M%S}")
    )
    project.backup(output)
    if as_json:
        print_json({"file": output})
    else:
        say(f"Wrote {output}. It is a project like any other.")
    suggest(f"if need be, `atlabel merge {output}` brings its labels into any project.")
