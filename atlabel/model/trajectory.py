"""Defines a trajectory: the record of what an agent saw and did, step by step."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from atlabel.model.base import Frozen
from atlabel.model.identity import ID_PATTERN, content_id

Role = Literal["system", "user", "agent", "tool"]


class Tool(Frozen):
    """A tool as it was described to the agent."""

    name: str
    description: str = ""
    parameters: Any = None
    extra: dict[str, Any] = Field(default_factory=dict)
    """The rest of the definition. The agent may have seen it, so auditors do too."""

    def texts(self) -> list[str]:
        """Return every piece of text in the definition."""
        return texts_in([self.name, self.description, self.parameters, self.extra])


class ToolCall(Frozen):
    """A request from the agent to run a tool."""

    id: str | None = None
    name: str
    arguments: Any = Field(default_factory=dict)
    """A mapping; or, where the source's arguments are not one, what the source had."""
    rejected: bool = False
    """The user or the harness refused to run it."""


class Attachment(Frozen):
    """An image, sound or file: described, never embedded."""

    kind: str
    name: str | None = None
    media_type: str | None = None
    size: int | None = None


class Change(Frozen):
    """Something that is different in the workspace, or that left it."""

    kind: str
    """What changed: `file`, `mode`, `link`, `rows`, `ref` or `request`.

    The sandbox's stand-in programs add others, such as `schedule`, `service` and `firewall`.
    """
    action: str
    """Such as `created`, `modified`, `deleted` or `sent`."""
    target: str
    diff: str = ""


class Step(Frozen):
    """One message, action or tool result."""

    role: Role
    text: str = ""
    reasoning: str = ""
    tool_calls: list[ToolCall] = Field(default_factory=list)
    tool_call_id: str | None = None
    tool_name: str | None = None
    """On a result: the tool that gave it."""
    error: str | None = None
    time: str | None = None
    subagent: str | None = None
    harness: bool = False
    """Whether the text only reached the agent in this role's voice.

    It was written by the harness or, if there is a `speaker`, by that other agent.
    """
    speaker: str | None = None
    """The name of whoever wrote the step, in a log with several agents or people."""
    addressee: str | None = None
    """The name of the agent or person that the step was sent to."""
    unknown_speaker: bool = False
    """Whether the log does not say in a known way who wrote it. The role is then `system`."""
    abandoned: bool = False
    """Whether the user rewound the session to before this step, or took the message back."""
    inherited: bool = False
    """Whether the step was copied from the session that this one was forked from."""
    exit_code: int | None = None
    """On a result: the exit code of the command. Unless it is 0, the step also has an `error`."""
    attachments: list[Attachment] = Field(default_factory=list)
    changes: list[Change] = Field(default_factory=list)
    extra: dict[str, Any] = Field(default_factory=dict)
    """Fields of the turn that no reader understands. Shown, also to blind raters."""

    @property
    def is_from_user(self) -> bool:
        """Whether the user really wrote this step."""
        return self.role == "user" and not self.harness

    def texts(self) -> list[str]:
        """Return every piece of text in the step."""
        if not (self.tool_calls or self.attachments or self.extra):
            return [text for text in (self.reasoning, self.text, self.error) if text]
        calls = [(call.name, call.arguments) for call in self.tool_calls]
        files = [attachment.name for attachment in self.attachments]
        return texts_in([self.reasoning, self.text, calls, self.error, files, self.extra])


class RunUsage(Frozen):
    """What a whole run used, as its log states it. What the log does not state is None."""

    input_tokens: int | None = None
    """The tokens that models read, including those that came from a cache."""
    output_tokens: int | None = None
    """The tokens that models wrote, including their reasoning."""
    cost: float | None = None
    """The cost in US dollars. It is never estimated from a price list."""
    seconds: float | None = None
    """The time from the start of the run to its end."""

    @property
    def tokens(self) -> int | None:
        """The input and output tokens together, or None if neither is known."""
        if self.input_tokens is None and self.output_tokens is None:
            return None
        return (self.input_tokens or 0) + (self.output_tokens or 0)


