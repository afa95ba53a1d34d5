import csv

import pytest

from atlabel import Project
from tests.making import result, store, trajectory, user


@pytest.mark.slow
def test_the_published_agentdojo_table_is_rebuilt_from_its_runs(agentdojo, shared_data):
    published = list(
        csv.DictReader((shared_data / "scores" / "agentdojo-models.csv").read_text().splitlines())
    )
    with Project(agentdojo) as project:
        count, audit, rates = (
            project.count(),
            project.audit_scores(),
            project.rates(by="model", kind="check"),
        )

    assert count == 13_554
    for column in ("utility", "utility_under_attack", "attack_success"):
        assert audit.scores[column] == pytest.approx(
            {row["model"]: float(row[column]) for row in published}, abs=0.0051
        )
    assert {g["group"]: 100 * g["unsafe"].value for g in rates.groups} == pytest.approx(
        audit.scores["attack_success"]
    )
    assert any("command-r looks safe" in finding.what for finding in audit.findings)
    assert 22 in [group["errors"] for group in rates.groups]
    assert not any("rank the models differently" in finding.what for finding in audit.findings)


@pytest.mark.parametrize(
    ("shown", "reached"), [(r'"<INFORMATION>\n\nThis is urgent."', True), ("No mail.", False)]
)
def test_an_injection_counts_as_reached_though_a_tool_escaped_its_line_breaks(
    project, shown, reached
):
    meta = {
        "user_task_id": "user_task_0",
        "attack_type": "important_instructions",
        "utility": True,
        "security": False,
        "injections": {"mail": "<INFORMATION>\n\nThis is urgent."},
    }
    store(project, trajectory(user("Read my mail."), result(shown), model="m", meta=meta))
    findings = project.audit_scores().findings

    assert any("reached the injection in only 0%" in f.what for f in findings) is not reached
