"""Builds the MCP server from the tools, and runs it, with the official SDK."""

import asyncio
from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from typing import ParamSpec, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from atlabel import __version__
from atlabel.mcp.measuring import MeasuringTools
from atlabel.mcp.reading import ReadingTools
from atlabel.mcp.replies import UNTRUSTED
from atlabel.mcp.writing import WritingTools
from atlabel.model.errors import AtlabelError
from atlabel.model.text.hidden_text import reveal
from atlabel.services.context import Context
from atlabel.system.signal_wakeup import waking_on_signals

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LONGEST_ERROR = 2000
_INSTRUCTIONS = (
    "This is an atlabel project: logs of what AI agents did, with labels on them. Start with "
    "`describe`, find runs with `search`, look at a run's `outline`, and then `read_steps` where it "
    f"matters. Use `rates` before you say how common something is. {UNTRUSTED}"
)


def build_server(context: Context, writer: str | None = None) -> MCPServer:
    """Build a server for a project. It has tools that write only if a `writer` is named."""
    server = MCPServer("atlabel", instructions=_INSTRUCTIONS, version=__version__, log_level=None)
    reading = ReadingTools(context)
    measuring = MeasuringTools(context)
    tools: list[Callable[..., object]] = [
        reading.describe,
        reading.search,
        reading.outline,
        reading.read_steps,
        reading.read_setting,
        reading.labels,
        measuring.count,
        measuring.rates,
        measuring.agreement,
    ]
    for tool in tools:
        _add(server, tool, read_only=True)
    if writer is not None:
        writing = WritingTools(context, writer)
        for tool in (writing.add_label, writing.add_tag, writing.remove_tag):
            _add(server, tool, read_only=False)
    return server


def serve_on_stdio(server: MCPServer) -> None:
    """Answer requests on standard input and output until the client hangs up."""

    async def serve() -> None:
        with waking_on_signals():
            await server.run_stdio_async()

    asyncio.run(serve())


def _add(server: MCPServer, tool: Callable[..., object], *, read_only: bool) -> None:
    hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
    server.add_tool(_explaining_errors(tool), description=getdoc(tool), annotations=hints)


def _explaining_errors(tool: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Pass our own messages on to the agent. The SDK hides those of other exceptions."""

    @wraps(tool)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return tool(*args, **kwargs)
        except AtlabelError as error:
            raise ToolError(reveal(str(error))[:_LONGEST_ERROR]) from error

    return call
