"""Counting and loading trajectories, and saving views of them."""

import pytest

from atlabel import InvalidRequestError
from atlabel.services.context import Context
from atlabel.services.trajectories.listing import count_trajectories
from atlabel.services.trajectories.reading import TrajectoryRequest, load_trajectory


def test_the_quick_services_check_their_values_too(project, ids):
    assert count_trajectories(project.context, None, "4") == 4
    assert count_trajectories(project.context, None, 0) == 0
    with pytest.raises(InvalidRequestError, match="`where` must be text, not int"):
        project.count(5)
    with pytest.raises(InvalidRequestError, match="`limit` must be at least 0"):
        project.summaries(limit=-1)
    with pytest.raises(InvalidRequestError, match="`annotator` must be valid UTF-8"):
        Context(annotator="\udcff")


def test_a_step_past_the_end_is_refused(project, ids):
    assert load_trajectory(project.context, TrajectoryRequest(name=ids[0], steps=[1])).id == ids[0]
    with pytest.raises(InvalidRequestError, match="no step 2"):
        load_trajectory(project.context, TrajectoryRequest(name=ids[0], steps=[0, 2]))


def test_a_view_is_saved_used_and_deleted(project, ids):
    project.save_view("third", '"task 3"')

    assert (project.views(), project.count("view:third")) == ({"third": '"task 3"'}, 1)
    project.save_view("third", None)
    assert project.views() == {}
