"""Prints the package's log on stderr: warnings always, and everything with `--verbose`."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from atlabel.cli.progress import BAR
from atlabel.cli.spelling import with_flags
from atlabel.model.text.hidden_text import reveal

_VERBOSE = "atlabel.verbose"
_FORMAT = "%(asctime)s.%(msecs)03d %(levelname)s %(name)s: %(message)s"

_logger = logging.getLogger("atlabel")


class _StderrHandler(logging.Handler):
    """Prints records, which may quote untrusted text, so that they cannot act on the terminal."""

    def __init__(self) -> None:
        super().__init__()
        # The app replaces `sys.stderr` while it runs, so the stream is looked up now.
        self.stream = sys.stderr
        self.held: list[str] | None = None
        self.setFormatter(logging.Formatter(_FORMAT, "%H:%M:%S"))

    def emit(self, record: logging.LogRecord) -> None:
        is_verbose = _logger.isEnabledFor(logging.INFO)
        text = self.format(record) if is_verbose else with_flags(record.getMessage())
        # Further lines are indented, so that quoted text cannot pass for a record of its own.
        text = "\n    ".join(reveal(text).splitlines())
        if self.held is not None:
            self.held.append(text)
        else:
            BAR.make_way()
            click.echo(text, file=self.stream)


def be_verbose(ctx: click.Context, option: click.Parameter, value: bool) -> None:
    """Take note of `--verbose`, which may come before or after the command's name."""
    if value and not ctx.resilient_parsing:
        ctx.meta[_VERBOSE] = True
        if ctx.parent is not None:
            _logger.setLevel(logging.DEBUG)


@contextmanager
def logging_to_stderr(ctx: click.Context) -> Iterator[None]:
    """Print the log while a command runs."""
    handler = _StderrHandler()
    level = _logger.level
    _logger.addHandler(handler)
    _logger.setLevel(logging.DEBUG if ctx.meta.get(_VERBOSE) else logging.WARNING)
    try:
        yield
    finally:
        _logger.removeHandler(handler)
        _logger.setLevel(level)


@contextmanager
def log_held_back() -> Iterator[None]:
    """Keep the log off the terminal while the app draws on it, and print it afterwards."""
    handlers = [
        handler
        for handler in _logger.handlers
        if isinstance(handler, _StderrHandler) and handler.stream.isatty()
    ]
    for handler in handlers:
        handler.held = []
    try:
        yield
    finally:
        for handler in handlers:
            for text in handler.held or ():
                click.echo(text, file=handler.stream)
            handler.held = None
