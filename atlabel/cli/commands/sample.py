"""`atlabel sample`."""

from typing import Any

import click

from atlabel.cli.options import json_option, open_project, where_option
from atlabel.cli.output import print_json, say, suggest


@click.command("sample")
@click.argument("name", required=False)
@click.option("-n", "--size", type=click.IntRange(1), required=True, metavar="N", help="How many.")
@where_option
@click.option(
    "--method",
    type=click.Choice(["random", "stratified", "balanced", "matched"]),
    help="[default: random; with --by, stratified]",
)
@click.option("--by", metavar="FIELD", help="Such as model, verdict or meta.suite_name.")
@click.option("--seed", type=int, default=0, help="[default: 0]")
@json_option
def command(size: int, as_json: bool, **options: Any) -> None:
    """Draw a seeded sample, and record the inclusion probabilities.

    Stratified keeps each value's share; balanced gives each value as many; matched takes as many
    of each verdict at each value, which removes a shortcut.

    \b
    atlabel sample pilot -n 200 --by model
    atlabel sample fair -n 300 --method matched --by steps
    """
    drawn = open_project().sample(size, **options)
    if as_json:
        print_json(drawn.model_dump())
        return
    say(f"Drew {drawn.size:,} of {drawn.population:,} as the sample {drawn.name}.")
    suggest(f"`atlabel label --where sample:{drawn.name}`, or `atlabel assign` it.")
