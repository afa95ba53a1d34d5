"""The `atlabel mcp` command."""

import click

from atlabel.cli.global_options import global_option, service_context
from atlabel.cli.output import warn
from atlabel.model.errors import AtlabelError

_DEFAULT_WRITER = "mcp-agent"


@click.command("mcp")
@click.option(
    "--write", is_flag=True, help="Let the agent save labels and tags, always of the kind model."
)
def command(write: bool) -> None:
    """Serve the project to a coding agent over MCP.

    The server speaks on standard input and output, so the agent's program starts it. The agent can
    search, outline and read trajectories, and get counts, rates and agreement. With --write, its
    labels are saved under the name given by --annotator, or else as mcp-agent.

    \b
    claude mcp add atlabel -- atlabel mcp --project /path/to/atlabel.db
    """
    from importlib.util import find_spec

    if find_spec("mcp") is None:
        raise AtlabelError("The MCP server needs an extra: pip install 'atlabel[mcp]'")
    from atlabel.mcp.server import build_server, serve_on_stdio

    context = service_context()
    context.open()
    writer = (global_option("annotator") or _DEFAULT_WRITER) if write else None
    access = f"writing as the model {writer}" if writer else "read-only"
    warn(f"Serving {context.path} over MCP on standard input and output, {access}.")
    serve_on_stdio(build_server(context, writer))
