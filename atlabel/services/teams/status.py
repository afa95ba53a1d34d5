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
