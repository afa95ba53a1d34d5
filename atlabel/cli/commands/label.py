"""The `atlabel label` command."""

from typing import Any

import click

from atlabel.cli.global_options import open_project
from atlabel.cli.importing import import_options, import_request, run_import, start_following
from atlabel.cli.opening import advice_in_bundle, open_app, require_terminal
from atlabel.cli.options import build_request, choice_option, where_option
from atlabel.cli.output import COULD_NOT, suggest, warn
from atlabel.services.choices import QueueOrdering


@click.command("label")
@click.argument("paths", metavar="[PATH...]", nargs=-1)
@where_option
@click.option(
    "--round",
    metavar="NAME",
    help="Label in this round, or outside any round if it is ''. "
    "[default: without PATH or --where, your first round with work left]",
)
@choice_option(
    "--order",
    of=QueueOrdering,
    help="The order of the trajectories. likely and uncertain are learned from the labels so far. [default: shuffled]",
)
@click.option(
    "--unblind",
    is_flag=True,
    help="Show other people's labels and the metadata. This is recorded on your labels.",
)
@click.option(
    "--follow",
    is_flag=True,
    help="Keep reading PATH while the app is open, and show new logs and new steps as they arrive.",
)
@import_options
def command(
    paths: tuple[str, ...],
    where: str | None,
    round: str | None,
    order: str | None,
    unblind: bool,
    follow: bool,
    **options: Any,
) -> None:
    """Open the app and label, after importing any PATH.

    The app reopens where you stopped. Press ? in it to see the keys.

    \b
    atlabel label rjudge.json
    atlabel label --follow ~/.claude/projects
    atlabel label --annotator ben --where tool:send_money
    """
    from atlabel.services import labelling

    request = build_request(
        labelling.SessionRequest, where=where, round=round, order=order, unblind=unblind
    )
    if follow and not paths:
        raise click.UsageError("--follow needs the PATH of a log, or of a folder of logs.")
    importing = import_request(paths=paths, **options) if paths else None
    require_terminal("`atlabel import` and `atlabel labels add` work without one.")
    notice = ""
    project = None
    follower = None
    if importing and follow:
        project = open_project(create=True)
        follower = start_following(project.context, importing)
        request = request.model_copy(update={"datasets": sorted(follower.datasets)})
    elif importing:
        report = run_import(importing)
        if not report.datasets:
            warn("No trajectories were found.")
            raise click.exceptions.Exit(COULD_NOT)
        request = request.model_copy(update={"datasets": list(report.datasets)})
        if report.rejected:
            notice = f"{report.rejected:,} could not be read. The causes are shown when you quit."
        if report.updated:
            notice = f"{notice} {report.updated:,} updated by a new reading.".strip()
        if report.warned:
            notice = f"{notice} {report.warned:,} not fully understood: see the warning.".strip()
    project = project or open_project(create=True)
    session = labelling.open_session(project.context, request)
    if round is None and session.queue.round is None:
        notice = f"{notice} {labelling.outside_rounds_notice(project.context)}".strip()
    open_app(project, session, notice=notice, follower=follower)
    if labelling.is_bundle(project.context):
        suggest(advice_in_bundle(project.context))
    else:
        suggest("`atlabel label` carries on; or `atlabel status`, `agreement`, `export`.")
