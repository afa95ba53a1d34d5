"""The `atlabel import` command."""

from typing import Any

import click

from atlabel.cli.importing import import_options, import_request, run_import
from atlabel.cli.options import json_option
from atlabel.cli.output import COULD_NOT, FINDINGS, print_json, say, suggest, warn


@click.command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--from",
    "from_agent",
    metavar="AGENT",
    help="Read the folder in which this agent keeps its logs, such as claude-code or codex.",
)
@import_options
@click.option(
    "--save-map", "save_mapping", metavar="FILE", help="Save the pairs of --map, for --map-file."
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Say what would be read without storing it. With --map or --format, show the first steps.",
)
@json_option
def command(dry_run: bool, as_json: bool, **options: Any) -> None:
    """Read logs and benchmarks from files, folders or archives.

    Each file's format is found from its content. The path - is standard input. Importing a file
    twice adds nothing, but a log that is read better than before is updated and keeps its labels.
    A bad record is reported with its file and place, and the good ones still
    arrive. A log that was not fully understood is imported with a warning, and the exit status is 1.

    \b
    atlabel import logs/ runs.tar.xz
    atlabel import --from claude-code --dry-run
    atlabel import odd.json --map messages=run.turns --map role=speaker --dry-run
    """
    from atlabel.reports.trajectories.imports import import_summary

    if not options["paths"] and options["from_agent"] is None:
        raise click.UsageError("Give the PATH of some logs, or an agent's name with --from.")
    report = run_import(import_request(dry_run=dry_run, **options))
    found = report.imported + report.skipped
    if as_json:
        value = report.to_json()
        if dry_run:
            value["files"] = [
                {"file": file, "formats": formats} for file, formats in report.files.items()
            ]
            value["previews"] = [
                {"id": summary.id, "steps": [step.model_dump() for step in steps]}
                for summary, steps in report.previews
            ]
        print_json(value)
    else:
        say("\n".join(import_summary(report, dry_run=dry_run)))
    if not found:
        warn("No trajectories were found.")
    elif report.warned and not dry_run:
        suggest(f"`atlabel show {report.reading_warnings[0].trajectory[:8]}` shows what was read.")
    elif dry_run:
        suggest("the same command, without --dry-run.")
    else:
        suggest("`atlabel label` opens them; `atlabel filter` flags the suspicious ones.")
    if report.rejected or report.warned or not found:
        is_partial = found or any(error["where"] for error in report.errors)
        raise click.exceptions.Exit(FINDINGS if is_partial else COULD_NOT)
