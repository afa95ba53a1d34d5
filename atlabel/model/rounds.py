"""Defines rounds and the figures that `status` reports.

These are named tuples, so that `status` does not need to import pydantic.
"""

from typing import Any, Literal, NamedTuple

RoundKind = Literal["blind", "verification", "practice"]
ROUND_KINDS: tuple[RoundKind, ...] = ("blind", "verification", "practice")
ADJUDICATION = "adjudication"
"""The name of the round that holds decisions. No other round may have this name."""
LEASE_MINUTES = 30.0


class Round(NamedTuple):
    """A named piece of labelling work that is shared among raters."""

    name: str
    kind: RoundKind = "blind"
    is_open: bool = False
    """Whether people take the next item that needs a rating, instead of being assigned a share."""
    lease_minutes: float = LEASE_MINUTES
    seed: int = 0
    recipe: str = "{}"
    """How its items were chosen, as JSON. It can give labels away, so bundles leave it out."""
    created_at: str = ""
    closed: bool = False


class Accuracy(NamedTuple):
    """Counts how often one person was right on items whose answer is known."""

    answered: int = 0
    verdicts_right: int = 0
    leaves: int = 0
    """The number of primary leaves in the answers, on the items whose verdict was right."""
    leaves_right: int = 0


class RaterProgress(NamedTuple):
    """One person's progress in a round."""

    annotator: str
    assigned: int
    done: int
    skipped: int
    seconds_each: float | None
    seconds_left: float | None
    gold: Accuracy
    left: bool
    """Whether the person was taken off the round."""
    gold_hidden: bool = False
    """Whether `gold` is withheld from whoever asked. Its counts are then all zero."""


class RoundStatus(NamedTuple):
    """The progress of one round."""

    name: str
    type: RoundKind
    open: bool
    closed: bool
    items: int
    wanted: int
    """The number of ratings that the round needs, which can be several for each item."""
    done: int
    seconds_left: float | None
    """The estimated working time that remains, added up over all raters."""
    people: list[RaterProgress]


class Person(NamedTuple):
    """The totals of one person's work, both inside and outside rounds."""

    annotator: str
    labelled: int
    cannot_judge: int
    no_fit: int
    skipped: int
    flagged: int
    decisions: int
    seconds: float
    seconds_each: float | None
    seconds_left: float | None
    """The estimated time for their assignments, or for the whole project if it has no rounds."""


class LabelSource(NamedTuple):
    """A dataset, judge or check that has labelled trajectories."""

    annotator: str
    kind: str
    labels: int


class AnswererProgress(NamedTuple):
    """One person's progress in the blind sample of a question."""

    annotator: str
    assigned: int
    done: int


class VerificationStatus(NamedTuple):
    """The progress of the blind sample of one question. It tells nothing of the answers."""

    question: str
    items: int
    done: int
    people: list[AnswererProgress]


class Status(NamedTuple):
    """The progress of the whole project."""

    project: str
    taxonomy: str | None
    bundle_for: str | None
    trajectories: int
    datasets: dict[str, int]
    labelled: int
    """The number of trajectories that at least one person has rated."""
    rated_twice: int
    disputed: int
    flagged: int
    waiting: int
    """The number of disputed, flagged or reopened trajectories that wait for an adjudicator."""
    decided: int
    excluded: int
    people: list[Person]
    sources: list[LabelSource]
    rounds: list[RoundStatus]
    verifications: list[VerificationStatus]

    def round(self, name: str) -> RoundStatus:
        """Return the progress of the round of this name."""
        return next(candidate for candidate in self.rounds if candidate.name == name)


def as_plain(value: Any) -> Any:
    """Convert named tuples, at any depth, to dictionaries that can be written as JSON."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: as_plain(item) for name, item in value.items()}
    return [as_plain(item) for item in value] if isinstance(value, list | tuple) else value
