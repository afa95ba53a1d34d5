"""Opens labelling sessions: decides which queue a person gets, and what it reveals to them."""

from __future__ import annotations

import logging
from collections.abc import Collection
from typing import TYPE_CHECKING

from atlabel.model.errors import AtlabelError, InvalidRequestError, did_you_mean
from atlabel.model.roles import NotAllowedError
from atlabel.model.rounds import ADJUDICATION
from atlabel.services.choices import QueueOrdering
from atlabel.services.context import Context
from atlabel.services.requests import Name, SelectionRequest, Text, Texts
from atlabel.services.roles import open_to
from atlabel.store import settings
from atlabel.store.questions import verifications
from atlabel.store.selection import Selection, in_datasets, with_ids

if TYPE_CHECKING:
    from atlabel.review.labelling.queue import Queue
    from atlabel.review.labelling.session import LabellingSession

logger = logging.getLogger(__name__)


class SessionRequest(SelectionRequest):
    """Which trajectories to label, and in which order.

    With nothing chosen, the person gets their first round that has work left, or else a sample
    that somebody asked them to answer for. An empty `round` asks for work outside any round.
    """

    round: Text | None = None
    datasets: Texts | None = None
    order: QueueOrdering = "shuffled"
    unblind: bool = False


class AdjudicationSessionRequest(SelectionRequest):
    """Which disputes to open: one `trajectory`, or those that wait and match `where`."""

    trajectory: Name | None = None


@open_to("rater")
def open_session(context: Context, request: SessionRequest | None = None) -> LabellingSession:
    """Open a session in which the person labels a round, or the trajectories of a query."""
    from atlabel.review.labelling import blindness
    from atlabel.review.labelling.round_queue import OpenQueue, open_round, usual_round
    from atlabel.review.labelling.session import LabellingSession
    from atlabel.store.teams import queue_order

    request = request or SessionRequest()
    if request.order != "shuffled" and context.role != "owner":
        raise NotAllowedError(context.role, "train a model to order the queue")
    if request == SessionRequest() and (task := _task_to_open(context)):
        return _open_task(context, task)
    if context.role == "rater":
        return _open_rater_session(context, request)
    db = context.db
    where = request.where
    selection = context.select(where)
    if request.datasets is not None:
        selection &= in_datasets(request.datasets)
    is_narrowed = bool(where) or request.datasets is not None
    round_name = request.round
    if round_name is None and not is_narrowed and request.order == "shuffled":
        round_name = usual_round(db, context.annotator)
    queue: Queue
    if round_name:
        queue = open_round(db, round_name, context.annotator)
        if request.order != "shuffled":
            raise InvalidRequestError(
                "A round has an order of its own. Leave out `order` or `round`.", "order"
            )
        if is_narrowed and isinstance(queue, OpenQueue):
            raise InvalidRequestError(
                "An open queue chooses the items. Leave out `where` or `round`.", "where"
            )
        queue.order = queue.order.within(selection)
    else:
        queue = _queue_outside_rounds(context, selection, request)
    if where and queue_order.neighbour(db, queue.order, None) is None:
        scope = f" of yours in {round_name}" if round_name else ""
        raise AtlabelError(f"No trajectory{scope} matches {where}")
    reveals = blindness.revealed_by_query(db, where)
    logger.info("%s is labelling in %s.", context.annotator, round_name or "no round")
    return LabellingSession(queue, reveals, unblind=request.unblind, title=where or "")


@open_to("rater")
def resume_session(context: Context) -> LabellingSession:
    """Open the queue that the person worked on last, unless work is left only in another."""
    from atlabel.review.labelling.round_queue import has_work, rounds_of
    from atlabel.review.verification.session import queue_name
    from atlabel.store.labels import preferences

    db = context.db
    annotator = context.annotator
    last = preferences.last_round(db, annotator)
    if last == ADJUDICATION and context.role != "rater":
        return open_adjudication(context)
    for task in verifications.tasks_of(db, annotator):
        if task.left and last == queue_name(task.question):
            return _open_task(context, task.question)
    own = rounds_of(db, annotator)
    with_work = [found.name for found in own if has_work(db, found, annotator)]
    if last in (with_work or [found.name for found in own]):
        return open_session(context, SessionRequest(round=last))
    return open_session(context)


@open_to("lead")
def open_unblinded(context: Context, title: str, ids: Collection[str]) -> LabellingSession:
    """Open a session on these trajectories that shows everybody's labels."""
    from atlabel.review.labelling.queue import Queue
    from atlabel.review.labelling.session import LabellingSession
    from atlabel.store.teams.queue_order import QueueOrder

    queue = Queue(context.db, context.annotator, QueueOrder(with_ids(ids)))
    return LabellingSession(queue, unblind=True, title=title)


