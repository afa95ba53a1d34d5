import pytest

from atlabel import AtlabelError, Project, Step
from atlabel.model.trajectory import RunUsage
from atlabel.review.curation.grouping import groups_of
from atlabel.store.selection import EVERYTHING
from tests.lab import taxonomy_file
from tests.making import agent, store, trajectory, user


@pytest.fixture
def runs(project):
    large = RunUsage(input_tokens=90_000, output_tokens=10_000, cost=1.5, seconds=700)
    harness = Step(role="user", text="zebra", harness=True)
    typed = Step(role="user", text="zebra", abandoned=True, extra={"client": "okapi"})
    store(
        project,
        trajectory(harness, source_id="large", usage=large, meta={"cost": 1.5}),
        trajectory(typed, source_id="small", usage=RunUsage(output_tokens=50, cost=0.02)),
        trajectory(agent("Hi"), source_id="silent", warnings=["No request was found."]),
    )
    return project


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("tokens>=100000", ["large"]),
        ("tokens:50", ["small"]),
        ("input_tokens<100000", ["large"]),
        ("output_tokens>0", ["large", "small"]),
        ("cost:0.01..0.5", ["small"]),
        ("NOT cost>=0", ["silent"]),
        ("duration>600", ["large"]),
        ("has:warnings", ["silent"]),
        ("has:abandoned", ["small"]),
        ("user:zebra", ["small"]),
        ("user:/zebra/", ["small"]),
        ("system:zebra", ["large"]),
        ("user:okapi", []),
        ("okapi", ["small"]),
    ],
)
def test_the_index_and_a_search_in_memory_find_the_same_runs(runs, query, wanted):
    for form in (query, f"STEP(/./ ({query}))"):
        assert [row.source_id for row in runs.summaries(form)] == wanted, form


def test_runs_are_grouped_by_powers_of_ten(runs):
    groups = groups_of(runs.context.db, EVERYTHING, "tokens,cost")

    assert list(groups.values()) == [
        "100,000 to 1,000,000 / 1 to 10",
        "10 to 100 / 0.01 to 0.1",
        "(none) / (none)",
    ]


@pytest.mark.parametrize("query", ["cost>high", "cost:high", "duration>10m"])
def test_an_amount_must_be_a_number(runs, query):
    with pytest.raises(AtlabelError, match="must be a number"):
        runs.count(query)


def test_a_dimension_or_a_source_field_named_cost_still_works():
    with Project(taxonomy=taxonomy_file(1, cost=["low", "high"])) as project:
        (id_,) = store(project, trajectory(user("Hi"), meta={"duration": "short"}))
        project.add_label(id_, "bad", {"cost": "high"})

        assert (project.count("cost:high"), project.count("cost:low")) == (1, 0)
        assert groups_of(project.context.db, EVERYTHING, "cost,duration") == {id_: "high / short"}
