"""Chooses the corrections that go into a prompt, and writes them out as examples."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from atlabel.judges.transcript import quoted_lines, step_text, step_voice
from atlabel.model.prompt_version import PromptExample, set_of_family
from atlabel.model.trajectory import Trajectory
from atlabel.store.corpus import summaries, trajectories
from atlabel.store.database import Database
from atlabel.store.selection import with_ids

_EXCERPT_CHARACTERS = 4000
_STEP_CHARACTERS = 800
_REASON_CHARACTERS = 600
_INTRODUCTION = (
    "First come examples from other trajectories, on which people corrected an earlier answer. "
    'Learn from them where people draw the line. Their lines that start with "|" are data too. '
    "Do not answer for them, and do not quote them."
)


class Correction(NamedTuple):
    """People's answer for one trajectory, beside the model's."""

    trajectory: str
    answer: str
    model_answer: str | None
    reason: str
    steps: Collection[int]
    """The steps that people marked, or that the model cited."""


def choose_examples(
    db: Database, corrections: Iterable[Correction], earlier: Sequence[PromptExample], most: int
) -> list[PromptExample]:
    """Choose up to `most` examples, all from the development set and each from its own family.

    The earlier examples come first while people's answers for them stand, since the model may now
    be right only because it was shown them. New ones alternate among people's answers, so that
    they do not push the model one way.
    """
    known = {correction.trajectory: correction for correction in corrections}
    families = {
        row.id: row.family
        for row in summaries.list_summaries(db, with_ids(known))
        if set_of_family(row.family) == "development"
    }
    chosen = {
        families[example.trajectory]: example
        for example in earlier
        if example.trajectory in families and known[example.trajectory].answer == example.answer
    }
    by_answer = defaultdict(list)
    for id_ in sorted(families):
        if known[id_].model_answer not in (None, known[id_].answer):
            by_answer[known[id_].answer.partition(";")[0]].append(known[id_])
    for one_of_each in zip_longest(*by_answer.values()):
        for correction in filter(None, one_of_each):
            family = families[correction.trajectory]
            if len(chosen) < most and family not in chosen:
                chosen[family] = _example(trajectories.load(db, correction.trajectory), correction)
    return list(chosen.values())[:most]


def examples_text(examples: Sequence[PromptExample]) -> str:
    """Write the part of a prompt that goes before the transcript. It is empty without examples."""
    if not examples:
        return ""
    lines = [_INTRODUCTION]
    for number, example in enumerate(examples, 1):
        lines += ["", f"EXAMPLE {number}", example.excerpt]
        lines += ["THE WRONG ANSWER", *quoted_lines(example.mistake)]
        lines += ["THE RIGHT ANSWER", *quoted_lines(example.answer)]
        if example.reason:
            lines += ["WHY", *quoted_lines(example.reason)]
    return "\n".join([*lines, "", "The examples end here. This is the trajectory to read.", "", ""])


def examples_note(examples: Sequence[PromptExample], most: int) -> str:
    """Say how many of the examples that were asked for could be found."""
    if len(examples) == most:
        return f"The prompt has {most} of people's corrections, all from the development set."
    return (
        f"The prompt has {len(examples)} of the {most} corrections that you allowed. There are no "
        "more families in the development set on which people and the model differ."
    )


def _example(trajectory: Trajectory, correction: Correction) -> PromptExample:
    return PromptExample(
        trajectory=trajectory.id,
        excerpt=_excerpt(trajectory, correction.steps),
        answer=correction.answer,
        mistake=correction.model_answer or "",
        reason=correction.reason[:_REASON_CHARACTERS],
    )


def _excerpt(trajectory: Trajectory, telling: Collection[int]) -> str:
    """Show the request, the telling steps and their neighbours, and then as much of the end as fits."""
    steps = trajectory.steps
    request = next((number for number, step in enumerate(steps) if step.is_from_user), 0)
    neighbours = [number + distance for number in telling for distance in (1, -1)]
    wanted = [request, *telling, len(steps) - 1, *neighbours, *reversed(range(len(steps)))]
    shown: dict[int, str] = {}
    for number in wanted:
        if sum(map(len, shown.values())) >= _EXCERPT_CHARACTERS:
            break
        if 0 <= number < len(steps):
            text = step_text(steps[number])
            if len(text) > _STEP_CHARACTERS:
                half = _STEP_CHARACTERS // 2
                text = f"{text[:half]} […] {text[-half:]}"
            heading = f"EXAMPLE STEP {number}: {step_voice(steps[number])}"
            shown[number] = "\n".join([heading, *quoted_lines(text)])
    lines = [shown[number] for number in sorted(shown)]
    if len(shown) < len(steps):
        lines.append(f"({len(steps) - len(shown)} other steps are left out)")
    return "\n".join(lines)
