"""`atlabel bundle`."""

import click

from atlabel.cli.options import json_option, number_option, open_project, where_option
from atlabel.cli.output import print_json, say, suggest
from atlabel.model.phrases import counted


@click.command("bundle")
@click.option("-o", "--output", required=True, metavar="FILE", help="The new project file.")
@click.option("--round", metavar="NAME", help="Only this round. [default: all of theirs]")
@where_option
@number_option("--size", 100, "How many to take from an open queue.")
@click.option("--annotator", metavar="NAME", help="Whose work it is. [default: your own]")
@json_option
def command(
    output: str,
    round: str | None,
    where: str | None,
    size: int,
    annotator: str | None,
    as_json: bool,
) -> None:
    """Write one person's work as a project file to take away.

    It holds nothing that would unblind them: no other labels, source ids or metadata.

    \b
    atlabel bundle --annotator ben -o ben.db
    """
    project = open_project()
    annotator = (annotator or "").strip() or project.annotator
    count = project.bundle(output, annotator, where=where, round=round, size=size)
    if as_json:
        print_json({"file": output, "annotator": annotator, "trajectories": count})
        return
    say(f"Wrote {counted(count, 'trajectory')} for {annotator} to {output}.")
    suggest(f"they run `atlabel label --project {output}`; then you `atlabel merge {output}`.")
