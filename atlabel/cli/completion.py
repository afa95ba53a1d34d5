"""Lets the shell complete the values of parameters: files, queries, ids and names."""

import re
from collections.abc import Callable, Iterable
from typing import get_args

import click
from click.shell_completion import CompletionItem

from atlabel.cli.shell_scripts import replace_clicks_scripts
from atlabel.model.errors import AtlabelError
from atlabel.services.choices import ExportFormat

_PATH_METAVARS = {"FILE", "PATH", "DIR", "RELEASE"}
_NAMED_BY_OPTION = {
    "--annotator": "annotator",
    "--by": "field",
    "--dataset": "dataset",
    "--judge": "annotator",
    "--model": "language model",
    "--round": "round",
    "--sample": "sample",
    "--stratify": "field",
    "--verdict": "verdict",
}
_NAMED_IN_COMMAND = {
    ("answers", "name"): "question",
    ("ask", "question"): "question",
    ("explore", "name"): "asked question",
    ("prompts compare", "name"): "prompt",
    ("prompts list", "name"): "prompt",
    ("prompts show", "name"): "prompt",
    ("tags add", "name"): "tag",
    ("tags remove", "name"): "tag",
    ("verify", "question"): "asked question",
}
# Bash puts a completion on the command line unquoted, and names may come from an untrusted log.
_HARMLESS = re.compile(r"[\w./:@+-]+")

replace_clicks_scripts()


class _PathText(click.types.StringParamType):
    """The type of a text that the shell completes as a file's name."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class _ExportFormatText(click.types.StringParamType):
    """The type of a text that is completed as a format. The service also takes other spellings."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return click.Choice(get_args(ExportFormat)).shell_complete(ctx, param, incomplete)


class _ProjectText(click.types.StringParamType):
    """The type of a text that is completed from the project: a query, an id or a name."""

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
            "field": suggestions.suggest_fields,
            "question": suggestions.suggest_questions,
            "asked question": suggestions.suggest_asked_questions,
            "prompt": suggestions.suggest_prompts,
            "language model": suggestions.suggest_language_models,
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


def add_completions(command: click.Command, group: str = "") -> click.Command:
    """Give each plain text parameter the completion that its metavar or its flag calls for."""
    name = f"{group} {command.name}".strip()
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _type_for(name, parameter)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            add_completions(subcommand, name)
    return command


def _type_for(command: str, parameter: click.Parameter) -> click.ParamType[str]:
    if field := _NAMED_IN_COMMAND.get((command, parameter.name or "")):
        return _ProjectText(field)
    if (command, parameter.name) == ("export", "format"):
        return _ExportFormatText()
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
