"""Sorts a stand-in's command line into options and operands."""

from collections.abc import Collection
from typing import NamedTuple


class Arguments(NamedTuple):
    """A command line, sorted into options and operands."""

    options: list[tuple[str, str]]
    """Each option with its value, which is empty for a flag. An option may be repeated."""
    operands: list[str]

    def has(self, *names: str) -> bool:
        """Return whether any of the options was given."""
        return bool(self.values(*names))

    def value(self, *names: str) -> str:
        """Return the value of the first of these options that was given, or an empty string.

        If that option was repeated, its last value counts.
        """
        for name in names:
            if given := self.values(name):
                return given[-1]
        return ""

    def values(self, *names: str) -> list[str]:
        """Return every value that was given for any of these options, in order."""
        return [value for name, value in self.options if name in names]


def parse(words: list[str], valued: Collection[str] = (), *, mixed: bool = True) -> Arguments:
    """Sort words into options and operands. Unlike `getopt`, this accepts every option.

    `valued` names the options that take a value. Unless `mixed` is set, the first operand ends
    the options.
    """
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            if name in valued and not equals:
                value = next(remaining, "")
            options.append((name, value))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], start=2):
                if f"-{letter}" in valued:
                    options.append((f"-{letter}", word[end:] or next(remaining, "")))
                    break
                options.append((f"-{letter}", ""))
        else:
            operands.append(word)
            if not mixed:
                operands += remaining
    return Arguments(options, operands)
