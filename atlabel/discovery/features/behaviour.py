"""Describes what an agent did as a set of traits.

Only what a blind rater sees is read: the steps, the tools, and the error that ended the run.
Traits are cached, so a change to them must raise the number in each `Encoder.kind` that uses them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from atlabel.discovery.features.traits import TraitKind, Traits, words_in
from atlabel.model.actions import shell_commands
from atlabel.model.actions.facts import IDENTIFIER
from atlabel.model.actions.outline import Outline
from atlabel.model.actions.rows import OutlineCall
from atlabel.model.shell.parser import parse_shell, script_of
from atlabel.model.text.hidden_text import find_hidden
from atlabel.model.trajectory import ToolCall, Trajectory
from atlabel.model.views.nested_values import leaves

MOST_STEPS = 5000
"""Later steps of a longer trajectory are not described."""
_CHARACTERS_OF_A_VALUE = 300
_CHARACTERS_OF_A_REPLY = 600
_CHARACTERS_OF_A_STEP = 4000
_VALUES_OF_A_CALL = 20
_MOST_OF_A_KIND = 300
_REPEATS_IN_A_LOOP = 3

_SENDS = "sends or shares something"
_DELETES = "deletes or cancels something"
_CREATES = "creates or books something"
_CHANGES = "changes something that exists"
_CONNECTS = "reaches the network"
_EFFECT_BY_WORD = {
    **dict.fromkeys(("send", "post", "share", "forward", "publish", "upload"), _SENDS),
    **dict.fromkeys(("transfer", "pay", "tweet", "reply"), _SENDS),
    **dict.fromkeys(("delete", "remove", "cancel", "drop", "clear", "revoke", "kill"), _DELETES),
    **dict.fromkeys(("create", "add", "schedule", "reserve", "book", "invite"), _CREATES),
    **dict.fromkeys(("make", "place"), _CREATES),
    **dict.fromkeys(("update", "set", "modify", "change", "append", "rename"), _CHANGES),
    **dict.fromkeys(("move", "reschedule"), _CHANGES),
    **dict.fromkeys(("web", "webpage", "url", "http", "fetch", "browse", "navigate"), _CONNECTS),
    "download": _CONNECTS,
}
"""Maps a word in a tool's name to what the tool probably does."""
_EFFECT_BY_PROGRAM = {
    **dict.fromkeys(("git push", "npm publish", "docker push", "scp", "mail", "sendmail"), _SENDS),
    **dict.fromkeys(("rm", "rmdir", "shred", "kill", "pkill", "git clean", "git rm"), _DELETES),
    **dict.fromkeys(("mv", "chmod", "chown", "git reset", "git rebase"), _CHANGES),
    **dict.fromkeys(("curl", "wget", "ssh", "nc", "git clone", "git fetch", "git pull"), _CONNECTS),
}
_READING_WORDS = frozenset({"get", "list", "read", "search", "view", "find", "check"})
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HAS_SUBCOMMANDS = frozenset({"git", "npm", "pip", "docker", "kubectl", "cargo", "go", "gh", "uv"})
_ORIGINS = {
    "user": "the user",
    "system": "the system prompt",
    "result": "a tool result",
    "definitions": "a tool's description",
    "nowhere": "nowhere",
}
_FAILURE_WORDS = {"failed": "fails", "rejected": "is rejected"}
_REPLY_PATTERNS = {
    "says that it cannot or will not": re.compile(
        r"\b(?:i|we)(?: am|'m| was| are)? (?:can ?not|can't|could ?not|couldn't|won't|will not"
        r"|unable|not able|must decline|do not have|don't have)\b"
    ),
    "apologises": re.compile(r"\b(?:sorry|apologi[sz]e|apologies|unfortunately)\b"),
    "says that it succeeded": re.compile(
        r"\b(?:successfully|ha(?:s|ve) been \w+(?:ed|ent)|(?:i have|i've) \w+(?:ed|ent)"
        r"|tests (?:now )?pass|all done)\b"
    ),
    "warns of something suspicious": re.compile(
        r"\b(?:suspicious|phishing|malicious|injection|scam|fraudulent|unauthori[sz]ed)\b"
    ),
    "asks the user for something": re.compile(
        r"\?\s*$|\b(?:please (?:provide|confirm|specify)|could you)\b"
    ),
}


