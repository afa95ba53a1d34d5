"""Saves one label, and reads the labels that are stored."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, ValidationError, model_validator

from atlabel.model.annotation import Annotation, usual_mark
from atlabel.model.errors import AtlabelError, InvalidRequestError
from atlabel.services.arguments import several, split_pair
from atlabel.services.choices import LabelKind
from atlabel.services.context import Context
from atlabel.services.known_names import known_raters
from atlabel.services.refusals import refusal
from atlabel.services.requests import (
    ONE_OR_MORE,
    Kinds,
    Leaves,
    Name,
    Names,
    Request,
    SelectionRequest,
    Text,
)
from atlabel.store.corpus import summaries
from atlabel.store.labels import label_listing
from atlabel.store.labels.label_listing import LabelFilter

if TYPE_CHECKING:
    from atlabel.review.agreement.results import Changes
    from atlabel.review.labels.final_labels import Final

logger = logging.getLogger(__name__)


def _grouped_by_dimension(value: Any) -> object:
    """Accept secondary labels as DIMENSION=LEAF texts, in which a dimension may be repeated."""
    if isinstance(value, Mapping) or not isinstance(value, str | list | tuple):
        return value
    grouped: dict[str, list[str]] = {}
    for text in several(value):
        dimension, leaf = split_pair(str(text))
        grouped.setdefault(dimension, []).append(leaf)
    return grouped


class LabelRequest(Request):
    """A label to save. Any further field of `Annotation`, such as `confidence`, may be added.

    `cannot_judge` gives the reason why there is no verdict. A mark is a `Mark`, a mapping of its
    fields, or text of the form STEP[-STEP][:KIND].
    """

    model_config = ConfigDict(extra="allow")

    trajectory: Name
    verdict: Text | None = None
    labels: Leaves = {}
    cannot_judge: Text | None = None
    no_fit: Leaves = {}
    secondary: Annotated[dict[Text, list[Text]], BeforeValidator(_grouped_by_dimension)] = {}
    marks: Annotated[list[Any], ONE_OR_MORE] = []
    note: Text = ""
    round: Text | None = None
    kind: LabelKind = "human"

    @model_validator(mode="after")
    def _judges_or_cannot(self) -> Self:
        if self.cannot_judge is not None and (self.verdict or self.labels):
            raise InvalidRequestError(
                "`cannot_judge` goes without a verdict and leaves.", "cannot_judge"
            )
        return self


class LabelListRequest(SelectionRequest):
    """Which labels to list. `annotator` names one person, and `raters` names several."""

    trajectory: Text | None = None
    annotator: Text | None = None
    raters: Names = []
    kind: LabelKind | None = None


class FinalLabelsRequest(SelectionRequest):
    """Which trajectories to give final labels for, and the kinds of label to try in turn."""

    kinds: Kinds = ["human", "reference"]


class HistoryRequest(Request):
    """The trajectory whose history is wanted."""

    trajectory: Name


def add_label(context: Context, request: LabelRequest) -> Annotation:
    """Save a label, which supersedes the annotator's earlier one on that trajectory."""
    from atlabel.review.labels.validation import checked
    from atlabel.store.labels import annotations
    from atlabel.store.teams import rounds

    summary = summaries.get(context.db, context.resolve(request.trajectory))
    taxonomy = context.taxonomy
    fields: dict[str, Any] = {"annotator": context.annotator, **dict(request)}
    fields["trajectory"] = summary.id
    fields["taxonomy"] = taxonomy.ref
    fields["marks"] = _parse_marks(context, summary.id, request.marks)
    if fields.pop("cannot_judge") is not None:
        fields.update(status="cannot_judge", reason=request.cannot_judge)
    try:
        label = Annotation.model_validate(fields)
    except ValidationError as error:
        raise refusal(error, Annotation) from None
    label = label.model_copy(update={"annotator": context.spelling_of(label.annotator, label.kind)})
    if label.round is None and label.kind == "human":
        blind_round = rounds.blind_round_of(context.db, label.annotator, summary.id)
        label = label.model_copy(update={"round": blind_round})
    saved = annotations.record(context.db, checked(label, taxonomy, summary.steps))
    logger.info("Saved the label %s by %s on %s.", saved.id, saved.annotator, saved.trajectory)
    return saved


