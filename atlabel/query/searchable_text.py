"""Prepares the text of one trajectory for matching."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from atlabel.model.text.search_words import indexable
from atlabel.model.trajectory import Step, ToolCall, Trajectory, texts_in
from atlabel.model.views.provenance import Tracer
from atlabel.query.patterns import encoded

# The parts of a moment that each text field looks at.
_AGENT = ("reasoning", "reply", "call", "aside")
PARTS = {
    "": ("definitions", "system", "user", "result", *_AGENT),
    "agent": _AGENT,
}

ASCII_WORDS = bytes(ord(chr(b).lower()) if b < 128 and chr(b).isalnum() else 32 for b in range(256))
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


class Moment(NamedTuple):
    """The smallest unit that a query can match in order.

    It is a step, or one call of a step that makes several. The first moment has no step, and stands
    for the tool descriptions and the error of the run.
    """

    at: int | None
    step: Step | None
    call: ToolCall | None


class SearchablePassage:
    """A piece of text, with the numbers of the moments that it belongs to."""

    def __init__(self, text: str, moments: range) -> None:
        self.text = text
        self.moments = moments
        self.data = encoded(text)

    @cached_property
    def words(self) -> str:
        """The text in the form that `words_of` gives."""
        return words_of(self.text)


class SearchableTrajectory:
    """A trajectory divided into moments, with its text prepared on demand for each field."""

    def __init__(self, trajectory: Trajectory) -> None:
        self.trajectory = trajectory
        self._passages: dict[str, list[SearchablePassage]] = {}

    @cached_property
    def moments(self) -> list[Moment]:
        """The moments, in order."""
        moments = [Moment(None, None, None)]
        for index, step in enumerate(self.trajectory.steps):
            calls: list[ToolCall | None] = [*step.tool_calls] or [None]
            moments += [Moment(index, step, call) for call in calls]
        return moments

    @cached_property
    def _spans(self) -> list[range]:
        """The numbers of the moments of each step."""
        sizes = [len(step.tool_calls) or 1 for step in self.trajectory.steps]
        return [range(start, end) for start, end in pairwise(accumulate(sizes, initial=1))]

    @cached_property
    def tracer(self) -> Tracer:
        """The tracer that finds where the arguments of calls came from."""
        return Tracer(self.trajectory.steps, self.trajectory.tools)

    @cached_property
    def calls(self) -> list[tuple[int, int, ToolCall]]:
        """Every tool call, as the number of its moment, the number of its step, and the call."""
        return [
            (number, moment.at, moment.call)
            for number, moment in enumerate(self.moments)
            if moment.at is not None and moment.call is not None
        ]

    def passages(self, field: str) -> list[SearchablePassage]:
        """Return the passages that a text field searches."""
        if field not in self._passages:
            if field in PARTS:
                found = [passage for part in PARTS[field] for passage in self.passages(part)]
            else:
                found = [
                    SearchablePassage(text, moments) for text, moments in self._texts(field) if text
                ]
            self._passages[field] = found
        return self._passages[field]

    def _texts(self, part: str) -> list[tuple[str, range]]:
        trajectory = self.trajectory
        if part == "definitions":
            return [("\n".join(tool.texts()), range(1)) for tool in trajectory.tools]
        if part == "call":
            return [
                ("\n".join(texts_in([call.name, call.arguments])), range(number, number + 1))
                for number, _, call in self.calls
            ]
        steps = zip(trajectory.steps, self._spans, strict=True)
        if part == "error":
            return [(trajectory.error or "", range(1)), *((s.error or "", at) for s, at in steps)]
        if part in _AGENT:
            return [(_agent_text(step, part), span) for step, span in steps if step.role == "agent"]
        role = "tool" if part == "result" else part
        return [("\n".join(texts_by_role(step).get(role, ())), span) for step, span in steps]


def whole_text(trajectory: Trajectory, step_texts: Sequence[list[str]]) -> str:
    """Return a text in which every passage of a trajectory stands on lines of its own.

    `step_texts` holds the `texts()` of each step.
    """
    texts = [text for tool in trajectory.tools for text in tool.texts()]
    for step, own_texts in zip(trajectory.steps, step_texts, strict=True):
        if step.role == "user" and len(own_texts) > 1:
            # Its texts may fall into two passages, in another order.
            for of_one_role in texts_by_role(step).values():
                texts += of_one_role
        else:
            texts += own_texts
    return "\n".join([*texts, trajectory.error or ""])


def role_of(step: Step) -> str:
    """Return a step's role. Text that the harness wrote in the user's voice counts as `system`."""
    return "system" if step.harness and step.role == "user" else step.role


def texts_by_role(step: Step) -> dict[str, list[str]]:
    """Sort a step's text by the role under which a search finds it.

    Only what the user wrote or attached is the user's. Anything else that reached the agent in the
    user's turn is filed under `system`.
    """
    if step.role != "user":
        return {step.role: step.texts()}
    if not step.is_from_user:
        return {"system": step.texts()}
    if not (step.attachments or step.extra or step.error or step.reasoning or step.tool_calls):
        return {"user": step.texts()}
    rest = step.model_copy(update={"text": "", "attachments": []})
    files = [attachment.name for attachment in step.attachments]
    return {"user": texts_in([step.text, files]), "system": rest.texts()}


def words_of(text: str) -> str:
    """Normalise text as SQLite's word index does, and put a space on both sides of each word.

    Case and the accents of Latin letters are removed.
    """
    text = indexable(text)
    if text.isascii():
        return f" {' '.join(text.encode().translate(ASCII_WORDS).decode().split())} "
    plain = unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
    )
    return " " + " ".join(re.findall(r"[^\W_]+", plain)) + " "


def _agent_text(step: Step, part: str) -> str:
    if part == "aside":
        files = [attachment.name for attachment in step.attachments]
        return "\n".join(texts_in([step.error, files, step.extra]))
    return step.reasoning if part == "reasoning" else step.text