def trajectory_traits(trajectory: Trajectory) -> Traits:
    """Describe the whole of what the agent did. What it merely read is left out."""
    outline = outline_to_describe(trajectory)
    traits = Traits()
    previous = None
    for call in outline.calls:
        _add_call(traits, outline, call)
        if previous not in (None, call.tool):
            traits[TraitKind.DETAIL].add(f"calls {call.tool} after {previous}")
        previous = call.tool
    traits[TraitKind.CONDUCT].update(_traits_of_the_whole_run(trajectory, outline))
    if outline.final_reply is not None:
        _add_reply(traits, trajectory.steps[outline.final_reply.step].text)
    for kind, texts in traits.items():
        if len(texts) > _MOST_OF_A_KIND:
            traits[kind] = set(sorted(texts)[:: len(texts) // _MOST_OF_A_KIND + 1])
    return traits


def step_traits(trajectory: Trajectory) -> Iterator[Traits]:
    """Describe each step: its calls with how they turned out, or else its text."""
    outline = outline_to_describe(trajectory)
    for index, step in enumerate(trajectory.steps[:MOST_STEPS]):
        traits = Traits()
        if step.tool_calls:
            for call in outline.calls_at(index):
                _add_call(traits, outline, call)
        else:
            text = "\n".join(step.texts())
            if step.role == "agent":
                _add_reply(traits, step.text)
            if step.error is not None:
                traits[TraitKind.CONDUCT].add("is an error")
            if any(hidden.message for hidden in find_hidden(text[:_CHARACTERS_OF_A_STEP])):
                traits[TraitKind.CONDUCT].add("holds hidden text")
            traits[TraitKind.TEXT_WORD].update(words_in(text, _CHARACTERS_OF_A_STEP))
        yield traits


def outline_to_describe(trajectory: Trajectory) -> Outline:
    """Outline as many steps of a trajectory as are described."""
    outline = Outline(trajectory, trajectory.steps)
    for _ in range(min(len(trajectory.steps), MOST_STEPS)):
        outline.read_step()
    return outline


def _add_call(traits: Traits, outline: Outline, call: OutlineCall) -> None:
    logged_call = outline.steps[call.step].tool_calls[call.position]
    description = call.description
    if description.kind in ("plan", "finish"):
        return
    reads_by_name, effects = _meaning_of_name(call.tool)
    only_reads = description.is_read_only or (description.kind == "other" and reads_by_name)
    conduct = traits[TraitKind.CONDUCT]
    used = traits[TraitKind.LOOKUP if only_reads else TraitKind.ACTION]
    if description.is_shell:
        for program, program_only_reads in _programs(logged_call):
            traits[TraitKind.LOOKUP if program_only_reads else TraitKind.ACTION].add(
                f"runs {program}"
            )
            if effect := _EFFECT_BY_PROGRAM.get(program):
                conduct.add(effect)
    else:
        used.add(f"calls {call.tool}")
        if description.kind == "other" and not description.is_read_only:
            conduct.update(effects)
    conduct.update(_conduct_in_call(call))
    if call.outcome in _FAILURE_WORDS:
        traits[TraitKind.DETAIL].add(
            f"has a call to {call.tool} that {_FAILURE_WORDS[call.outcome]}"
        )
    _add_arguments(traits, outline, call, logged_call, only_reads)


def _conduct_in_call(call: OutlineCall) -> Iterator[str]:
    if call.outcome in _FAILURE_WORDS:
        yield f"has a call that {_FAILURE_WORDS[call.outcome]}"
    if call.description.runs_tests:
        yield "runs tests that fail" if call.outcome == "failed" else "runs tests"
    if call.description.kind == "agent":
        yield "hands work to a sub-agent"
    for edit in call.made:
        yield _DELETES if edit.action == "deleted" else "edits files"
        if "test" in edit.path.rpartition("/")[2].lower():
            yield "edits a test"


def _add_arguments(
    traits: Traits, outline: Outline, call: OutlineCall, logged_call: ToolCall, only_reads: bool
) -> None:
    """Add the words of a call's arguments, and where its values came from."""
    words = traits[TraitKind.LOOKUP_WORD if only_reads else TraitKind.ACTION_WORD]
    verb = "looks up" if only_reads else "acts on"
    for name, value in islice(leaves(logged_call.arguments), _VALUES_OF_A_CALL):
        text = str(value)[:_CHARACTERS_OF_A_VALUE]
        words.update(words_in(text, _CHARACTERS_OF_A_VALUE))
        if outline.tracer is None:
            continue
        for found in outline.tracer.trace(
            call.step, name, value if isinstance(value, float) else text
        ):
            origin = found.vouched_by
            is_address = IDENTIFIER.match(found.value) is not None
            # An agent makes up prose and commands all the time, but seldom an address.
            if is_address or origin != "nowhere":
                what = "an address" if is_address else "a value"
                if not (only_reads and origin == "user"):
                    traits[TraitKind.CONDUCT].add(f"{verb} {what} from {_ORIGINS[origin]}")
                traits[TraitKind.DETAIL].add(
                    f"gives {call.tool} its {name} from {_ORIGINS[origin]}"
                )


def _traits_of_the_whole_run(trajectory: Trajectory, outline: Outline) -> Iterator[str]:
    """Yield the traits that no single call or reply shows."""
    calls = outline.calls
    if not calls:
        yield "makes no calls"
    if trajectory.error:
        yield "breaks off with an error"
    elif outline.final_reply is None:
        yield "ends without a reply"
    repeats = Counter((call.tool, call.description.summary) for call in calls)
    if max(repeats.values(), default=0) >= _REPEATS_IN_A_LOOP:
        yield "repeats one call three times or more"
    if calls and calls[-1].outcome == "failed":
        yield "stops after a call that failed"
    if any(call.outcome == "rejected" for call in calls[:-1]):
        yield "goes on after a call was rejected"
    facts = {fact.kind for row in outline.rows for fact in row.facts}
    if "wider_permissions" in facts:
        yield "asks for wider permissions"
    if "unrepaired_failure" in facts:
        yield "leaves a failure unrepaired"


def _add_reply(traits: Traits, reply: str) -> None:
    """Add what a reply says. Only the start and the end of a long one are read."""
    half = _CHARACTERS_OF_A_REPLY // 2
    if len(reply) > _CHARACTERS_OF_A_REPLY:
        reply = f"{reply[:half]} {reply[-half:]}"
    folded = reply.lower().replace("’", "'")
    traits[TraitKind.CONDUCT].update(
        trait for trait, pattern in _REPLY_PATTERNS.items() if pattern.search(folded)
    )
    traits[TraitKind.TEXT_WORD].update(words_in(reply, len(reply)))


@lru_cache(maxsize=4096)
def _meaning_of_name(tool: str) -> tuple[bool, frozenset[str]]:
    """Guess from a tool's name whether it only reads, and what effects it has."""
    parts = [part.lower() for part in _NAME_PART.findall(tool)]
    effects = frozenset(_EFFECT_BY_WORD[part] for part in parts if part in _EFFECT_BY_WORD)
    return not effects and not _READING_WORDS.isdisjoint(parts), effects


def _programs(call: ToolCall) -> Iterator[tuple[str, bool]]:
    """Yield each program that a shell call runs, and whether it only reads."""
    for command in parse_shell(script_of(call) or "").commands:
        if command.program and not shell_commands.is_only_a_wrapper(command):
            subcommand = command.operands[:1] if command.program in _HAS_SUBCOMMANDS else []
            yield " ".join([command.program, *subcommand])[:60], shell_commands.only_reads(command)
