"""Lets the shell complete the values of parameters: files, queries, ids and names."""

import re
from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

from atlabel.model.errors import AtlabelError

_PATH_METAVARS = {"FILE", "PATH", "DIR", "RELEASE"}
_NAMED_BY_OPTION = {
    "--annotator": "annotator",
    "--dataset": "dataset",
    "--judge": "annotator",
    "--round": "round",
    "--sample": "sample",
    "--verdict": "verdict",
}
# Bash puts a completion on the command line unquoted, and names may come from an untrusted log.
_HARMLESS = re.compile(r"[\w./:@+-]+")


class _PathText(click.types.StringParamType):
    """The type of a text that the shell completes as a file's name."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class _ProjectText(click.types.StringParamType):
    """The type of a text that is completed from the project: a query, an id or a field's value."""

    def __init__(self, field: str) -> None:
        self._field = field

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from atlabel.services.context import Context
        from atlabel.services.trajectories import suggestions

        suggesters: dict[str, Callable[[Context, str], Iterable[str]]] = {
            "query": suggestions.suggest_queries,
            "id": suggestions.suggest_ids,
        }
        try:
            with Context(ctx.meta.get("atlabel.project")) as context:
                if self._field in suggesters:
                    found = list(suggesters[self._field](context, incomplete))
                else:
                    found = suggestions.suggest_values(context, self._field, incomplete)
        except (AtlabelError, OSError):
            return []
        added = [text for text in found if _HARMLESS.fullmatch(text[len(incomplete) :])]
        return [CompletionItem(text) for text in added]


def add_completions(command: click.Command) -> click.Command:
    """Give each plain text parameter the completion that its metavar or its flag calls for."""
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _type_for(parameter)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            add_completions(subcommand)
    return command


def _type_for(parameter: click.Parameter) -> click.ParamType[str]:
    metavar = (parameter.metavar or parameter.human_readable_name).strip("[].")
    if metavar in _PATH_METAVARS:
        return _PathText()
    if metavar == "QUERY":
        return _ProjectText("query")
    if metavar == "ID" and parameter.name in ("name", "ids", "trajectory", "trajectories"):
        return _ProjectText("id")
    if field := _NAMED_BY_OPTION.get(parameter.opts[-1]):
        return _ProjectText(field)
    return click.STRING
