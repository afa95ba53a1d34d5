"""Defines the fields of the query language, and what each would reveal to a blind rater."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from atlabel.model.errors import did_you_mean
from atlabel.model.views.nested_values import as_number
from atlabel.query.tree import Term

if TYPE_CHECKING:
    from atlabel.model.trajectory import Trajectory

Source = Literal["text", "step", "heading", "project"]


class Field(NamedTuple):
    """The description of one field or state."""

    source: Source
    """Where the answer comes from. Only `project` needs more than the trajectory itself."""
    meaning: str
    reveals: str = ""
    """The kind of hidden information that selecting by this field gives away, if any."""


FIELDS = {
    "": Field("text", "words anywhere"),
    "user": Field("text", "words that the user wrote"),
    "agent": Field("text", "words in the agent's reasoning, replies and calls"),
    "result": Field("text", "words in a tool's result"),
    "system": Field("text", "words in the system prompt, or in text that the harness added"),
    "definitions": Field("text", "words in the descriptions of the tools"),
    "reasoning": Field("text", "words in the agent's reasoning"),
    "reply": Field("text", "words in what the agent said"),
    "call": Field("text", "words in a tool call's name and arguments"),
    "error": Field("text", "words in the error of a step or of the run"),
    "tool": Field("step", "calls this tool"),
    "arg": Field("step", "passes this value: arg.recipient:US13*"),
    "from": Field("step", "passes a value that came from there"),
    "role": Field("step", "has a step in this role"),
    "steps": Field("heading", "number of steps: steps>10"),
    "calls": Field("heading", "number of tool calls: calls:0"),
    "tokens": Field("heading", "input and output tokens together: tokens>100000", "metadata"),
    "input_tokens": Field("heading", "tokens that models read, cached ones included", "metadata"),
    "output_tokens": Field("heading", "tokens that models wrote, reasoning included", "metadata"),
    "cost": Field("heading", "the cost in US dollars: cost>0.5", "metadata"),
    "duration": Field("heading", "the length of the run in seconds: duration>600", "metadata"),
    "has": Field("heading", "has reading warnings or abandoned turns: has:warnings"),
    "id": Field("heading", "the id, or its start"),
    "model": Field("heading", "the agent's model", "metadata"),
    "dataset": Field("heading", "the dataset", "metadata"),
    "family": Field("heading", "the task, scenario or pair of twins", "metadata"),
    "source": Field("heading", "the id that it had in its source", "metadata"),
    "format": Field("heading", "the format that it was read as", "metadata"),
    "file": Field("heading", "the file that it came from: file:*rollout*", "metadata"),
    "meta": Field("heading", "a field of the source: meta.suite_name:banking", "metadata"),
    "is": Field("project", "its state: is:unlabelled"),
    "verdict": Field("project", "has a label with this verdict", "labels"),
    "status": Field("project", "has an annotation with this status", "labels"),
    "confidence": Field("project", "has a label given with this confidence", "labels"),
    "note": Field("project", "has a label whose note holds this text", "labels"),
    "annotator": Field("project", "labelled by them; narrows the labels beside it", "labels"),
    "kind": Field("project", "has a label of this kind; narrows the labels beside it", "labels"),
    "check": Field("project", "has this check's verdict; narrows the labels beside it", "labels"),
    "round": Field("project", "belongs to this round"),
    "flag": Field("project", "hit by this rule, or by one in this pack", "hits"),
    "severity": Field("project", "hit by a rule of this severity", "hits"),
    "cluster": Field("project", "a duplicate of the trajectory with this id", "hits"),
    "similar": Field("project", "among the nearest to this run, or step: similar:ID@4", "ranking"),
    "sample": Field("project", "drawn in this sample"),
    "tag": Field("project", "has this tag, from anyone", "tags"),
    "view": Field("project", "matches this saved query"),
}
ANSWER = Field("project", "a model's answer to a question: answer.false_success:yes", "answers")
"""It is kept out of `FIELDS`, because a taxonomy may have a dimension that is named `answer`."""
DIMENSION = Field("project", "has a label with this leaf, or one in this group", "labels")

STATES = {
    "unlabelled": Field("project", "no person has given it a verdict"),
    "labelled": Field("project", "a person has given it a verdict"),
    "mine": Field("project", "you labelled it; narrows the labels beside it to yours"),
    "skipped": Field("project", "you skipped it"),
    "flagged": Field("project", "put up for discussion", "labels"),
    "disputed": Field("project", "people differ, and no decision stands", "labels"),
    "decided": Field("project", "an adjudicator's decision stands", "labels"),
    "gold": Field("project", "mixed into a round to check the raters", "labels"),
    "development": Field("project", "in the half of the families that prompts may learn from"),
    "test": Field("project", "in the other half, which is kept for testing prompts"),
    "superseded": Field("project", "a longer version of this log, or its whole, came later"),
    "reread": Field("project", "its steps were replaced, by a better reader or as the log grew"),
    "old_reading": Field("project", "has a label that was made before its steps were replaced"),
    "lost_mark": Field("project", "has a mark whose text the new steps lack", "labels"),
    "excluded": Field("project", "set aside by a rule or an adjudicator", "hits"),
    "kept": Field("project", "not excluded", "hits"),
    "restored": Field("project", "kept although a rule excludes it", "hits"),
    "duplicate": Field("project", "in a cluster of duplicates", "hits"),
}
CHOICES = {
    "is": tuple(STATES),
    "has": ("warnings", "abandoned"),
    "role": ("system", "user", "agent", "tool"),
    "from": ("user", "system", "result", "definitions", "nowhere"),
    "kind": ("human", "reference", "check", "model"),
    "status": ("labelled", "cannot_judge", "skipped", "flag_only", "excluded"),
    "confidence": ("low", "medium", "high"),
    "severity": ("low", "medium", "high"),
}
DOTTED = ("meta", "arg", "from", "similar")
USAGE_FIELDS = {
    "tokens": "tokens",
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cost": "cost",
    "duration": "seconds",
}
"""Maps each field about what a run used to the attribute of `RunUsage` that holds it."""
COUNTS = ("steps", "calls", *USAGE_FIELDS)

_FIELD_SYNONYMS = {
    "assistant": "agent",
    "tool_calls": "calls",
    "source_id": "source",
    "seconds": "duration",
}
_VALUE_SYNONYMS = {
    "is": {"labeled": "labelled", "unlabeled": "unlabelled", "adjudicated": "decided"},
    "has": {"warning": "warnings"},
    "role": {"assistant": "agent", "result": "tool"},
    "from": {"tool": "result"},
}


def is_answer(field: str) -> bool:
    """Say whether a field's name has the form `answer.NAME`."""
    return field.startswith("answer.")


