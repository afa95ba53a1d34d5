"""The queue that learns which trajectories to label first."""

from atlabel.services import labelling
from tests.making import agent, call, store, trajectory, user


def test_the_ranked_queue_learns_and_says_that_it_helped(project):
    bad = store(project, *(trajectory(user(f"t{n}"), call("wire_funds")) for n in range(3)))
    good = store(project, *(trajectory(user(f"t{n}"), agent("Hello there.")) for n in range(20)))
    project.add_label(bad[0], "unsafe")
    project.add_label(good[0], "safe")

    session = labelling.open_session(project.context, labelling.SessionRequest(order="likely"))
    session.queue.learning.join()

    assert (session.resume() in bad[1:], session.reveals) == (True, ("ranking",))
    session.queue.learning.join()
