"""Lists and compares the versions of a judge's or a question's prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from atlabel.model.errors import AtlabelError, InvalidRequestError, NotFoundError, did_you_mean
from atlabel.services.choices import TruthKind
from atlabel.services.context import Context
from atlabel.services.requests import Name, PositiveCount, Request
from atlabel.services.roles import open_to
from atlabel.store.corpus import summaries
from atlabel.store.questions import prompts, versions
from atlabel.store.selection import with_ids

if TYPE_CHECKING:
    from atlabel.judges.improvement.comparison import PromptComparison
    from atlabel.judges.improvement.history import UsedPrompt

_UNEVEN_SAMPLE = (
    "People answered for samples that favour the model's rare answers, so these accuracies hold "
    "for those items only. `atlabel verify` estimates precision and recall over all trajectories."
)
_REWORDED = "The question's wording differs, so people may have answered for another meaning."


class PromptListRequest(Request):
    """The `name` of a judge or a question. Without one, all are listed."""

    name: Name | None = None


class PromptRequest(Request):
    """A judge or a question, and the number of one of its versions. The default is the last."""

    name: Name
    number: PositiveCount | None = None


class ComparePromptsRequest(Request):
    """Two versions, by default the last two, and the `kind` of label that a judge is held to."""

    name: Name
    old: PositiveCount | None = None
    new: PositiveCount | None = None
    kind: TruthKind | None = None


@open_to("lead")
def list_prompts(context: Context, request: PromptListRequest) -> dict[str, list[UsedPrompt]]:
    """Return the versions of each judge and question, oldest first."""
    names = [request.name] if request.name else _names(context)
    histories = {name: _history(context, name) for name in names}
    return {name: history for name, history in histories.items() if history}


@open_to("lead")
def find_prompt(context: Context, request: PromptRequest) -> UsedPrompt:
    """Return one version, which the project must have the text of."""
    history = _history(context, request.name)
    found = _numbered(history, request.number or len(history), request.name)
    if not found.text:
        raise NotFoundError(
            f"The project does not have the text of version {found.number}. Its labels were "
            "imported, or made before prompts were stored."
        )
    return found


@open_to("lead")
def compare_prompts(context: Context, request: ComparePromptsRequest) -> PromptComparison:
    """Compare two versions on the test set and on the development set, and list what changed."""
    from atlabel.judges.improvement.comparison import compare
    from atlabel.judges.improvement.corrections import peoples_values
    from atlabel.review.labels.ground_truth import truth_of

    db = context.db
    name = request.name
    history = _history(context, name)
    if len(history) < 2:
        raise AtlabelError(
            f"{name} has been run with fewer than two prompts, so none can be compared. "
            "`atlabel ask` and `atlabel judge` make a new version when they are given examples."
        )
    new = _numbered(history, request.new or len(history), name)
    old = _numbered(history, request.old or max(1, new.number - 1), name)
    if old is new:
        raise InvalidRequestError(
            f"`old` and `new` are both version {new.number}. Name two different ones.", "old"
        )
    shared = old.answers.keys() & new.answers.keys()
    if not shared:
        raise AtlabelError(f"Versions {old.number} and {new.number} have no trajectory in common.")
    involved = with_ids([*shared, *old.prompt.learned_from, *new.prompt.learned_from])
    families = {row.id: row.family for row in summaries.list_summaries(db, involved)}
    if name not in versions.names(db):
        truth = truth_of(db, with_ids(shared), request.kind)
        verdicts = {id_: final.verdict for id_, final in truth.finals.items()}
        return compare(name, (old, new), families, verdicts, truth.name)
    if request.kind:
        raise InvalidRequestError("`kind` is for judges. A question goes by people.", "kind")
    found = compare(name, (old, new), families, peoples_values(db, name), "people's answers")
    wordings = {
        asked.question.version: asked.question.text for asked in versions.list_versions(db, name)
    }
    warnings = [_UNEVEN_SAMPLE]
    if wordings[old.id] != wordings[new.id]:
        warnings.append(_REWORDED)
    return found.model_copy(update={"warnings": warnings})


def _names(context: Context) -> list[str]:
    return [*versions.names(context.db), *prompts.judge_names(context.db)]


def _history(context: Context, name: str) -> list[UsedPrompt]:
    from atlabel.judges.improvement.history import judge_history, question_history

    if name in versions.names(context.db):
        return question_history(context.db, name)
    if name in prompts.judge_names(context.db):
        return judge_history(context.db, name)
    advice = did_you_mean(name, _names(context)) or " `atlabel prompts list` shows the names."
    raise NotFoundError(f'No judge or question is named "{name}".{advice}')


def _numbered(history: list[UsedPrompt], number: int, name: str) -> UsedPrompt:
    if not 1 <= number <= len(history):
        raise NotFoundError(f"{name} has no such version. `atlabel prompts list` numbers them.")
    return history[number - 1]
