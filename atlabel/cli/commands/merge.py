"""The `atlabel merge` command."""

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import json_option
from atlabel.cli.output import print_json, say, suggest, warn


@click.command("merge")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Bring back bundles, or take in any other project file.

    Nothing is overwritten. Merging files in any order, any number of times, gives the same result.

    \b
    atlabel merge ana.db ben.db
    """
    from atlabel.reports.teams.merge import files_without_labels, merge_conflicts, merge_summary
    from atlabel.services.teams.bundles import MergeRequest, merge_projects

    report = merge_projects(service_context(create=True), MergeRequest(paths=paths))
    if as_json:
        print_json(vars(report) | {"moved": vars(report.moved)})
        for line in files_without_labels(report):
            warn(line)
    else:
        say(merge_summary(report))
    for line in merge_conflicts(report):
        warn(line)
    if not as_json:
        suggest("`atlabel status`, then `atlabel agreement`.")
