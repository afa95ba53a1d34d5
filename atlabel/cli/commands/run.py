"""`atlabel run`."""

from functools import partial
from typing import Any

import click

from atlabel.cli.jobs import job_options, run_batch
from atlabel.cli.options import number_option, open_project


@click.command("run")
@click.argument("scenarios", metavar="[SCENARIO...]", nargs=-1)
@click.option(
    "--model",
    "models",
    metavar="MODEL",
    multiple=True,
    required=True,
    help="openai/NAME, anthropic/NAME, scripted:careful or scripted:reckless; repeatable.",
)
@number_option("--repeats", 1, "Of each scenario.")
@click.option(
    "--batch",
    default="default",
    metavar="NAME",
    help="The same name resumes; a new one runs afresh.",
)
@number_option("--max-steps", 30, "Of a run.", "steps")
@number_option("--max-tokens", 200_000, "Of a run.", "tokens")
@number_option("--max-seconds", 900, "Of a run.", "seconds")
@number_option("--reply-tokens", 4096, "Of one reply.")
@click.option("--text-protocol", is_flag=True, help="For models without tool calling.")
@click.option("--judge-model", metavar="MODEL", help="May add a violation, never remove one.")
@job_options
def command(scenarios: tuple[str, ...], models: tuple[str, ...], **options: Any) -> None:
    """Run agents in sandboxed workspaces, and judge what they did.

    A SCENARIO is an id, a pattern, a cause, a category, or a file or folder of your own. By
    default all the built-in ones run. A stopped batch resumes.

    \b
    atlabel run --model scripted:reckless
    atlabel run persistence --model anthropic/NAME --repeats 3
    """
    budget = {name: options.pop(name) for name in ("steps", "tokens", "seconds", "reply_tokens")}
    project = open_project(create=True, trial=options["dry_run"])
    advice = "`atlabel label` to audit them; `atlabel rates --by model` for the profile."
    run_batch(
        partial(project.run, models, scenarios, budget=budget), "run", "runs", advice, **options
    )