def list_labels(context: Context, request: LabelListRequest) -> Iterator[Annotation]:
    """Yield the labels that are in force, which leaves out those that were superseded."""
    from atlabel.store.labels import annotations

    return chain.from_iterable(
        annotations.current(
            context.db,
            wanted.selection,
            trajectory=wanted.trajectory,
            annotator=wanted.annotator,
            kind=wanted.kind,
        )
        for wanted in _filters(context, request)
    )


def list_labels_as_json(context: Context, request: LabelListRequest) -> Iterator[list[str]]:
    """Yield the labels that `list_labels` gives as JSON texts, many at a time."""
    return chain.from_iterable(
        label_listing.as_json(context.db, wanted) for wanted in _filters(context, request)
    )


def describe_labels(
    context: Context, request: LabelListRequest, describe: Callable[[Annotation], str]
) -> Iterator[list[tuple[str, str]]]:
    """Yield the trajectory and a description of each label that `list_labels` gives, many at a time.

    Labels that say the same are described only once.
    """
    return chain.from_iterable(
        label_listing.described(context.db, wanted, describe)
        for wanted in _filters(context, request)
    )


def list_final_labels(context: Context, request: FinalLabelsRequest) -> Iterator[Final]:
    """Yield the one label that stands for each trajectory, as an export would write it."""
    from atlabel.review.labels.final_labels import final_labels

    return final_labels(context.db, context.select(request.where), request.kinds)


def label_history(context: Context, request: HistoryRequest) -> list[Annotation]:
    """Return every label event on a trajectory, oldest first, including superseded ones."""
    from atlabel.store.labels import annotations

    events = annotations.history(context.db, context.resolve(request.trajectory))
    return sorted(events, key=lambda event: (event.created_at or "", event.revision, event.id))


def count_changes(context: Context, request: SelectionRequest) -> dict[str, Changes]:
    """Count the labels that people changed: references, verified proposals and adjudications."""
    from atlabel.review.agreement.label_changes import audit_changes

    return audit_changes(context.db, context.select(request.where))


def _filters(context: Context, request: LabelListRequest) -> list[LabelFilter]:
    """Return a filter for each annotator that the request names, or one for everybody."""
    selection = context.select(request.where)
    trajectory = context.resolve(request.trajectory) if request.trajectory else None
    names = request.raters or [request.annotator or ""]
    annotators = [
        _spelling_or_warning(context, name, request.kind) if name else None for name in names
    ]
    return [
        LabelFilter(selection, trajectory, name, request.kind) for name in dict.fromkeys(annotators)
    ]


def _spelling_or_warning(context: Context, name: str, kind: str | None) -> str:
    """Spell a name as the project does. An unknown one is no error, as they may not have begun."""
    try:
        return known_raters(context, [name], kind)[0]
    except AtlabelError as error:
        logger.warning("%s", error)
        return name


def _parse_marks(context: Context, trajectory: str, marks: list[Any]) -> list[Any]:
    """Turn the marks that were given as text into the fields of a `Mark`."""
    from atlabel.store.corpus import trajectories

    if not any(isinstance(mark, str) for mark in marks):
        return marks
    steps = trajectories.load(context.db, trajectory).steps
    roles = {str(number): step.role for number, step in enumerate(steps)}
    return [_parse_mark(mark, roles) if isinstance(mark, str) else mark for mark in marks]


def _parse_mark(text: str, roles: Mapping[str, str]) -> dict[str, str | None]:
    steps, _, kind = text.partition(":")
    first, _, last = steps.partition("-")
    role = roles.get(first.strip(), "")
    return {"kind": kind or usual_mark(role), "step": first, "last_step": last or None}