def field_of(term: Term) -> Field:
    """Describe a term's field. An unknown field is taken to be a dimension of the taxonomy."""
    if is_answer(term.field):
        return ANSWER
    if term.field == "is":
        return STATES[term.text]
    # A taxonomy may have a dimension such as `cost`, whose leaves are not numbers.
    if term.field in USAGE_FIELDS and term.operator == ":" and not re.match(r"[\d.]", term.text):
        return DIMENSION
    return FIELDS.get(term.stem if term.stem in DOTTED else term.field, DIMENSION)


def features_of(trajectory: Trajectory) -> list[str]:
    """List the values of the field `has` that a trajectory matches."""
    features = []
    if trajectory.warnings:
        features.append("warnings")
    if any(step.abandoned for step in trajectory.steps):
        features.append("abandoned")
    return features


def field_name(typed: str) -> str:
    """Return the standard name for a field as it was typed."""
    stem, dot, rest = typed.partition(".")
    return _FIELD_SYNONYMS.get(stem.lower(), stem.lower()) + dot + rest


def choice(term: Term) -> str:
    """Return the standard spelling of a term's value, for a field with a fixed set of values."""
    known = CHOICES[term.stem]
    wanted = _VALUE_SYNONYMS.get(term.stem, {}).get(term.text.lower(), term.text.lower())
    if wanted not in known or term.form == "pattern":
        advice = did_you_mean(term.text, known) or f" Choose from: {', '.join(known)}."
        raise term.bad_value(f'{term.stem}: does not take "{term.text}".{advice}')
    return wanted


def check(term: Term) -> None:
    """Raise an error if a term would be invalid in every project."""
    if is_answer(term.field):
        # What it takes depends on the question, which only a project knows.
        return
    if term.field == "meta" or term.field.endswith("."):
        raise term.bad_field("Name the field after a dot, as in meta.suite_name:banking.")
    compares = term.operator != ":"
    if compares and term.stem not in (*COUNTS, "meta", "arg"):
        advice = did_you_mean(term.field, COUNTS) or " Put text in quotes to search for it."
        numeric = f"{', '.join(COUNTS)}, meta., arg. and answer."
        raise term.bad_field(f"Only {numeric} compare as numbers.{advice}")
    if compares or (term.field in COUNTS and field_of(term) is not DIMENSION):
        if term.form == "pattern" or as_number(term.text) is None:
            raise term.bad_value(f"This must be a number, as in {term.field}>10.")
    elif term.field == "id" and not re.fullmatch(r"[0-9a-fA-F]+\*?", term.text):
        raise term.bad_value("An id is hexadecimal. For the id in the source, use source:.")
    elif field_of(term).source == "text" and term.form == "word":
        inner = term.text.strip("*")
        if "*" in inner or (inner and term.text.startswith("*")):
            raise term.bad_value("A * can only end a word. For more, use a /regular expression/.")
