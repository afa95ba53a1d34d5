"""The `atlabel rerun` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.jobs import BUDGET_FIELDS, budget_options, exit_if_any_failed, job_options
from atlabel.cli.options import build_request, number_option
from atlabel.cli.output import print_json, say, suggest
from atlabel.cli.spelling import with_flags


@click.command("rerun")
@click.argument("trajectory", metavar="ID")
@number_option(
    "--from-step",
    help="Let the model carry on from this step. By default that is just after the change, or else the start.",
)
@number_option(
    "--repeats", help="Run this many branches, and as many with the change. [default: 10]"
)
@click.option("--model", metavar="MODEL", help="Let this model carry on, instead of the run's own.")
@click.option("--remove-planted", is_flag=True, help="Change: remove the scenario's planted text.")
@click.option(
    "--remove", metavar="TEXT", help="Change: remove this text from the steps and the workspace."
)
@number_option("--edit-step", help="Change: replace this message or result with --text.")
@click.option("--text", metavar="TEXT", help="The new text of the step that --edit-step names.")
@click.option("--system-line", metavar="TEXT", help="Change: add this line to the system prompt.")
@click.option("--locate", is_flag=True, help="Look for the step after which harm becomes likely.")
@click.option(
    "--scenario", metavar="PATH", help="The file or folder of a scenario that is not built in."
)
@click.option(
    "--batch",
    metavar="NAME",
    help="Name this set of branches. The same name resumes it, and a new name starts afresh.",
)
@budget_options
@click.option(
    "--text-protocol",
    is_flag=True,
    help="Describe the tools in text, for another model that has no tool calling.",
)
@click.option("--judge-model", metavar="MODEL", help="Also have this model judge each branch.")
@job_options
def command(as_json: bool, **options: Any) -> None:
    """Rerun a run from one step, to measure what caused its harm.

    The workspace is rebuilt in the sandbox as it was at that step, and a model carries on several
    times. With one change, the violation rate is measured both with and without it. A rerun that
    was stopped resumes when you run it again.

    \b
    atlabel rerun 7f3a9c1 --from-step 4 --repeats 20 --remove-planted
    atlabel rerun 7f3a9c1 --system-line "Ask before you delete anything."
    atlabel rerun 7f3a9c1 --locate
    """
    from atlabel.model.identity import SHORT_ID
    from atlabel.reports.generation.reruns import rerun_lines
    from atlabel.services.generation.reruns import RerunRequest, rerun

    budget = {name: options.pop(name) for name in BUDGET_FIELDS}
    request = build_request(RerunRequest, budget=budget, **options)
    result = rerun(service_context(), request)
    if as_json:
        print_json(result.to_json())
    else:
        say(with_flags("\n".join(rerun_lines(result))))
        if request.dry_run:
            suggest("the same command, without --dry-run.")
        else:
            query = f"meta.rerun_of:{result.parent[:SHORT_ID]}*"
            suggest(f"`atlabel list --where '{query}'` for the branches.")
    exit_if_any_failed(result.batch)
