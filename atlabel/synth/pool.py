"""Loads the tools that synthetic episodes can use."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import RootModel

from atlabel.formats.io.json_values import parse_if_json
from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.small_files import read_text
from atlabel.formats.io.yaml_file import load_yaml
from atlabel.formats.messages.content_blocks import read_tools
from atlabel.model.errors import AtlabelError
from atlabel.model.trajectory import Tool
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.database import Database

Pool = dict[str, list[Tool]]
"""The tools of each domain. All the tools of one episode come from the same domain."""


def load_pool(db: Database, sources: Sequence[str | Path]) -> Pool:
    """Merge the sources, which are `built-in`, `project`, YAML pools or JSON lists of tools."""
    pool: Pool = {}
    for source in sources or ["built-in"]:
        found = _of_project(db) if source == "project" else _of_file(source)
        if not any(found.values()):
            raise AtlabelError(f"{source}: there are no tool definitions here.")
        pool |= {domain: tools for domain, tools in found.items() if tools}
    return pool


def tool_from_signature(signature: str, description: str) -> Tool:
    """Define a tool from `name(argument, argument:type)`. The default type is `string`."""
    name, _, listed = signature.rstrip(")").partition("(")
    arguments = [part.strip().partition(":") for part in listed.split(",") if part.strip()]
    properties = {argument: {"type": kind or "string"} for argument, _, kind in arguments}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return Tool(name=name, description=description, parameters=schema)


def _of_file(source: str | Path) -> Pool:
    path = shipped_path("datasets", "tools.yaml") if source == "built-in" else Path(source)
    listing = parse_if_json(read_text(path))
    if isinstance(listing, str):
        written = load_yaml(path, RootModel[dict[str, dict[str, str]]]).root
        return {
            domain: [tool_from_signature(*entry) for entry in tools.items()]
            for domain, tools in written.items()
        }
    # What an MCP server answers to `tools/list`, with or without its JSON-RPC envelope.
    for key in ("result", "tools"):
        listing = listing.get(key, listing) if isinstance(listing, dict) else listing
    return {path.stem: [tool for tool in read_tools(listing) if tool.name != "unknown"]}


def _of_project(db: Database) -> Pool:
    """Collect the tools of the project's trajectories. Those offered together make a domain."""
    headings = (trajectories.heading(db, summary.id) for summary in summaries.list_summaries(db))
    return {
        ", ".join(sorted(t.name for t in heading.tools))[:80]: heading.tools
        for heading in headings
        if heading.tools
    }
