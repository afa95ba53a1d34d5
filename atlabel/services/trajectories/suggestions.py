"""Suggests what a person at a shell may be typing. It never migrates a project to do so."""

from collections.abc import Iterable

from atlabel.model.identity import SHORT_ID
from atlabel.services.context import Context
from atlabel.store import migrations
from atlabel.store.corpus import summaries
from atlabel.store.questions import prompts, versions
from atlabel.store.search.completion import answer_fields, completions
from atlabel.store.selection import with_id_prefix

_MOST_IDS = 40


def suggest_queries(context: Context, typed: str) -> list[str]:
    """Return the query once for each way in which its last word can be completed."""
    return completions(context.db, typed) if migrations.is_current(context.path) else []


def suggest_values(context: Context, field: str, typed: str) -> list[str]:
    """Return the values of a query field that start with what was typed."""
    terms = suggest_queries(context, f"{field}:{typed}")
    return [term.removeprefix(f"{field}:") for term in terms]


def suggest_ids(context: Context, typed: str) -> list[str]:
    """Return some short ids that start with what was typed."""
    if not migrations.is_current(context.path):
        return []
    starting = with_id_prefix(typed)
    return [row.id[:SHORT_ID] for row in summaries.list_summaries(context.db, starting, _MOST_IDS)]


def suggest_fields(context: Context, typed: str) -> list[str]:
    """Return the fields by which trajectories can be grouped. Several are joined by commas."""
    from atlabel.store.corpus.field_values import field_names

    if not migrations.is_current(context.path):
        return []
    earlier, comma, _ = typed.rpartition(",")
    names = [*field_names(context.db), *answer_fields(context.db)]
    return _starting_with(typed, (f"{earlier}{comma}{name}" for name in names))


def suggest_asked_questions(context: Context, typed: str) -> list[str]:
    """Return the names of the project's own questions."""
    if not migrations.is_current(context.path):
        return []
    return _starting_with(typed, versions.names(context.db))


def suggest_questions(context: Context, typed: str) -> list[str]:
    """Return the names of the project's questions and of the shipped ones."""
    from atlabel.judges.questions.library import shipped_questions

    return _starting_with(typed, [*suggest_asked_questions(context, typed), *shipped_questions()])


def suggest_prompts(context: Context, typed: str) -> list[str]:
    """Return the names of the questions and judges whose prompts have versions."""
    if not migrations.is_current(context.path):
        return []
    return _starting_with(typed, [*versions.names(context.db), *prompts.judge_names(context.db)])


def suggest_language_models(context: Context, typed: str) -> list[str]:
    """Return the models that are named in the person's settings, and those that were asked here."""
    from atlabel.llm.settings_file import load_named_models

    asked = versions.list_current(context.db) if migrations.is_current(context.path) else []
    return _starting_with(typed, [*load_named_models(), *(each.model for each in asked)])


def _starting_with(typed: str, names: Iterable[str]) -> list[str]:
    return sorted({name for name in names if name and name.startswith(typed)})
