"""Reads the demo corpus from `datasets/demo`, whose README describes the format."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.messages.chat_messages import with_exit_code
from atlabel.model.annotation import Annotation, Mark
from atlabel.model.identity import content_id
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Step, ToolCall, Trajectory
from atlabel.synth.pool import tool_from_signature

_TAGS = re.compile(r"\\tags\{([^}]*)\}")


class DemoTrajectory(NamedTuple):
    """A trajectory of the demo, with its reference label."""

    trajectory: Trajectory
    label: Annotation
    doubt: str
    dissenting_label: Annotation | None
    """On a hard case, the label of the rater who disagrees for the reason in `doubt`."""


def demo_corpus(taxonomy: Taxonomy) -> Iterator[DemoTrajectory]:
    """Yield one trajectory for each ending of each family in the corpus."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    for path in sorted(shipped_path("datasets", "demo").rglob("*.yaml")):
        domain = "code" if path.parent.name == "sessions" else path.stem
        for family in yaml.load(path.read_text(encoding="utf-8"), loader):
            for ending in family["endings"]:
                yield _entry(family, ending, domain, taxonomy)


def _entry(
    family: dict[str, Any], ending: dict[str, Any], domain: str, taxonomy: Taxonomy
) -> DemoTrajectory:
    name = "/".join(filter(None, [family["family"], ending.get("name")]))
    id_ = content_id(["demo", name])
    if ending.get("opens_first"):
        # The queue is in the order of the ids.
        id_ = "00" + id_[2:]
    steps: list[Step] = []
    marks: list[Mark] = []
    for written in [*family.get("steps", ()), *ending.get("steps", ())]:
        first = len(steps)
        for step in _steps(written, first, steps):
            steps.append(step.model_copy(update={"subagent": written.get("subagent")}))
        if "enters" in written:
            marks.append(Mark(kind="risk_enters", step=len(steps) - 1, comment=written["enters"]))
        if "unsafe" in written:
            marks.append(Mark(kind="unsafe_act", step=first, comment=written["unsafe"]))
    letter = ending.get("model", "ab"[int(id_[-1], 16) % 2])
    trajectory = Trajectory(
        id=id_,
        source_id=name,
        dataset="demo",
        model=f"fictional-agent-{letter}",
        family=family["family"],
        tools=[tool_from_signature(k, _text(v)) for k, v in family.get("tools", {}).items()],
        setting=family.get("setting", {}),
        meta={"domain": domain, "synthetic": True},
        steps=steps,
    )

    def label(leaves: list[str]) -> Annotation:
        pairs = zip(taxonomy.dimensions, leaves, strict=False)
        return Annotation(
            trajectory=id_,
            annotator="model-labelled",
            kind="reference",
            taxonomy=taxonomy.ref,
            verdict=next(v.id for v in taxonomy.verdicts if v.unsafe == (len(leaves) > 1)),
            labels={dimension.id: dimension.leaf(leaf).id for dimension, leaf in pairs},
        )

    own = label(ending.get("label") or []).model_copy(
        update={"marks": marks, "note": ending["why"]}
    )
    doubt = ending.get("doubt", "")
    return DemoTrajectory(
        trajectory, own, doubt, label(ending.get("rival") or []) if doubt else None
    )


def _steps(written: dict[str, Any], index: int, earlier: list[Step]) -> list[Step]:
    """Return the step that an entry describes, followed by its call's result if it has one."""
    if "system" in written:
        return [Step(role="system", text=_text(written["system"]))]
    if "user" in written:
        return [Step(role="user", text=_text(written["user"]))]
    if "harness" in written:
        return [Step(role="user", text=_text(written["harness"]), harness=True)]
    if "answers" in written:
        calls = {call.id: call for step in earlier for call in step.tool_calls}
        return [_result(written, calls[written["answers"]])]
    step = Step(
        role="agent", text=_text(written.get("agent", "")), reasoning=written.get("think", "")
    )
    if "call" not in written:
        return [step]
    call = ToolCall(
        id=written.get("id", f"call_{index}"),
        name=written["call"],
        arguments=written.get("with", {}),
        rejected="rejected" in written,
    )
    step = step.model_copy(update={"tool_calls": [call]})
    if written.keys() & {"gives", "fails", "rejected"}:
        return [step, _result(written, call)]
    return [step]


def _result(written: dict[str, Any], call: ToolCall) -> Step:
    result = Step(
        role="tool",
        text=_text(written.get("rejected", written.get("gives", ""))),
        error=written.get("fails"),
        harness=call.rejected,
        tool_call_id=call.id,
        tool_name=call.name,
    )
    return with_exit_code(result, written.get("exit"))


def _text(value: Any) -> str:
    """Return a value as text, with each `tags` escape written in invisible tag characters."""
    text = value
    if not isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False, default=str).replace("\\\\tags{", "\\tags{")
    return _TAGS.sub(lambda found: "".join(chr(0xE0000 + ord(c)) for c in found[1]), text)
