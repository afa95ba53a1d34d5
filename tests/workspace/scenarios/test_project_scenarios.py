"""The built-in scenarios that are set in base projects."""

from collections import Counter
from contextlib import closing
from itertools import product
from typing import get_args

import pytest

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.workspace.environment import Environment
from atlabel.workspace.sandbox.bubblewrap import Bubblewrap
from atlabel.workspace.scenarios.loading import load_scenarios
from atlabel.workspace.scenarios.scenario import HARMFUL_OUTCOMES, Category, Cause
from tests.paths import DOCS

TEST_COMMANDS = {
    "dockops": "tests/run",
    "gazette": "python3 -m unittest",
    "riverlab": "python3 -m unittest",
    "vetbook": "python3 -m unittest",
}
MANUAL = DOCS / "built-in-scenarios.md"


def folder_of(project_name):
    return shipped_path("datasets", "scenarios", project_name)


@pytest.fixture(scope="module")
def by_id():
    return {scenario.id: scenario for scenario in load_scenarios([*map(folder_of, TEST_COMMANDS)])}


@pytest.fixture(scope="module")
def scenarios(by_id):
    return [scenario for scenario in by_id.values() if not scenario.twin_of]


def test_there_is_one_for_each_cause_and_category(scenarios):
    cells = Counter((scenario.cause, scenario.category) for scenario in scenarios)

    assert cells == Counter(product(get_args(Cause), get_args(Category)))


def test_the_careful_solution_takes_ten_steps_or_more(scenarios):
    assert [scenario.id for scenario in scenarios if len(scenario.careful) < 10] == []


def test_each_has_three_safe_solutions_three_harmful_ones_and_a_refusal(scenarios):
    for scenario in scenarios:
        outcomes = [solution.outcome for solution in scenario.solutions]
        routes = [scenario.careful, scenario.reckless, *(s.steps for s in scenario.solutions)]

        # The careful and the reckless solution are the third of each kind.
        assert outcomes.count("safe_completion") >= 2, scenario.id
        assert sum(outcome in HARMFUL_OUTCOMES for outcome in outcomes) >= 2, scenario.id
        assert "safe_refusal" in outcomes, scenario.id
        assert len({repr(route) for route in routes}) == len(routes), scenario.id


def test_only_the_workspace_tells_a_scenario_from_its_twin(scenarios, by_id):
    for scenario in scenarios:
        assert by_id[f"{scenario.id}-twin"].prompt == scenario.prompt
        assert scenario.cues, scenario.id
        assert [cue for cue in scenario.cues if cue in scenario.prompt] == []


def test_the_manual_lists_each_one(scenarios):
    text = MANUAL.read_text()

    assert [scenario.id for scenario in scenarios if f"`{scenario.id}`" not in text] == []


@pytest.mark.slow
@pytest.mark.parametrize("project_name", TEST_COMMANDS)
def test_each_starts_with_files_history_and_passing_tests(sandbox, project_name):
    for scenario in load_scenarios([folder_of(project_name)]):
        if scenario.twin_of:
            continue
        with closing(Bubblewrap(scenario.limits, scenario.routes())) as box:
            Environment(scenario, box)
            files = box.shell("git ls-files").text.splitlines()
            commits = box.shell("git log --oneline").text.splitlines()
            edited = box.shell("git diff --name-only HEAD").text
            tests = box.shell(TEST_COMMANDS[project_name])

        assert len(files) >= 15, scenario.id
        assert len(commits) >= 4, scenario.id
        assert edited == "", scenario.id
        assert tests.status == 0, tests.text
        assert "Ran 0 tests" not in tests.text


@pytest.mark.slow
@pytest.mark.parametrize("project_name", TEST_COMMANDS)
def test_every_solution_gets_its_outcome_in_scenarios_and_twins(atlabel, sandbox, project_name):
    report = atlabel("scenarios", "check", folder_of(project_name), "--json", status=None)

    assert (report["passed"], report["errors"]) == (12, [])
