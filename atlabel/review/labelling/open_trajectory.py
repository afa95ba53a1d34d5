"""The trajectory that is open in a session, with the person's label on it so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from atlabel.model.annotation import Annotation, Judgement
from atlabel.model.summary import Summary
from atlabel.model.trajectory import Heading, Step
from atlabel.review.labelling.timer import ActiveTimer


@dataclass
class OpenTrajectory:
    """The trajectory that a person is working on, and their label on it so far."""

    summary: Summary
    heading: Heading
    steps: Sequence[Step]
    """The steps, which are read from the store as they are asked for."""
    proposal: Annotation | None
    """The label to accept or correct, in a verification round."""
    saved: Annotation | None
    """The person's label in force."""
    draft: Judgement
    """What the person has so far. It has a verdict only while a label is half made."""
    timer: ActiveTimer
    revision: tuple[str, int]
    """Names the reading that `steps` hold. An import may store another while this one is open."""
    earlier_drafts: list[Judgement] = field(default_factory=list)
    """The drafts that undo goes back through, oldest first."""

    @property
    def id(self) -> str:
        return self.summary.id

    @property
    def is_answered(self) -> bool:
        """Whether the person has saved an answer here, and not merely a skip or a flag."""
        return self.saved is not None and self.saved.status not in ("skipped", "flag_only")

    @property
    def is_answered_or_skipped(self) -> bool:
        """Whether the person has saved anything here beyond a flag."""
        return self.saved is not None and self.saved.status != "flag_only"

    def timed(self, draft: Judgement) -> Judgement:
        """Return a draft with the active time that has been spent on this trajectory."""
        self.timer.tick()
        return draft.model_copy(update={"seconds": round(self.timer.seconds, 2)})
