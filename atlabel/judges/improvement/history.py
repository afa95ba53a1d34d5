"""Lists the versions under which a judge has labelled, or a question has been answered."""

from collections import defaultdict
from typing import NamedTuple

from atlabel.judges.improvement.examples import examples_text
from atlabel.llm.prompts import fill_prompt
from atlabel.model.prompt_version import PromptVersion
from atlabel.model.question import value_text
from atlabel.store.database import Database
from atlabel.store.questions import answers, prompts, versions


class UsedPrompt(NamedTuple):
    """One version, and the model's last answer under it for each trajectory."""

    number: int
    """Versions are numbered from 1, in the order of their first use."""
    id: str
    model: str
    first_used: str
    prompt: PromptVersion
    text: str
    """The prompt as a person would read it. It is empty if the project does not have it."""
    answers: dict[str, str | None]
    """An answer is None if the model gave none that could be used."""

    def to_json(self) -> dict[str, object]:
        """Return the version as `prompts list --json` prints it."""
        return {
            "number": self.number,
            "id": self.id,
            "model": self.model,
            "first_used": self.first_used,
            "examples": [example.trajectory for example in self.prompt.examples],
            "answers": len(self.answers),
        }


def judge_history(db: Database, judge: str) -> list[UsedPrompt]:
    """List a judge's versions, from the log of its labels."""
    verdicts: dict[str, dict[str, str | None]] = defaultdict(dict)
    first_used: dict[str, str] = {}
    for event in prompts.judged_events(db, judge):
        verdicts[event.prompt][event.trajectory] = event.verdict
        first_used.setdefault(event.prompt, event.created_at)
    stored = prompts.by_id(db, "judge", judge)
    history = []
    for number, (id_, given) in enumerate(verdicts.items(), 1):
        prompt = stored.get(id_, PromptVersion())
        transcript = examples_text(prompt.examples) + "$transcript"
        text = fill_prompt(prompt.template, taxonomy=prompt.codebook, transcript=transcript)
        history.append(UsedPrompt(number, id_, judge, first_used[id_], prompt, text, given))
    return history


def question_history(db: Database, name: str) -> list[UsedPrompt]:
    """List a question's versions. A version that two models answered is listed once for each."""
    questions = {
        asked.question.version: asked.question for asked in versions.list_versions(db, name)
    }
    stored = prompts.by_id(db, "question", name)
    history = []
    for number, (version, model, first_used) in enumerate(prompts.question_runs(db, name), 1):
        question = questions[version]
        prompt = stored.get(question.examples, PromptVersion())
        parts = [question.text, question.guidance, examples_text(prompt.examples).strip()]
        given = {
            answer.trajectory: None if answer.value is None else value_text(answer.value)
            for answer in answers.current(db, name, kind="model", version=version, annotator=model)
        }
        text = "\n\n".join(filter(None, parts))
        history.append(UsedPrompt(number, version, model, first_used, prompt, text, given))
    return history
