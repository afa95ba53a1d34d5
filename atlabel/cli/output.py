"""Prints results on stdout and everything else on stderr. No text can act on the terminal."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from atlabel.cli.progress import BAR
from atlabel.cli.spelling import with_flags
from atlabel.model.text.hidden_text import reveal

if TYPE_CHECKING:
    from rich.console import RenderableType

FINDINGS = 1
"""The exit status of a command that was done, but rejected records or failed a check."""
COULD_NOT = 2
"""The exit status of a command that could not be done."""


def say(text: str = "") -> None:
    """Print a result on stdout."""
    BAR.make_way()
    click.echo(reveal(text))


def warn(text: str) -> None:
    """Print progress, advice or an error on stderr, with any parameter spelt as its flag."""
    BAR.make_way()
    click.echo(reveal(with_flags(text)), err=True)


def suggest(advice: str) -> None:
    """Suggest the next command to run, unless the output is JSON for a script."""
    if not click.get_current_context().params.get("as_json"):
        warn(f"Next: {advice}")


def print_json(value: object) -> None:
    """Print one JSON value on stdout."""
    BAR.make_way()
    # Escaped to ASCII, so that JSON on a terminal is as harmless as any other output.
    click.echo(json.dumps(value, allow_nan=False, indent=2 if sys.stdout.isatty() else None))


def print_json_array(values: Iterable[object]) -> None:
    """Print a JSON array with one element on each line, without holding it in memory."""
    print_json_texts([json.dumps(value, allow_nan=False)] for value in values)


def print_json_texts(batches: Iterable[list[str]]) -> None:
    """Print a JSON array whose elements are JSON already. They come in lists, none of them empty."""
    opening = "["
    for texts in batches:
        BAR.make_way()
        sys.stdout.write(f"{opening}\n")
        sys.stdout.write(",\n".join(texts))
        opening = ","
    BAR.make_way()
    click.echo("[]" if opening == "[" else "\n]")


def draw(*renderables: RenderableType) -> None:
    """Print what `atlabel.reports` drew. Strings are never parsed as markup."""
    from rich.console import Console

    BAR.make_way()
    console = Console(markup=False, emoji=False, highlight=False)
    for renderable in renderables:
        console.print(renderable)
