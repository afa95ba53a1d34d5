"""The `atlabel status` command."""

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.opening import advice_in_bundle
from atlabel.cli.options import json_option
from atlabel.cli.output import print_json, say, suggest, warn


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show progress, pace, time left and gold accuracy.

    It counts what is in the project, what each person has done, what waits for an adjudicator, and
    how far each round and each question's blind sample has got. The column "can't" counts "cannot
    judge". The column "each" is the average active time of a person's last 30 labels. The raters of
    a blind round see gold accuracy only if its lead allows it.

    \b
    atlabel status
    atlabel status --project bob.db --json
    """
    from atlabel.model.rounds import as_plain
    from atlabel.reports.teams.status import next_step, status_lines
    from atlabel.services.teams.status import project_status

    context = service_context()
    status = project_status(context)
    if as_json:
        print_json(as_plain(status))
        return
    say("\n".join(status_lines(status)))
    warn("")
    suggest(advice_in_bundle(context) if status.bundle_for else next_step(status))