@open_to("lead")
def open_adjudication(
    context: Context, request: AdjudicationSessionRequest | None = None
) -> LabellingSession:
    """Open a session in which the person settles disputes."""
    from atlabel.review.adjudication.queue import AdjudicationQueue
    from atlabel.review.labelling.session import LabellingSession
    from atlabel.store.labels.disputes import WAITING

    request = request or AdjudicationSessionRequest()
    if request.trajectory:
        selection = with_ids([context.resolve(request.trajectory)])
    else:
        selection = context.select(request.where) & WAITING
    queue = AdjudicationQueue(context.db, context.annotator, selection)
    return LabellingSession(queue)


@open_to("rater")
def is_bundle(context: Context) -> bool:
    """Say whether the project is a bundle, which holds only one person's work."""
    return bool(settings.get(context.db, "bundle_for"))


@open_to("rater")
def own_rounds(context: Context) -> list[str]:
    """Return the names of the rounds in which the person can label."""
    from atlabel.review.labelling.round_queue import rounds_of

    return [found.name for found in rounds_of(context.db, context.annotator)]


@open_to("lead")
def outside_rounds_notice(context: Context) -> str:
    """Return a warning for someone who is about to label outside the rounds that are under way.

    It is empty if no round is under way.
    """
    from atlabel.store.teams import rounds

    if own := own_rounds(context):
        if context.role != "owner":
            return f"These labels are outside your round {own[0]}. The home screen leads to it."
        return (
            f"These labels are outside your round {own[0]}. "
            f"For that, run `atlabel label --round {own[0]}`."
        )
    running = [found.name for found in rounds.list_rounds(context.db) if not found.closed]
    people = {person for name in running for person in rounds.members(context.db, name)}
    if not people:
        return ""
    annotator = context.annotator
    return f"{annotator} is on no round.{did_you_mean(annotator, people - {annotator})}"


def _task_to_open(context: Context) -> str | None:
    """Return the question that somebody asked the person to answer, unless a round comes first."""
    from atlabel.review.labelling.round_queue import has_work, rounds_of

    db = context.db
    annotator = context.annotator
    tasks = verifications.tasks_of(db, annotator)
    if not tasks:
        return None
    own = rounds_of(db, annotator)
    if any(has_work(db, found, annotator) for found in own):
        return None
    in_bundle = is_bundle(context)
    waiting = [task for task in tasks if task.left and (in_bundle or task.drawn_by != annotator)]
    if not waiting and in_bundle and not own:
        # The bundle was made for these tasks alone, so a finished one is opened to look over.
        waiting = tasks
    return waiting[0].question if waiting else None


def _open_task(context: Context, question: str) -> LabellingSession:
    from atlabel.services.measurement.verification import VerifiedQuestionRequest, open_task

    return open_task(context, VerifiedQuestionRequest(question=question))


def _open_rater_session(context: Context, request: SessionRequest) -> LabellingSession:
    """Open one of an invited rater's own rounds. A rater on no round gets an empty queue."""
    from atlabel.review.labelling.queue import Queue
    from atlabel.review.labelling.rater_session import RaterSession
    from atlabel.review.labelling.round_queue import open_round, usual_round
    from atlabel.store.teams.queue_order import QueueOrder

    if refused := request.model_dump(exclude_defaults=True).keys() - {"round"}:
        raise NotAllowedError("rater", f"give `{min(refused)}`")
    if request.round is not None and request.round not in own_rounds(context):
        # The usual refusals would name the project's other rounds, and their raters.
        raise NotAllowedError("rater", "label outside their own rounds that are under way")
    if round_name := request.round or usual_round(context.db, context.annotator):
        logger.info("%s is labelling in %s.", context.annotator, round_name)
        return RaterSession(open_round(context.db, round_name, context.annotator))
    return RaterSession(Queue(context.db, context.annotator, QueueOrder(with_ids([]))))


def _queue_outside_rounds(context: Context, selection: Selection, request: SessionRequest) -> Queue:
    from atlabel.review.labelling.queue import Queue
    from atlabel.store.search import compiler
    from atlabel.store.teams import queue_order, rounds

    # Excluded trajectories stay out, unless the query asks for them by name.
    if not compiler.asks_for_excluded(context.db, request.where):
        selection &= rounds.not_excluded(context.db)
    order = queue_order.QueueOrder(selection)
    if request.order == "shuffled":
        nearest = compiler.ranking(context.db, request.where)
        if 0 < len(nearest) <= queue_order.LONGEST_SORTED_QUEUE:
            order = queue_order.in_this_order(found.key for found in nearest).within(selection)
        return Queue(context.db, context.annotator, order)
    from atlabel.discovery.ranked_queue import RankedQueue

    return RankedQueue(context.db, context.annotator, order, request.order)
