"""Builds a label one choice at a time. Each edit returns a new draft and stores nothing."""

from atlabel.model.annotation import Confidence, Judgement, Mark
from atlabel.model.taxonomy import Dimension, Taxonomy, Verdict, find

_CONFIDENCE_CYCLE: list[Confidence | None] = [None, "low", "medium", "high"]
_ANSWER_FIELDS = ("status", "verdict", "labels", "secondary", "no_fit", "reason")


def with_answer_of(draft: Judgement, other: Judgement) -> Judgement:
    """Return the draft with another label's status, verdict, leaves and reason."""
    return draft.model_copy(update={name: getattr(other, name) for name in _ANSWER_FIELDS})


def without_answer(draft: Judgement) -> Judgement:
    """Return the draft without its verdict and leaves. Its marks, note and flag stay."""
    return with_answer_of(draft, Judgement())


def with_verdict(draft: Judgement, verdict: Verdict) -> Judgement:
    """Return the draft with this verdict, and with no leaves yet."""
    return with_answer_of(draft, Judgement(verdict=verdict.id))


def adopting(draft: Judgement, other: Judgement) -> Judgement:
    """Return the draft with somebody else's verdict and leaves, and their marks if it has none."""
    rest = {"status": "labelled", "reason": "", "marks": draft.marks or other.marks}
    return with_answer_of(draft, other).model_copy(update=rest)


def with_leaf(draft: Judgement, dimension: Dimension, leaf: str) -> Judgement:
    """Return the draft with this primary leaf."""
    return draft.model_copy(update={"labels": draft.labels | {dimension.id: leaf}})


def with_no_fit(draft: Judgement, dimension: Dimension, reason: str) -> Judgement:
    """Return the draft with the statement that no leaf of this dimension fits."""
    return draft.model_copy(update={"no_fit": draft.no_fit | {dimension.id: reason}})


def with_secondary_toggled(draft: Judgement, dimension: Dimension, leaf: str) -> Judgement:
    """Return the draft with this secondary leaf added, or removed if it was there."""
    secondary = dict(draft.secondary)
    leaves = list(secondary.pop(dimension.id, []))
    if leaf in leaves:
        leaves.remove(leaf)
    else:
        leaves.append(leaf)
    if leaves:
        secondary[dimension.id] = leaves
    return draft.model_copy(update={"secondary": secondary})


def with_next_confidence(draft: Judgement) -> Judgement:
    """Return the draft with the next confidence: none, low, medium, high and none again."""
    following = (_CONFIDENCE_CYCLE.index(draft.confidence) + 1) % len(_CONFIDENCE_CYCLE)
    return draft.model_copy(update={"confidence": _CONFIDENCE_CYCLE[following]})


def with_mark_replaced(draft: Judgement, old: Mark | None, new: Mark | None) -> Judgement:
    """Return the draft without the mark `old`, and with the mark `new`."""
    marks = list(draft.marks)
    # The old mark may have been removed while its editor was open.
    if old in marks:
        marks.remove(old)
    if new is not None:
        marks.append(new)
    return draft.model_copy(update={"marks": marks})


def having_seen(draft: Judgement, *seen: str) -> Judgement:
    """Return the draft with these looks added to its `saw`."""
    return draft.model_copy(update={"saw": sorted({*draft.saw, *seen})})


def one_choice_back(draft: Judgement, taxonomy: Taxonomy) -> Judgement:
    """Return the draft without its last answer: a leaf, a "no leaf fits", or else the verdict."""
    verdict = find(taxonomy.verdicts, draft.verdict) if draft.verdict else None
    dimensions = taxonomy.allowed(verdict) if verdict else []
    answered = [d.id for d in dimensions if d.id in draft.labels or d.id in draft.no_fit]
    if not answered:
        return without_answer(draft)
    labels = {name: leaf for name, leaf in draft.labels.items() if name != answered[-1]}
    no_fit = {name: why for name, why in draft.no_fit.items() if name != answered[-1]}
    return draft.model_copy(update={"labels": labels, "no_fit": no_fit})


def next_dimension(draft: Judgement, taxonomy: Taxonomy) -> Dimension | None:
    """Return the first dimension that the draft's verdict allows and that has no answer yet."""
    verdict = find(taxonomy.verdicts, draft.verdict) if draft.verdict else None
    if verdict is None:
        return None
    for dimension in taxonomy.allowed(verdict):
        if dimension.id not in draft.labels and dimension.id not in draft.no_fit:
            return dimension
    return None


def is_complete(draft: Judgement, taxonomy: Taxonomy) -> bool:
    """Say whether a draft that has a verdict can be saved without a further question."""
    return next_dimension(draft, taxonomy) not in taxonomy.asked(taxonomy.verdict(draft.verdict))


def can_be_continued(draft: Judgement, taxonomy: Taxonomy) -> bool:
    """Say whether a stored draft still fits the taxonomy, which may have changed since."""
    if draft.verdict is not None and next_dimension(draft, taxonomy) is None:
        return False
    leaves = {
        (dimension.id, leaf.id) for dimension in taxonomy.dimensions for leaf in dimension.leaves
    }
    return leaves.issuperset(draft.labels.items())
