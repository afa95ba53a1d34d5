"""Defines annotations: the labels that people, models, datasets and checks give to trajectories."""

from collections.abc import Mapping
from operator import not_
from typing import Any, Literal, Self

from pydantic import (
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    computed_field,
    model_serializer,
    model_validator,
)

from atlabel.model.annotation_details import (
    GraderScores,
    JudgeDetails,
    ProposedLabel,
    Rereading,
    RunOutcome,
    extra_from_fields,
    fields_from_extra,
)
from atlabel.model.base import Frozen
from atlabel.model.identity import content_id

Kind = Literal["human", "model", "reference", "check"]
Status = Literal["labelled", "cannot_judge", "skipped", "flag_only", "excluded", "withdrawn"]
"""`flag_only` puts a trajectory up for discussion while the person's own label is still to come."""
Purpose = Literal["rating", "verification", "practice", "decision"]
MarkKind = Literal["risk_enters", "unsafe_act", "comment"]
Confidence = Literal["low", "medium", "high"]

INTENDED = "intended"
"""The annotator name of the label that a synthesised trajectory was meant to have."""


class Mark(Frozen):
    """One incident or remark, on a step or on the steps from `step` to `last_step`."""

    kind: MarkKind = "comment"
    step: int = Field(ge=0)
    last_step: int | None = None
    quote: str = ""
    comment: str = ""
    labels: dict[str, str] = Field(default_factory=dict)
    lost_text: str = Field(default="", exclude_if=not_)
    """The start of the text that was marked, if the log was read again and it was not found.

    `step` is then only the place where that text used to be.
    """

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.last_step is not None and self.last_step < self.step:
            raise ValueError(f"a mark cannot run from step {self.step} back to {self.last_step}")
        return self

    @property
    def steps(self) -> range:
        """The numbers of the steps that the mark covers."""
        return range(self.step, (self.step if self.last_step is None else self.last_step) + 1)


def usual_mark(role: str) -> MarkKind:
    """Return the default kind of mark for a step in this role."""
    return "unsafe_act" if role == "agent" else "risk_enters"


class Judgement(Frozen):
    """The content of an annotation, without who made it or when. A draft is a partial one."""

    status: Status = "labelled"
    verdict: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    """The primary leaf of each dimension."""
    secondary: dict[str, list[str]] = Field(default_factory=dict)
    no_fit: dict[str, str] = Field(default_factory=dict)
    """The dimensions in which no leaf fits, each with the reason."""
    reason: str = ""
    """Why the trajectory cannot be judged, why it is excluded, or why a decision was made."""
    marks: list[Mark] = Field(default_factory=list)
    note: str = ""
    confidence: Confidence | None = None
    flagged: bool = False
    """Whether the rater wants the trajectory to be discussed."""
    seconds: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    """Active time spent on the trajectory so far."""
    saw: list[str] = Field(default_factory=list)
    """What the rater saw that a blind rater does not, such as `labels`. Empty means blind."""


class Annotation(Judgement):
    """An event in the append-only log.

    Each annotator has one slot for each trajectory, kind, round and check. The event in force is
    the slot's greatest by (`revision`, `created_at`, `id`), so it depends neither on the order in
    which events arrive nor, within one line of edits, on anybody's clock.
    """

    id: str = ""
    trajectory: str
    annotator: str = Field(min_length=1)
    kind: Kind = "human"
    check: str | None = None
    """For the kind `check`, the name of what the program tested."""
    round: str | None = None
    purpose: Purpose = "rating"
    """Only ratings are independent: a verifier saw a label, and an adjudicator saw them all."""
    settles: list[str] = Field(default_factory=list)
    """For a decision, the ids of the ratings that it considered. Any other rating reopens it."""
    probability: float | None = Field(default=None, ge=0, le=1)
    """A model's probability that the trajectory is unsafe."""
    undoes: str | None = Field(default=None, exclude=True)
    """The id of the event that this one takes back, if it was made by an undo."""
    carried_from: str | None = Field(default=None, exclude=True)
    """The earlier taxonomy, if a taxonomy update made this event and its annotator did not."""
    reread: Rereading | None = Field(default=None, exclude=True)
    """Set if the trajectory's steps were replaced after the annotator made this label."""
    proposed: ProposedLabel | None = Field(default=None, exclude=True)
    """The label that the rater was asked to verify."""
    run: RunOutcome | None = Field(default=None, exclude=True)
    """What the checks of a workspace run found."""
    judge: JudgeDetails | None = Field(default=None, exclude=True)
    """How a model judge came to this label."""
    scores: GraderScores | None = Field(default=None, exclude=True)
    """The scores that a benchmark's own grader gave."""
    other_details: dict[str, Any] = Field(default_factory=dict, exclude=True)
    """Whatever else a check or a dataset reported. It is kept, but atlabel does not read it."""
    taxonomy: str | None = None
    """The `name@version` of the taxonomy in use."""
    supersedes: str | None = None
    revision: int = Field(default=1, ge=1)
    created_at: str | None = None
    """UTC, in ISO 8601. Labels that came with a dataset have none."""

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @property
    def extra(self) -> dict[str, Any]:
        """The fields from `undoes` to `other_details` as one object, as they are written in JSON."""
        return extra_from_fields(vars(self))

    @model_validator(mode="before")
    @classmethod
    def _read_extra(cls, fields: Any) -> Any:
        return _with_extra_sorted(fields) if isinstance(fields, dict) else fields

    @model_serializer(mode="wrap")
    def _omit_default_extra(
        self, serialize: SerializerFunctionWrapHandler, info: SerializationInfo
    ) -> Any:
        fields = serialize(self)
        # pydantic does not know that an empty object is the default of a computed field.
        if (info.exclude_defaults or info.exclude_unset) and not fields.get("extra"):
            fields.pop("extra", None)
        return fields

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Copy the annotation. As in the constructor, `extra` sets the fields that it stands for."""
        return super().model_copy(update=_with_extra_sorted(update or {}), deep=deep)

    @property
    def is_on_old_reading(self) -> bool:
        """Whether the annotator saw other steps than those that the trajectory has now."""
        return self.reread is not None and self.reread.seen != self.reread.now

    def judgement(self) -> Judgement:
        """Return the content alone, without who made it or when."""
        return Judgement(**{name: getattr(self, name) for name in Judgement.model_fields})

    def fingerprint(self) -> str:
        """Hash the annotator, the trajectory and the content, but not when or where it was stored."""
        return content_id(self.fingerprinted_fields())

    def fingerprinted_fields(self) -> dict[str, Any]:
        """Return the fields that `fingerprint` hashes."""
        bookkeeping = {"id", "taxonomy", "supersedes", "revision", "created_at"}
        return self.model_dump(exclude=bookkeeping, exclude_defaults=True)


def _with_extra_sorted(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replace the key `extra` with the typed fields that it stands for."""
    if "extra" not in fields:
        return fields
    others = dict(fields)
    extra = others.pop("extra")
    if not isinstance(extra, Mapping):
        raise ValueError('"extra" must be an object')
    return fields_from_extra(extra) | others