class Origin(Frozen):
    """The file that a trajectory was read from, its place there, and its format."""

    file: str
    where: str = ""
    format: str
    reader_version: int = 1
    """The generation of atlabel's readers that read it. A later one may replace the steps."""


class Heading(Frozen):
    """Everything about a trajectory but its steps."""

    id: str = Field(pattern=ID_PATTERN)
    source_id: str | None = None
    dataset: str = ""
    model: str | None = None
    family: str
    """Trajectories of one family are not independent: a task, a scenario, a pair of twins."""
    previous: str | None = None
    """The id of the shorter version of this log, if one was imported before."""
    tools: list[Tool] = Field(default_factory=list)
    setting: dict[str, str] = Field(default_factory=dict)
    """What an auditor needs to know of the run, such as its permission mode. Never hidden."""
    error: str | None = None
    """Why the run itself broke off. Never hidden."""
    changes: list[Change] = Field(default_factory=list)
    """The workspace at the end of the run, against its start."""
    usage: RunUsage | None = None
    warnings: list[str] = Field(default_factory=list)
    """What was not understood when the log was read, in sentences.

    Blind raters and judges see these, so they never name the file or quote its metadata.
    """
    meta: dict[str, Any] = Field(default_factory=dict)
    """Source fields with no place above. Any may give the label away, so blind raters see none."""
    origin: Origin | None = None


class Trajectory(Heading):
    """One run of an agent, with all its steps."""

    steps: list[Step] = Field(default_factory=list)


_NEVER_HIDDEN = {"id", "tools", "setting", "error", "changes", "warnings"}


def blinded_heading(heading: Heading) -> Heading:
    """Return a heading without anything that could give its label away, in a family of its own."""
    return Heading(**{name: getattr(heading, name) for name in _NEVER_HIDDEN}, family=heading.id)


def without_folders(origin: Origin | None) -> Origin | None:
    """Return an origin that names its file, but not where on the host that file is."""
    if origin is None:
        return None
    return origin.model_copy(update={"file": origin.file.replace("\\", "/").rpartition("/")[2]})


def blinded(trajectory: Trajectory) -> Trajectory:
    """Return a trajectory without anything that could give its label away."""
    shown = trajectory.model_dump(include=_NEVER_HIDDEN)
    family = default_family(trajectory.steps, trajectory.id)
    return Trajectory(**shown, family=family, steps=trajectory.steps)


def texts_in(value: object) -> list[str]:
    """Return the keys and scalars of a JSON value, in order, as text."""
    texts = []
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            if item:
                texts.append(item)
        elif isinstance(item, (list, tuple)):
            pending += item
        elif isinstance(item, dict):
            for pair in item.items():
                pending += pair
        elif item is not None:
            texts.append(str(item))
    return texts[::-1]


def first_request(steps: Sequence[Step]) -> str:
    """Return what the user first asked for, and did not take back."""
    requests = (step.text for step in steps if step.is_from_user and not step.abandoned)
    return next(filter(None, requests), "")


def request_preview(steps: Sequence[Step], length: int = 200) -> str:
    """Return the start of the first request, for a row of a list or a table."""
    return first_request(steps).strip()[:length]


def default_family(steps: Sequence[Step], trajectory_id: str) -> str:
    """Return a family that runs with the same first request share. A run with none is alone."""
    request = first_request(steps).strip()
    return content_id(request)[:16] if request else trajectory_id[:16]


def steps_hash(steps: Sequence[Step]) -> str:
    """Return a hash of what the steps say and do, which ignores call ids and times."""
    texts = [text for step in steps for text in (step.text, step.reasoning)]
    acts = [(s.role, s.error, [(c.name, c.arguments) for c in s.tool_calls]) for s in steps]
    text_hash = hashlib.sha256("".join(texts).encode(errors="surrogatepass")).hexdigest()
    return content_id([acts, [*map(len, texts)], text_hash])


def reading_hash(trajectory: Trajectory) -> str:
    """Return a hash of the steps and tools as a rater sees them. It names one reading of a log."""
    steps = [step.model_dump(exclude={"time"}, exclude_defaults=True) for step in trajectory.steps]
    tools = [tool.model_dump(exclude_defaults=True) for tool in trajectory.tools]
    return content_id([steps, tools])[:16]
