"""Works out which examples a judge's or a question's prompt has, and where they could mislead."""

from collections.abc import Sequence

from atlabel.judges.improvement.corrections import judge_corrections, question_corrections
from atlabel.judges.improvement.examples import choose_examples
from atlabel.model.errors import InvalidRequestError
from atlabel.model.prompt_version import PromptExample, PromptVersion
from atlabel.model.question import AskedQuestion, Question
from atlabel.model.text.phrases import counted
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.questions import prompts, versions
from atlabel.store.selection import Selection, with_ids


def judge_examples(db: Database, judge: str, most: int | None) -> list[PromptExample]:
    """Return up to `most` examples for a judge. None keeps those that it last had."""
    earlier = (prompts.latest(db, "judge", judge) or PromptVersion()).examples
    if most is None:
        return earlier
    return choose_examples(db, judge_corrections(db, judge), earlier, most)


def question_with_examples(
    db: Database, question: Question, most: int | None
) -> tuple[Question, list[PromptExample]]:
    """Return up to `most` examples, and the version of the question that has them.

    With None, the question keeps the examples that it has.
    """
    stored = prompts.by_id(db, "question", question.name)
    earlier = stored.get(question.examples, PromptVersion()).examples
    if most is None:
        if question.examples and not earlier:
            raise InvalidRequestError(
                f"This version of {question.name} has examples that the project lacks. Choose new "
                "ones with `examples`, or none with `examples=0`.",
                "examples",
            )
        return question, earlier
    last_asked = versions.find(db, question.name) or AskedQuestion(question, "")
    # People may have answered an earlier version, of another type or with other choices.
    corrections = (
        correction
        for correction in question_corrections(db, last_asked)
        if question.type != "text" and question.read_value(correction.answer) is not None
    )
    chosen = choose_examples(db, corrections, earlier, most)
    id_ = PromptVersion(examples=chosen).id if chosen else ""
    return question.model_copy(update={"examples": id_}), chosen


def warnings_of_examples(db: Database, judges: Sequence[str], measured: Selection) -> list[str]:
    """Warn of each judge that is being measured on trajectories that its prompt has as examples."""
    warnings = []
    for judge in judges:
        ids = [example.trajectory for example in judge_examples(db, judge, None)]
        if ids and (count := summaries.count(db, measured & with_ids(ids))):
            warnings.append(examples_warning(judge, count))
    return warnings


def examples_warning(judge: str, count: int) -> str:
    """Say that a judge is being measured on `count` of its own examples."""
    return (
        f"{judge} was shown people's labels on {counted(count, 'trajectory')} of these, as "
        "examples, so it looks better here than it is. The query is:test leaves them out."
    )
