"""The `atlabel serve` command."""

import sys
from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, number_option
from atlabel.cli.output import print_json, say, suggest, warn
from atlabel.model.errors import AtlabelError


@click.command("serve")
@click.option("--host", metavar="ADDRESS", help="Listen on this address. [default: 127.0.0.1]")
@number_option("--port", help="Listen on this port, or on a free one if it is 0. [default: 8000]")
@click.option(
    "--public-url",
    metavar="URL",
    help="The address at which people reach the server, if that is through a proxy.",
)
@number_option("--idle-minutes", help="End a session after this long without input. [default: 30]")
@number_option("--max-sessions", help="Allow this many open tabs in all. [default: 50]")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Show the app in a browser, to people who are invited.

    It runs until you press Ctrl+C.

    \b
    atlabel serve
    atlabel serve --public-url https://example.org/atlabel/
    """
    from atlabel.services.teams.serving import ServeRequest

    request = build_request(ServeRequest, **options)
    if sys.platform == "win32":
        raise AtlabelError("Serving needs Linux or macOS. On Windows, run it under WSL.")
    try:
        import textual_serve  # noqa: F401

        from atlabel.web.server import serve
    except ImportError as error:
        raise AtlabelError("Serving needs an extra: pip install 'atlabel[web]'") from error

    def announce(address: str, warnings: list[str]) -> None:
        for warning in warnings:
            warn(warning)
        if as_json:
            print_json({"url": address})
        else:
            say(f"Serving {context.path} at {address}")
        suggest("`atlabel invite NAME` in another terminal prints a link. Ctrl+C stops the server.")

    context = service_context()
    serve(context, request, announce)
