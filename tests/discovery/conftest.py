import pytest

from tests.discovery.runs import fill


@pytest.fixture
def runs(project):
    return fill(project)
