"""Gathers what the home screen shows, without telling anyone how their own labels fared."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from atlabel.model.rounds import Accuracy, RoundStatus, Status
from atlabel.services.context import Context
from atlabel.services.roles import open_to
from atlabel.services.teams.status import project_status
from atlabel.store.labels import annotations as labels
from atlabel.store.labels import exposures
from atlabel.store.questions import answers, verifications
from atlabel.store.selection import RATED_BY_SEVERAL, with_ids
from atlabel.store.teams import gold, queue_order

if TYPE_CHECKING:
    from atlabel.stats.estimate import Estimate

_MOST_MEASURED = 5000

NextAction = Literal[
    "import",
    "label",
    "verify",
    "send back",
    "look",
    "adjudicate",
    "merge",
    "assign",
    "release",
    "wait",
    "download",
]
_IN_A_BROWSER: dict[NextAction, NextAction] = {
    "import": "wait",
    "merge": "wait",
    "release": "download",
}
"""What an invited lead does where the owner would work with files."""


class Disputes(NamedTuple):
    """The numbers of trajectories that wait for an adjudicator, and that have been decided."""

    waiting: int
    disputed: int
    flagged: int
    decided: int


class NextStep(NamedTuple):
    """The obvious thing to do next."""

    action: NextAction
    round: str | None = None
    """The round or the question that it concerns, if any."""
    left: int = 0
    """The number of ratings or disputes that are left."""


class Dashboard(NamedTuple):
    """Where the project stands, as far as one person may see that without a look on record."""

    status: Status
    """The progress. Its counts of disputes are zero while `disputes` is withheld."""
    disputes: Disputes | None
    """This is None if it would tell the person how ratings that they can still change fared."""
    next_step: NextStep


class VerdictAgreement(NamedTuple):
    """Krippendorff's alpha on the verdict, and the number of items that it rests on."""

    alpha: Estimate
    items: int
    is_sample: bool
    """Whether there are more such items than were measured."""


@open_to("lead")
def project_dashboard(context: Context) -> Dashboard:
    """Return the progress of each round and person, the disputes, and what to do next."""
    db = context.db
    with db.snapshot():
        status = project_status(context)
        is_withheld = not status.bundle_for and exposures.feedback_would_be_new(
            db, context.annotator
        )
    disputes = None
    if is_withheld:
        status = _without_feedback(status, context.annotator)
    else:
        disputes = Disputes(status.waiting, status.disputed, status.flagged, status.decided)
    step = _next_step(context, status, disputes)
    if context.role != "owner":
        step = step._replace(action=_IN_A_BROWSER.get(step.action, step.action))
    return Dashboard(status, disputes, step)


@open_to("lead")
def events_so_far(context: Context) -> int:
    """Return a number that grows with each new label or answer, and is quick to read."""
    return labels.last_seq(context.db) + answers.last_seq(context.db)


@open_to("lead")
def verdict_agreement(context: Context) -> VerdictAgreement | None:
    """Measure agreement on the verdict as `agreement` does, unless it is withheld from the person.

    The dimensions are left out, since the number of items in them counts the unsafe ones.
    """
    from atlabel.model.taxonomy_step import VERDICT
    from atlabel.review.agreement.measurement import main_coefficients
    from atlabel.review.agreement.project_panel import project_panel

    if exposures.feedback_would_be_new(context.db, context.annotator):
        return None
    # Ids are hashes, so the first ones in their order are a random sample.
    shared = queue_order.page(
        context.db, queue_order.QueueOrder(RATED_BY_SEVERAL), 0, _MOST_MEASURED + 1
    )
    panel = project_panel(context.db, with_ids(row.id for row in shared[:_MOST_MEASURED]))
    measured = main_coefficients(panel.coded(panel.scale(VERDICT)))
    return VerdictAgreement(
        measured.krippendorff_alpha, measured.items, len(shared) > _MOST_MEASURED
    )


def _without_feedback(status: Status, viewer: str) -> Status:
    def without_own_gold(progress: RoundStatus) -> RoundStatus:
        people = [
            share._replace(gold=Accuracy(), gold_hidden=True)
            if share.annotator == viewer and progress.type == "blind"
            else share
            for share in progress.people
        ]
        return progress._replace(people=people)

    rounds = [without_own_gold(progress) for progress in status.rounds]
    return status._replace(waiting=0, disputed=0, flagged=0, decided=0, excluded=0, rounds=rounds)


def _next_step(context: Context, status: Status, disputes: Disputes | None) -> NextStep:
    if not status.trajectories:
        return NextStep("import")
    if own_work := _own_work(context, status):
        return own_work
    tasks = verifications.tasks_of(context.db, context.annotator)
    if waiting := next((task for task in tasks if task.left), None):
        return NextStep("verify", waiting.question, waiting.left)
    if status.bundle_for:
        left = 0 if tasks else status.trajectories - status.labelled
        return NextStep("label", left=left) if left and not status.rounds else NextStep("send back")
    if disputes is not None and disputes.waiting:
        return NextStep("adjudicate", left=disputes.waiting)
    if disputes is None and status.rated_twice:
        return NextStep("look")
    for progress in status.rounds:
        if not progress.closed and progress.done < progress.wanted and progress.type != "practice":
            return NextStep("merge", progress.name, progress.wanted - progress.done)
    for sample in status.verifications:
        if sample.done < sample.items:
            return NextStep("merge", sample.question, sample.items - sample.done)
    if not status.rounds and status.labelled < status.trajectories:
        return NextStep("label", left=status.trajectories - status.labelled)
    return NextStep("release" if status.labelled else "assign")


def _own_work(context: Context, status: Status) -> NextStep | None:
    from atlabel.review.labelling.round_queue import has_work, rounds_of

    annotator = context.annotator
    for definition in rounds_of(context.db, annotator):
        progress = status.round(definition.name)
        if definition.is_open:
            is_rater = any(share.annotator == annotator for share in progress.people)
            only_leads = gold.policy(definition).lead == annotator and not is_rater
            if not only_leads and has_work(context.db, definition, annotator):
                return NextStep("label", definition.name)
            continue
        for share in progress.people:
            if share.annotator == annotator and share.done < share.assigned:
                return NextStep("label", definition.name, share.assigned - share.done)
    return None
