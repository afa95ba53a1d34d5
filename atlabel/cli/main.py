"""The `atlabel` command: finds the subcommand, and turns faults into messages."""

import errno
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from atlabel import __version__
from atlabel.cli.options import shared_options
from atlabel.cli.output import COULD_NOT, warn
from atlabel.cli.progress import BAR
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import StoppedError

_INTERRUPTED = 130
JOBS = {
    "Label": ["demo", "label", "labels", "status", "taxonomy"],
    "Bring in and look": ["import", "datasets", "list", "show", "views"],
    "Work as a team": ["assign", "bundle", "merge", "agreement", "adjudicate", "codebook"],
    "Curate and publish": ["filter", "sample", "coverage", "export", "release"],
    "Generate": ["scenarios", "run", "synth"],
    "Measure": ["judge", "score", "rates", "audit"],
    "Look after": ["doctor", "backup"],
}


class Atlabel(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (Path(__file__).parent / "commands").glob("[a-z]*.py")
        return sorted(module.stem.rstrip("_") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and cmd_name in self.list_commands(ctx):
            module = f"{cmd_name}_" if cmd_name == "import" else cmd_name
            command = import_module(f"atlabel.cli.commands.{module}").command
            self.add_command(shared_options(command), cmd_name)
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            from atlabel.model.errors import did_you_mean

            ctx.fail(f"No such command {args[0]!r}.{did_you_mean(args[0], names)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = self.list_commands(ctx)
        others = [name for name in names if not any(name in job for job in JOBS.values())]
        for job, wanted in (JOBS | {"Other": others}).items():
            commands = {name: self.get_command(ctx, name) for name in wanted}
            rows = [(n.ljust(10), c.get_short_help_str(64)) for n, c in commands.items() if c]
            if rows:
                with formatter.section(job):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with BAR.watching():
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


@click.group("atlabel", cls=Atlabel, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="atlabel %(version)s")
def cli() -> None:
    """Audit what AI agents did: read their trajectories, label them, measure agreement.

    \b
    atlabel demo               look around a demo project
    atlabel label runs.json    import a file or folder, and start labelling
    """


shared_options(cli)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="atlabel")
