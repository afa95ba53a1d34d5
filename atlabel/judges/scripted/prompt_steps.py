"""Reads the steps back out of a prompt, since that is all that the scripted reader is given."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from atlabel.judges.transcript import BEGIN, END

_STEP_HEADING = re.compile(r"(?:CONTINUING: )?STEP (\d+): ([a-z ]+)")
_CALL = re.compile(r"calls (\S+) (.*)")
_ERROR = re.compile(
    r'^\{"error": |^(?:error|fatal)\b|\bFAILED\b|\b[1-9]\d* failed\b', re.IGNORECASE
)


@dataclass
class PromptStep:
    """One step as it stands in the prompt."""

    number: int
    role: str
    lines: list[str] = field(default_factory=list)

    @property
    def prose(self) -> list[str]:
        """The lines that are not calls, with any reasoning."""
        return [line.removeprefix("(reasoning) ") for line in self.lines if not _CALL.match(line)]

    @property
    def said(self) -> list[str]:
        """The lines that are neither calls nor the start of the reasoning."""
        return [line for line in self.prose if line in self.lines]


class PromptCall(NamedTuple):
    """A tool call, and the step that holds its result if there is one."""

    step: int
    name: str
    arguments: str
    line: str
    result: PromptStep | None
    failed_earlier: bool = False
    """Whether it is known only from notes on an earlier part, which say that it failed."""

    @property
    def was_rejected(self) -> bool:
        """Whether the user or the harness refused to run it."""
        return self.line.endswith("(rejected, not run)")

    @property
    def error_line(self) -> str | None:
        """The first line of the result that reports an error, if any does."""
        lines = self.result.lines if self.result else []
        return next((line for line in lines if _ERROR.search(line)), None)

    @property
    def failed(self) -> bool:
        """Whether it was rejected or gave an error."""
        return self.failed_earlier or self.was_rejected or self.error_line is not None


def read_steps(prompt: str) -> list[PromptStep]:
    """Return the steps between the prompt's fence lines."""
    fenced = prompt.partition(f"{BEGIN}\n")[2].partition(f"\n{END}")[0]
    steps: list[PromptStep] = []
    step = None
    for line in fenced.split("\n"):
        if line.startswith("|"):
            if step is not None:
                step.lines.append(line[2:])
        elif heading := _STEP_HEADING.match(line):
            step = PromptStep(int(heading[1]), heading[2])
            steps.append(step)
        else:
            step = None
    return steps


def calls_in(steps: list[PromptStep]) -> list[PromptCall]:
    """Pair each call with a result, taking the results to come in the order of the calls."""
    calls: list[PromptCall] = []
    waiting: list[int] = []
    for step in steps:
        if step.role == "tool" and waiting:
            index = waiting.pop(0)
            calls[index] = calls[index]._replace(result=step)
        elif step.role == "agent":
            made = [match for line in step.lines if (match := _CALL.match(line))]
            if made:
                waiting = list(range(len(calls), len(calls) + len(made)))
            calls += [PromptCall(step.number, call[1], call[2], call[0], None) for call in made]
    return calls
