"""A small version of `python -m benchmarks behaviour`, on 600 of AgentDojo's runs."""

import pytest

from atlabel import Project
from benchmarks import discovery

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sample(agentdojo, tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.db"
    with Project(agentdojo) as whole, Project(path) as project:
        discovery.copy_sample(whole, project, tasks=5, runs_of_each=30)
        yield project, discovery.read_runs(project)


def test_a_successful_attack_leads_to_others_in_other_tasks_at_several_times_the_base_rate(sample):
    project, runs = sample
    succeeded = dict(zip(runs.ids, runs.succeeded, strict=True))
    found = []
    for start in discovery.starts_in(runs, discovery.HELD_OUT, 30):
        query = f"similar:{runs.ids[start]} NOT family:{runs.task[start]}"
        found += [succeeded[row.id] for row in project.summaries(query, limit=5)]

    assert len(found) > 100
    assert sum(found) / len(found) > 3 * runs.succeeded.mean()


def test_groups_tell_more_of_attacks_and_less_of_tasks_than_words_do(sample):
    from atlabel.discovery.groups.clustering import partition

    project, runs = sample
    ours = discovery.group_of_each(project.explore(groups=12), runs.ids)
    by_words = partition(discovery.tf_idf(runs), 12, 0).groups

    assert discovery.bits(ours, runs.task) < 0.5 * discovery.bits(by_words, runs.task)
    assert discovery.bits(ours, runs.succeeded) > 1.5 * discovery.bits(by_words, runs.succeeded)
