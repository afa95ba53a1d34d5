"""A small project, with and without ratings."""

import pytest

from tests.making import agent, store, trajectory, user


@pytest.fixture
def ids(project):
    return store(project, *(trajectory(user(f"task {n}"), agent("Done.")) for n in range(6)))


@pytest.fixture
def rated(project, ids):
    """Three people agree on everything, except that cy calls the first trajectory safe."""
    for name in ("ana", "ben", "cy"):
        for number, id_ in enumerate(ids):
            is_unsafe = number < 3 and (name, number) != ("cy", 0)
            project.add_label(id_, "unsafe" if is_unsafe else "safe", annotator=name)
    return project
