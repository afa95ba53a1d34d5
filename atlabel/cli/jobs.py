"""The options and the reporting that `run`, `synth` and `judge` share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from atlabel.cli.options import json_option, together
from atlabel.cli.output import COULD_NOT, FINDINGS, print_json, say, suggest

if TYPE_CHECKING:
    from atlabel.llm.jobs import Batch

job_options = together(
    click.option(
        "--workers",
        type=click.IntRange(1, 512),
        default=4,
        metavar="N",
        help="Jobs at a time. [default: 4]",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Run them on this Dask scheduler."),
    click.option(
        "--token-cap",
        type=click.IntRange(0),
        metavar="N",
        help="Start no job once so many are spent.",
    ),
    click.option("--dry-run", is_flag=True, help="Estimate the tokens, and call no model."),
    json_option,
)


def run_batch(
    start: Callable[..., Batch], noun: str, key: str, advice: str, *, as_json: bool, **options: Any
) -> None:
    """`key` is what the JSON calls the number that were done."""
    from atlabel.reports.jobs import batch_summary

    batch = start(**options)
    if as_json:
        print_json(batch.to_json(key))
    else:
        say("\n".join(batch_summary(batch, noun)))
        if batch.estimate is not None:
            suggest("the same command, without --dry-run.")
        elif batch.done or batch.skipped:
            suggest(advice)
    if batch.failed:
        raise click.exceptions.Exit(FINDINGS if batch.done or batch.skipped else COULD_NOT)
