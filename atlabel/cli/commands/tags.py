"""The `atlabel tags` commands."""

import shlex
from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, where_option
from atlabel.cli.output import draw, print_json, say, suggest
from atlabel.model.text.phrases import counted

_ids_argument = click.argument("ids", metavar="[ID]...", nargs=-1)


@click.group("tags")
def command() -> None:
    """Tag trajectories, to find and count them again.

    Any query can then use a tag as tag:NAME.

    \b
    atlabel tags add payments --where 'tool:send_*'
    atlabel tags add odd 7f3a 0034
    atlabel rates --of tag:payments --by model
    """


@command.command()
@click.argument("name")
@_ids_argument
@where_option
@json_option
def add(as_json: bool, **options: Any) -> None:
    """Tag the trajectories with these ids, or a query's matches."""
    from atlabel.query.tokens import quoted
    from atlabel.services.labels.tags import TagRequest, add_tag

    change = add_tag(service_context(), build_request(TagRequest, **options))
    if as_json:
        print_json(change._asdict())
        return
    say(
        f"Put the tag {change.name} on {counted(change.changed, 'trajectory')}. "
        f"It is now on {change.trajectories:,}."
    )
    if change.trajectories:
        term = shlex.quote(f"tag:{quoted(change.name)}")
        suggest(f"`atlabel rates --of {term} --by model` gives each model's share.")
    else:
        suggest("`atlabel list --where QUERY` shows what a query matches.")


@command.command()
@click.argument("name")
@_ids_argument
@where_option
@json_option
def remove(as_json: bool, **options: Any) -> None:
    """Take a tag off, whoever put it on. Without ids or a query, it is taken off everything."""
    from atlabel.services.labels.tags import TagRequest, remove_tag

    change = remove_tag(service_context(), build_request(TagRequest, **options))
    if as_json:
        print_json(change._asdict())
        return
    say(
        f"Took the tag {change.name} off {counted(change.changed, 'trajectory')}. "
        f"It is now on {change.trajectories:,}."
    )
    suggest("`atlabel tags list` shows the tags that remain.")


@command.command("list")
@_ids_argument
@where_option
@json_option
def list_tags(as_json: bool, **options: Any) -> None:
    """List the tags, with their counts and who put them on."""
    from atlabel.reports.labels.tags import authors_line
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.labels import tags

    counts = tags.list_tags(service_context(), build_request(tags.TagListRequest, **options))
    if as_json:
        print_json(
            [
                count._asdict() | {"authors": [author._asdict() for author in count.authors]}
                for count in counts
            ]
        )
    elif counts:
        rows = [
            [count.name, f"{count.trajectories:,}", authors_line(count.authors)] for count in counts
        ]
        draw(table(["tag", "trajectories", "by"], rows))
        suggest("`atlabel list --where tag:NAME` lists the trajectories.")
    else:
        say("None of these trajectories has a tag.")
        suggest("`atlabel tags add NAME --where QUERY`.")
