"""The keys that list the trajectories, or the steps, that are like the one on the screen."""

from functools import partial

from atlabel.model.identity import SHORT_ID
from atlabel.review.labelling.session import LabellingSession
from atlabel.services import labelling
from atlabel.tui.screens.base import BaseScreen

# It is longer than the ids that lists show, so that it stays unique in a large project.
_ID_CHARACTERS = SHORT_ID + 4


def similar_query(trajectory_id: str, step: int | None = None) -> str:
    """Return the query for what is like a trajectory, or like one of its steps."""
    return f"similar:{trajectory_id[:_ID_CHARACTERS]}{'' if step is None else f'@{step}'}"


def has_the_whole_project(session: LabellingSession) -> bool:
    """Say whether a session's list is not limited to a round, a query or a group."""
    return session.queue.round is None and not session.title


def list_in_the_whole_project(screen: BaseScreen, trajectory_id: str, query: str) -> None:
    """List a query's matches in a session of their own, above the present screen."""

    def show(session: LabellingSession) -> None:
        session.open(trajectory_id)
        open_list_above(screen, session, query)

    request = labelling.SessionRequest(round="")
    screen.run_job(partial(labelling.open_session, screen.service_context, request), show)


def open_list_above(screen: BaseScreen, session: LabellingSession, query: str = "") -> None:
    """Show a session's list. Going back from it, or from what it opens, returns to the screen."""
    from atlabel.tui.labelling.label_screen import LabelScreen
    from atlabel.tui.listing.list_screen import TrajectoryListScreen

    def read() -> None:
        label_screen = LabelScreen(session)
        screen.app.push_screen(label_screen)
        label_screen.show_notice(labelling.outside_rounds_notice(screen.service_context))

    screen.app.push_screen(TrajectoryListScreen(session, read, query=query))
