"""The `atlabel` command, which finds each subcommand and turns errors into messages."""

import errno
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from atlabel import __version__
from atlabel.cli.completion import add_completions
from atlabel.cli.global_options import add_global_options
from atlabel.cli.logs import logging_to_stderr
from atlabel.cli.output import COULD_NOT, warn
from atlabel.cli.progress import BAR
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import StoppedError
from atlabel.system import worker_processes

_INTERRUPTED = 130
# The list of commands is longer than a screen, so this is what is left in view.
_EPILOG = (
    "New here? Run `atlabel demo`. Then come import, label, agreement and export. "
    "`atlabel COMMAND --help` has examples."
)
SECTIONS = {
    "Label": ["demo", "label", "labels", "status", "taxonomy"],
    "Import and browse": ["import", "datasets", "list", "show", "views", "tags", "explore", "mcp"],
    "Work as a team": ["assign", "bundle", "merge", "agreement", "adjudicate", "codebook"],
    "Work in a browser": ["serve", "invite"],
    "Curate and publish": ["filter", "sample", "coverage", "export", "release", "share"],
    "Generate": ["scenarios", "agents", "run", "rerun", "synth"],
    "Measure": ["ask", "answers", "rates", "verify", "judge", "prompts", "score", "audit"],
    "Maintain": ["doctor", "backup", "completion"],
}

# People try these names, which are spelt nothing like the command that they want.
_OTHER_NAMES = {
    "find": "list QUERY",
    "help": "--help",
    "init": "import PATH",
    "open": "label",
    "questions": "answers",
    "search": "list QUERY",
    "similar": "list similar:ID",
}


def _summary(command: click.Command) -> str:
    """Return the first sentence of a command's help, which click would cut at the line's end."""
    return command.get_short_help_str(limit=200)


class Atlabel(click.Group):
    """A group that imports a command's module only when that command is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (Path(__file__).parent / "commands").glob("[a-z]*.py")
        return sorted(module.stem.rstrip("_") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and cmd_name in self.list_commands(ctx):
            module = f"{cmd_name}_" if cmd_name == "import" else cmd_name
            command = import_module(f"atlabel.cli.commands.{module}").command
            command.name = cmd_name
            for subcommand in getattr(command, "commands", {}).values():
                subcommand.short_help = _summary(subcommand)
            self.add_command(add_completions(add_global_options(command)), cmd_name)
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            from atlabel.model.errors import did_you_mean

            advice = _OTHER_NAMES.get(args[0])
            advice = f" Use `atlabel {advice}`." if advice else did_you_mean(args[0], names)
            ctx.fail(f"No such command {args[0]!r}.{advice}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = self.list_commands(ctx)
        placed = {name for section in SECTIONS.values() for name in section}
        others = [name for name in names if name not in placed]
        for title, section in (SECTIONS | {"Other": others}).items():
            rows = []
            for name in section:
                if command := self.get_command(ctx, name):
                    rows.append((name.ljust(10), _summary(command)))
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with logging_to_stderr(ctx), BAR.watching():
                return super().invoke(ctx)
        except AtlabelError as error:
            warn(str(error))
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            warn(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        except KeyboardInterrupt:
            warn(str(StoppedError()))
            ctx.exit(_INTERRUPTED)
        raise click.exceptions.Exit(COULD_NOT)


@click.group(
    "atlabel",
    cls=Atlabel,
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="atlabel %(version)s")
def cli() -> None:
    """Audit what AI agents did: read their trajectories, label them, measure agreement.

    \b
    Start with these five:
      atlabel demo                   Look around a demo project.
      atlabel import logs/           Read your own logs, in any known format.
      atlabel label                  Open the app to read, search and label them.
      atlabel agreement              See how far the raters agree.
      atlabel export -o labels.csv   Write the labels out.
    """


add_completions(add_global_options(cli))


def main() -> None:
    """Run the command line. Text that the terminal cannot encode is escaped."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    worker_processes.allow()
    cli(prog_name="atlabel")
