"""The command and Python references, made from the code: `python -m tests.cli.reference`."""

import inspect
import textwrap

import click

from atlabel import Project
from atlabel.cli.main import SECTIONS, cli
from tests.paths import DOCS

SHARED = {"--project", "--annotator", "--taxonomy", "--verbose"}


def commands(group=cli, words=()):
    """Each command that can be run, by its words."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def flags(command):
    options = (each for each in command.params if isinstance(each, click.Option))
    return {flag for each in options for flag in (*each.opts, *each.secondary_opts)}


def methods():
    """Each public member of `Project`, with its parameters. A property has none."""
    for name, member in inspect.getmembers(Project):
        if not name.startswith("_") or name == "__init__":
            if inspect.isfunction(member):
                parameters = inspect.signature(member).parameters.values()
                yield name, [each for each in parameters if each.name != "self"]
            else:
                yield name, None


def commands_page():
    lines = [
        "# Commands",
        "",
        "Run a command with `--help` to see a longer description and examples. Every command also takes",
        "`--project`, `--annotator`, `--taxonomy` and `--verbose`, which [scripting](scripting.md) describes.",
    ]
    offered = dict(commands())
    for job, names in SECTIONS.items():
        lines += ["", f"## {job}"]
        for words in (words for name in names for words in offered if words.split()[0] == name):
            lines += ["", *_command(words.removesuffix(" measure"), offered[words])]
    return "\n".join(lines) + "\n"


def python_page():
    lines = [
        "# The methods of `Project`",
        "",
        "[Scripting](scripting.md) has an example, and describes the results and the errors. `where` is",
        "always a [query](queries.md). Other parameters mean the same as the [flag](commands.md) of that name.",
        "A method shown as `Project.name` needs no open project.",
    ]
    for name, parameters in methods():
        call = name
        if parameters is not None:
            bare = [each.replace(annotation=each.empty) for each in parameters]
            call = f"{_as_called(name)}{inspect.Signature(bare)}"
        meaning = " ".join(inspect.getdoc(getattr(Project, name)).split())
        lines += ["", _wrapped(f"`{call}`"), "", _wrapped(meaning, "> ")]
    return "\n".join(lines) + "\n"


def _as_called(name):
    if name == "__init__":
        return "Project"
    is_static = isinstance(inspect.getattr_static(Project, name), staticmethod)
    return f"Project.{name}" if is_static else name


def _command(words, command):
    context = click.Context(command)
    usage = " ".join([words, *command.collect_usage_pieces(context)[1:]])
    options = [
        _option(each)
        for each in command.params
        if isinstance(each, click.Option) and not SHARED & set(each.opts) and each.name != "as_json"
    ]
    summary = command.get_short_help_str(200)
    if "--json" in flags(command):
        summary += " It takes `--json`."
    lines = [f"### `{usage}`", "", summary]
    return [*lines, "", *options] if options else lines


def _option(option):
    """Not click's own record, whose wording changes with its version."""
    value = (
        "" if option.is_flag else option.metavar or "|".join(getattr(option.type, "choices", "N"))
    )
    spelt = f"{', '.join([*option.opts, *option.secondary_opts])} {value}".strip()
    default = f" [default: {option.default}]" if option.show_default else ""
    return f"- `{spelt}` {option.help or ''}".rstrip() + default


def _wrapped(text, lead=""):
    return textwrap.fill(
        text, 100, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False
    )


PAGES = {"commands.md": commands_page, "python.md": python_page}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (DOCS / page).write_text(make(), encoding="utf-8")
