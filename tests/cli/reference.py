"""The command and Python references, made from the code: `python -m tests.cli.reference`."""

import inspect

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
        "`atlabel COMMAND --help` explains each flag, with its default, and gives examples. Every command also",
        "takes `--project`, `--annotator`, `--taxonomy` and `--verbose`, which [scripting](scripting.md) describes.",
    ]
    offered = dict(commands())
    for job, names in SECTIONS.items():
        lines += ["", f"## {job}", "", "| Command | What it does | Flags |", "|---|---|---|"]
        for words in (words for name in names for words in offered if words.split()[0] == name):
            lines.append(_command_row(words.removesuffix(" measure"), offered[words]))
    return "\n".join(lines) + "\n"


def python_page():
    lines = [
        "# The methods of `Project`",
        "",
        "[Scripting](scripting.md) has an example, and describes the results and the errors.",
        "`help(Project.NAME)` says more about a method. `where` is always a [query](queries.md), and other",
        "parameters mean the same as the [flag](commands.md) of that name. A method shown as `Project.name`",
        "needs no open project.",
        "",
        "| Method | What it does |",
        "|---|---|",
    ]
    for name, parameters in methods():
        call = name
        if parameters is not None:
            bare = [each.replace(annotation=each.empty) for each in parameters]
            call = f"{_as_called(name)}{inspect.Signature(bare)}"
        summary = inspect.getdoc(getattr(Project, name)).split("\n\n")[0]
        lines.append(_row(f"`{call}`", " ".join(summary.split())))
    return "\n".join(lines) + "\n"


def _as_called(name):
    if name == "__init__":
        return "Project"
    is_static = isinstance(inspect.getattr_static(Project, name), staticmethod)
    return f"Project.{name}" if is_static else name


def _command_row(words, command):
    usage = " ".join([words, *command.collect_usage_pieces(click.Context(command))[1:]])
    own = sorted(flag for flag in flags(command) - SHARED if flag.startswith("--"))
    return _row(f"`{usage}`", command.get_short_help_str(200), " ".join(f"`{f}`" for f in own))


def _row(*cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


PAGES = {"commands.md": commands_page, "python.md": python_page}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (DOCS / page).write_text(make(), encoding="utf-8")
