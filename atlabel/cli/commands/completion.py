"""The `atlabel completion` command."""

import click

from atlabel.cli.output import suggest


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete with Tab.

    SHELL is bash, zsh or fish. It then completes commands, flags, files, ids, names and queries.

    \b
    atlabel completion bash >> ~/.bashrc
    atlabel completion zsh >> ~/.zshrc
    atlabel completion fish > ~/.config/fish/completions/atlabel.fish
    """
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script is not None
    click.echo(script(ctx.find_root().command, {}, "atlabel", "_ATLABEL_COMPLETE").source())
    suggest("once this is in your shell's start-up file, open a new shell and press Tab.")
