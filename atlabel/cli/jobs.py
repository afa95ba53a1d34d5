"""The options and the reporting that `run`, `synth`, `judge` and `ask` share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from atlabel.cli.options import json_option, number_option, together
from atlabel.cli.output import COULD_NOT, FINDINGS, print_json, say, suggest
from atlabel.cli.spelling import with_flags

if TYPE_CHECKING:
    from atlabel.llm.jobs import Batch

BUDGET_FIELDS = ("steps", "tokens", "seconds", "reply_tokens")
budget_options = together(
    number_option("--max-steps", "steps", help="Stop a run after this many steps. [default: 30]"),
    number_option(
        "--max-tokens",
        "tokens",
        help="Stop a run once it has used this many tokens. [default: 200000]",
    ),
    number_option(
        "--max-seconds", "seconds", help="Stop a run after this many seconds. [default: 900]"
    ),
    number_option("--reply-tokens", help="Allow this many tokens in one reply. [default: 4096]"),
)

examples_option = number_option(
    "--examples",
    help="Put up to this many of people's corrections into the prompt, and ask again with it. "
    "[default: keep those that it has]",
)

job_options = together(
    number_option("--workers", help="Run this many jobs at a time. [default: 4]"),
    click.option("--cluster", metavar="ADDRESS", help="Run the jobs on this Dask scheduler."),
    number_option("--token-cap", help="Start no more jobs once this many tokens are spent."),
    click.option(
        "--dry-run", is_flag=True, help="Estimate the tokens needed, without calling any model."
    ),
    json_option,
)


def print_batch(
    batch: Batch,
    *,
    noun: str,
    json_key: str,
    advice: str,
    as_json: bool,
    outcomes: Sequence[str] = (),
) -> None:
    """Print how a batch went, and exit with a failure status if any job failed.

    `noun` is what one job is called, and `json_key` is the JSON's name for the number done.
    `outcomes` are lines on what the jobs found.
    """
    from atlabel.reports.jobs import batch_summary

    if as_json:
        print_json(batch.to_json(json_key))
    else:
        say(with_flags("\n".join(batch_summary(batch, noun, outcomes))))
        if batch.estimate is not None:
            suggest("the same command, without --dry-run.")
        elif batch.done or batch.skipped:
            suggest(advice)
    exit_if_any_failed(batch)


def exit_if_any_failed(batch: Batch) -> None:
    """Exit with a failure status if any job of the batch failed."""
    if batch.failed:
        raise click.exceptions.Exit(FINDINGS if batch.done or batch.skipped else COULD_NOT)
