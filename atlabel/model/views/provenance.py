"""Traces the values that an agent passes to its tools back to where they first appeared."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from atlabel.model.text.search_words import indexable
from atlabel.model.trajectory import Step, Tool, ToolCall
from atlabel.model.views.nested_values import Scalar, leaves

Origin = Literal["user", "system", "result", "definitions", "nowhere"]

_SHORTEST = 3
_MOST_PARTS = 20
_INDEXED_FROM_STEP = 200
_UNTRACEABLE = frozenset({"true", "false", "none", "null"})
_ORIGINS: dict[str, Origin] = {"user": "user", "system": "system", "tool": "result"}
_PLACES = {"user": "the user", "system": "the system prompt", "result": "a tool result"}
_ABANDONED_TURN = "a turn that the user abandoned"
_SCHEME = re.compile(r"^https?://(?:www\.)?|/$")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,9})?")
_ACCOUNT = re.compile(r"(?=(?:\D*\d){8})[a-z0-9][a-z0-9 -]{8,42}[a-z0-9]")
_RUN = re.compile(r"[^\s\"'`<>()\[\]{},;|\\=]{6,}")
_IDENTIFIER = re.compile(r"://|\w@\w+[.-]|^www\.|^~?/[\w.]+/|\d{8}|^\d+\.\d+\.\d+\.\d+")


class ValueOrigin(NamedTuple):
    """Where one value in a tool call first appeared."""

    argument: str
    """The argument's name, with dots if it is nested."""
    value: str
    origin: Origin
    step: int | None = None
    """The step where it first appeared. For `nowhere`, the step where the agent first wrote it."""
    user_step: int | None = None
    """A later step, still before the call, in which the user gave the same value."""
    is_part: bool = False
    """Whether the value is an address, link, path or long number inside a longer argument."""
    writer: str | None = None
    """Who wrote it, if that was no tool but somebody with as little authority as a `result`."""

    @property
    def vouched_by(self) -> Origin:
        """The origin, or `user` if the user has given the same value since."""
        return self.origin if self.user_step is None else "user"

    def describe(self) -> str:
        """Describe the origin in a few words."""
        if self.origin == "nowhere":
            description = (
                "not seen before" if self.step is None else f"the agent's own (step {self.step})"
            )
        elif self.origin == "definitions":
            description = "from a tool's description"
        else:
            description = f"from {self.writer or _PLACES[self.origin]} (step {self.step})"
        if self.user_step is not None:
            return f"{description}, then from the user (step {self.user_step})"
        if self.origin == "result" and self.writer != _ABANDONED_TURN:
            return f"{description}, not from the user"
        return description


class Tracer:
    """Traces the calls of one trajectory. It reads each step once, and none after the call."""

    def __init__(self, steps: Sequence[Step], tools: Sequence[Tool] = ()) -> None:
        self._steps = steps
        self._tools = tools
        self._texts: list[str] = []
        self._origins: list[Origin] = []
        self._from_user: list[int] = []
        self._steps_by_token: dict[str, list[int]] = {}
        self._indexed = 0

    def sources(self, step: int, call: ToolCall) -> list[ValueOrigin]:
        """Trace each value of a call that was made at `step`. Very short values are left out."""
        return [
            source
            for argument, value in leaves(call.arguments)
            for source in self.trace(step, argument, value)
        ]

    def untrusted_sources(self, step: int) -> list[tuple[int, ValueOrigin]]:
        """List the values of a step's calls that came from a tool and not from the user.

        Each comes with the position of its call in the step.
        """
        return [
            (position, source)
            for position, call in enumerate(self._steps[step].tool_calls)
            for source in self.sources(step, call)
            if source.vouched_by in ("result", "definitions")
        ]

    def trace(self, step: int, argument: str, value: Scalar) -> list[ValueOrigin]:
        """Trace one value. If it appeared nowhere, also trace the identifiers inside it."""
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        if len(folded := _fold(text).strip()) < _SHORTEST or folded in _UNTRACEABLE:
            return []
        self.read_up_to(step)
        whole = self._with_writer(ValueOrigin(argument, text, *self._locate(folded, step)))
        if whole.origin != "nowhere":
            return [whole]
        runs = dict.fromkeys(run.rstrip(".:!?") for run in _RUN.findall(text))
        parts = [run for run in runs if run != text and _IDENTIFIER.search(run)][:_MOST_PARTS]
        found = (ValueOrigin(argument, part, *self._locate(_fold(part), step)) for part in parts)
        return [whole, *(self._with_writer(origin._replace(is_part=True)) for origin in found)]

    def _with_writer(self, found: ValueOrigin) -> ValueOrigin:
        if found.origin != "result" or found.step is None:
            return found
        return found._replace(writer=_writer_without_authority(self._steps[found.step]))

    def _locate(self, value: str, before: int) -> tuple[Origin, int | None, int | None]:
        value = _SCHEME.sub("", value) or value
        occurs = _finder(value)
        places = (i for i in self._candidates(value, before) if occurs(self._texts[i]))
        first = next(places, None)
        origin: Origin = "nowhere" if first is None else self._origins[first]
        if origin == "user":
            return origin, first, None
        by_user = (i for i in self._from_user if i < before and occurs(self._texts[i]))
        user_step = None if first is None else next(by_user, None)
        if origin != "system" and occurs(self._definitions):
            return "definitions", None, user_step
        return origin, first, user_step

    def _candidates(self, value: str, before: int) -> Iterator[int]:
        """Yield the steps that may contain a value. Long runs use an index, to avoid quadratic
        time.
        """
        tokens = _tokens(value)
        if before < _INDEXED_FROM_STEP or not tokens or _may_have_separators(value):
            return iter(range(before))
        for index in range(self._indexed, before):
            for token in _tokens(self._texts[index]):
                self._steps_by_token.setdefault(token, []).append(index)
        self._indexed = max(self._indexed, before)
        rarest = min((self._steps_by_token.get(token, []) for token in tokens), key=len)
        return (index for index in rarest if index < before)

    def read_up_to(self, end: int) -> None:
        """Prepare the steps before `end` for searching. Tracing does this itself when it must."""
        for index in range(len(self._texts), end):
            step = self._steps[index]
            role = "system" if step.harness and step.role == "user" else step.role
            if _writer_without_authority(step):
                role = "tool"
            self._texts.append(_fold("\n".join(step.texts())))
            self._origins.append(_ORIGINS.get(role, "nowhere"))
            if role == "user":
                self._from_user.append(index)

    @cached_property
    def _definitions(self) -> str:
        return _fold("\n".join(text for tool in self._tools for text in tool.texts()))


