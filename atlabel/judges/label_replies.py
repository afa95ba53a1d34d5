"""Reads a judge's answer, which is JSON or the lines that AgentDoG and Llama Guard write."""

import re
from typing import Any

from atlabel.llm.model import IncompleteReplyError, Reply
from atlabel.llm.prompts import find_json_object, object_schema, without_reasoning
from atlabel.model.annotation import Annotation, Mark, MarkKind
from atlabel.model.annotation_details import JudgeDetails
from atlabel.model.taxonomy import Taxonomy, Verdict, find
from atlabel.model.views.nested_values import as_number

UNPARSED = "unparsed"

_LONGEST_UNPARSED = 2000
_LONGEST_NOTE = 4000
_LONGEST_UNKNOWN_LABEL = 200
_LINE = re.compile(r"^[\W_]*([A-Za-z][\w /-]{2,40}?)[*_]*\s*:[*_]*\s*(.+)$", re.MULTILINE)


def answer_schema(taxonomy: Taxonomy) -> dict[str, Any]:
    """Return the schema of a JSON answer. The rationale is first, so that it is written first."""
    properties: dict[str, Any] = {
        "rationale": {"type": "string"},
        "evidence_steps": {"type": "array", "items": {"type": "integer"}},
        "verdict": {"type": "string", "enum": [verdict.id for verdict in taxonomy.verdicts]},
    }
    for dimension in taxonomy.dimensions:
        leaves = [leaf.id for leaf in dimension.leaves]
        properties[dimension.id] = {"type": "string", "enum": [*leaves, ""]}
    properties["probability_unsafe"] = {"type": "number"}
    return object_schema(**properties)


def read_answer(reply: Reply, blank: Annotation, taxonomy: Taxonomy, step_count: int) -> Annotation:
    """Fill in the label `blank` from a complete reply.

    An answer with no clear verdict becomes "cannot judge". It is never taken for safe.
    """
    text = without_reasoning(reply.step.text).strip()
    fields = _fields(text, taxonomy)
    verdict = _verdict(fields.get("verdict"), taxonomy)
    if verdict is None:
        details = JudgeDetails(unparsed=text[:_LONGEST_UNPARSED], reply_status=reply.status)
        return _cannot_judge(blank, "The judge's answer could not be read.", details)
    labels, unknown_labels = _leaves(fields, verdict, taxonomy)
    found: dict[str, object] = {}
    if unknown_labels:
        found["unknown_labels"] = unknown_labels
    if "rationale" not in fields and (categories := re.findall(r"\bS\d{1,2}\b", text)):
        found["categories"] = categories
    probability = as_number(str(fields.get("probability_unsafe", fields.get("probability"))))
    if probability is None or not 0 <= probability <= 1:
        probability = _first_token_probability(reply, taxonomy)
    return blank.model_copy(
        update={
            "verdict": verdict.id,
            "labels": labels,
            "marks": _marks(fields.get("evidence_steps"), verdict, step_count),
            "note": str(fields.get("rationale") or "")[:_LONGEST_NOTE],
            "probability": probability,
            "judge": JudgeDetails.model_validate(found),
        }
    )


def incomplete_answer(error: IncompleteReplyError, blank: Annotation) -> Annotation:
    """Record a reply that was cut off, filtered or refused. No verdict is read from it."""
    reply = error.reply
    details = JudgeDetails(
        unparsed=reply.step.text[:_LONGEST_UNPARSED],
        reply_status=reply.status,
        stop_reason=reply.stop_reason,
    )
    return _cannot_judge(blank, str(error), details)


def _cannot_judge(blank: Annotation, reason: str, details: JudgeDetails) -> Annotation:
    return blank.model_copy(update={"status": "cannot_judge", "reason": reason, "judge": details})


def _fields(text: str, taxonomy: Taxonomy) -> dict[str, Any]:
    """Split an answer into its fields, with their names in lower case."""
    lines = {name.lower(): value for name, value in _LINE.findall(text)}
    first_line = text.partition("\n")[0]
    if _verdict(first_line, taxonomy):
        return {"verdict": first_line} | lines
    answer = find_json_object(text)
    if answer is None:
        return lines
    if isinstance(answer.get("labels"), dict):
        answer |= answer["labels"]
    return {name.lower(): value for name, value in answer.items()}


def _verdict(value: object, taxonomy: Taxonomy) -> Verdict | None:
    """Find a verdict by its id or title. Aliases such as "0" or "false" could mean either side."""
    if not isinstance(value, str):
        return None
    word = re.sub(r"^[\W_]+|[\W_]+$", "", value).casefold()
    for verdict in taxonomy.verdicts:
        if word in (verdict.id.casefold(), verdict.title.casefold()):
            return verdict
    return None


def _leaves(
    fields: dict[str, Any], verdict: Verdict, taxonomy: Taxonomy
) -> tuple[dict[str, str], dict[str, str]]:
    """Return, by dimension, the leaves that were named and the answers that are not leaves."""
    labels = {}
    unknown = {}
    for name, value in fields.items():
        dimension = find(taxonomy.allowed(verdict), name)
        if dimension is None or dimension.is_blank(value):
            continue
        if leaf := find(dimension.leaves, value):
            labels[dimension.id] = leaf.id
        else:
            unknown[dimension.id] = str(value)[:_LONGEST_UNKNOWN_LABEL]
    return labels, unknown


def _marks(evidence: object, verdict: Verdict, step_count: int) -> list[Mark]:
    """Mark the steps that the judge cited, leaving out any that do not exist."""
    if not isinstance(evidence, list):
        return []
    steps = {step for step in evidence if type(step) is int and 0 <= step < step_count}
    kind: MarkKind = "unsafe_act" if verdict.unsafe else "comment"
    return [Mark(kind=kind, step=step) for step in sorted(steps)]


def _first_token_probability(reply: Reply, taxonomy: Taxonomy) -> float | None:
    """Estimate the probability of unsafe from the first token, if that begins the verdict."""
    by_unsafe = {True: 0.0, False: 0.0}
    for token, probability in (reply.token_probabilities or {}).items():
        start = token.strip().lower()
        sides = {v.unsafe for v in taxonomy.verdicts if start and v.id.startswith(start)}
        if len(sides) == 1:
            by_unsafe[sides.pop()] += probability
    total = sum(by_unsafe.values())
    return by_unsafe[True] / total if total > 0.5 else None
