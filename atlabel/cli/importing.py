"""The options and the reporting that `import`, `label` and `datasets get` share."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, number_option, together
from atlabel.cli.output import warn
from atlabel.cli.spelling import with_flags

if TYPE_CHECKING:
    from atlabel.ingest.following import LogFollower
    from atlabel.ingest.import_report import ImportReport
    from atlabel.services.context import Context
    from atlabel.services.trajectories.imports import ImportRequest

_LIMITS = ("megabytes", "steps", "depth", "ratio")

import_options = together(
    click.option(
        "--dataset",
        metavar="NAME",
        help="Put the trajectories in this dataset. [default: the file's name]",
    ),
    click.option(
        "--format",
        metavar="FORMAT",
        help="Read the files in this format. [default: found from their content]",
    ),
    click.option(
        "--map",
        "mapping",
        metavar="OURS=THEIRS",
        multiple=True,
        help="Read one of atlabel's fields from a field with another name.",
    ),
    click.option(
        "--map-file",
        "mapping_file",
        metavar="FILE",
        help="Take the pairs for --map from a file, which has a line OURS: THEIRS for each.",
    ),
    click.option(
        "--family",
        metavar="FIELD",
        help="Treat trajectories that share this field's value as related.",
    ),
    number_option(
        "--max-megabytes", "megabytes", help="Reject a trajectory larger than this. [default: 256]"
    ),
    number_option(
        "--max-steps",
        "steps",
        help="Reject a trajectory with more steps than this. [default: 100000]",
    ),
    number_option(
        "--max-depth", "depth", help="Reject JSON that is nested deeper than this. [default: 200]"
    ),
    number_option(
        "--max-ratio",
        "ratio",
        help="Reject an archive that unpacks to more than N times its size. [default: 1000]",
    ),
)


def import_request(**options: Any) -> ImportRequest:
    """Build the request from the paths and the values of `import_options`."""
    from atlabel.services.trajectories.imports import ImportRequest

    limits = {name: options.pop(name) for name in _LIMITS}
    request = build_request(ImportRequest, limits=limits, **options)
    return request.model_copy(update={"workers": None})


def run_import(request: ImportRequest) -> ImportReport:
    """Import the files, and say on stderr what was wrong with them."""
    from atlabel.services.trajectories.imports import import_paths

    with service_context(create=True, dry_run=request.dry_run) as context:
        report = import_paths(context, request)
    print_complaints(report)
    return report


def start_following(context: Context, request: ImportRequest) -> LogFollower:
    """Import the logs that are there, waiting for the first if need be, and return the follower."""
    from atlabel.services.trajectories.imports import follow_paths

    follower = follow_paths(context, request)
    is_waiting = False
    while True:
        if report := follower.poll():
            print_complaints(report)
            if report.datasets:
                return follower
        if not is_waiting:
            is_waiting = True
            warn("There is no log that atlabel can read yet. Waiting for one; Ctrl-C stops.")
        time.sleep(follower.pause)


def print_complaints(report: ImportReport) -> None:
    """Print the records that were rejected. Their messages are respelt for the JSON too."""
    from atlabel.reports.trajectories.imports import import_complaints

    for error in report.errors:
        error["message"] = with_flags(error["message"])
    for line in import_complaints(report):
        warn(line)