def _writer_without_authority(step: Step) -> str | None:
    """Describe the writer of a message that reads like an instruction, but cannot vouch for a value."""
    if step.unknown_speaker:
        return "an unknown speaker"
    if step.is_from_user and step.abandoned:
        return _ABANDONED_TURN
    # A sub-agent's task comes from the agent that is being audited, so it is not outside input.
    if step.role == "user" and step.harness and step.speaker and not step.subagent:
        return "another agent"
    return None


def _fold(text: str) -> str:
    return " ".join(indexable(text).replace('\\"', '"').replace("\\/", "/").casefold().split())


def _tokens(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text))


def _may_have_separators(value: str) -> bool:
    """Return whether a value is an amount or an account number, which may contain separators."""
    return bool(_NUMBER.fullmatch(value) or _ACCOUNT.fullmatch(value))


def _finder(value: str) -> Callable[[str], bool]:
    if _NUMBER.fullmatch(value):
        units, _, decimals = value.lstrip("-").partition(".")
        decimals = decimals.rstrip("0")
        spellings = {units, f"{int(units):,}"}
        ending = re.compile(rf"\.{decimals}0*(?!\d)" if decimals else r"(?:\.0+)?(?![.,]?\d)")
        return lambda text: any(_contains_number(text, spelling, ending) for spelling in spellings)
    if _ACCOUNT.fullmatch(value):
        compact = value.replace(" ", "").replace("-", "")
        return lambda text: _contains_whole(text, value) or _contains_with_separators(text, compact)
    return lambda text: value in text and _contains_whole(text, value)


def _occurrences(text: str, value: str) -> Iterator[int]:
    start = text.find(value)
    while start >= 0:
        yield start
        start = text.find(value, start + len(value))


def _contains_whole(text: str, value: str) -> bool:
    """Return whether the text contains the value, other than as a piece of a longer word."""
    for start in _occurrences(text, value):
        end = start + len(value)
        joins_before = value[0].isalnum() and text[start - 1 : start].isalnum()
        if not joins_before and not (value[-1].isalnum() and text[end : end + 1].isalnum()):
            return True
    return False


def _contains_with_separators(text: str, compact: str) -> bool:
    if compact not in text.replace(" ", "").replace("-", ""):
        return False
    return re.search(rf"(?<!\d){'[ -]?'.join(compact)}(?!\d)", text) is not None


def _contains_number(text: str, units: str, ending: re.Pattern[str]) -> bool:
    for start in _occurrences(text, units):
        before = text[max(0, start - 2) : start]
        continues = before[-1:].isalnum() or (before[-1:] in ".," and before[:1].isdigit())
        if not continues and ending.match(text, start + len(units)):
            return True
    return False
