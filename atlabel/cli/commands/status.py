"""`atlabel status`."""

import click

from atlabel.cli.options import json_option, open_project
from atlabel.cli.output import print_json, say, suggest, warn


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show progress, pace, time left and gold accuracy.

    Counts what is in the project, what each person has done, what waits for an adjudicator,
    and how far each round has got. "Can't" counts "cannot judge"; "each" is the active time that
    a person's last 30 labels took on average.

    \b
    atlabel status
    atlabel status --project bob.db --json
    """
    from atlabel.model.rounds import as_plain
    from atlabel.reports.status import next_step, status_lines

    status = open_project().status()
    if as_json:
        print_json(as_plain(status))
        return
    say("\n".join(status_lines(status)))
    warn("")
    suggest(next_step(status))
