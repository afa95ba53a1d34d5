"""Reports where an audit stands. It takes no request, so that `status` need not import pydantic."""

from atlabel.model.rounds import Status
from atlabel.review.rounds import gold_accuracy
from atlabel.services.context import Context
from atlabel.services.roles import open_to
from atlabel.store.teams import status_counts


@open_to("lead")
def project_status(context: Context) -> Status:
    """Return the progress, pace, time left and gold accuracy of each person and round.

    Gold accuracy is left out where the person who asks is a rater who may not see it.
    """
    status = status_counts.status(context.db)
    if context.role != "owner":
        status = status._replace(project=context.project_name)
    if not status.rounds:
        return status
    return gold_accuracy.as_seen_by(context.db, status, context.annotator)


def is_bundle_finished(context: Context) -> bool:
    """Say whether the person for whom a bundle was written has done all the work in it."""
    from atlabel.store.questions import verifications

    status = status_counts.status(context.db)
    tasks = verifications.tasks_of(context.db, status.bundle_for or context.annotator)
    if not tasks and not status.rounds:
        return status.labelled == status.trajectories
    has_unrated_items = any(progress.done < progress.wanted for progress in status.rounds)
    return not has_unrated_items and not any(task.left for task in tasks)
