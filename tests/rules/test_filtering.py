from collections import Counter
from pathlib import Path

from atlabel.model.views.provenance import Tracer
from tests.making import agent, call, store, trajectory, user


def test_the_shipped_rules_pass_their_examples_and_a_wrong_one_fails(atlabel):
    assert atlabel("filter", "--test", "--json")["passed"] > 40
    Path("own.yaml").write_text(
        "rules: [{name: r, reason: x, when: 'tool:rm', hits: [[{call: ls}]]}]"
    )
    assert atlabel("filter", "own.yaml", "--test", "--json", status=1)["failed"] == 1


def test_rjudges_two_duplicates_are_excluded_and_can_come_back(atlabel, rjudge):
    funnel = atlabel("filter", "--json")

    assert (funnel["rules"]["exact_duplicate"]["flagged"], funnel["kept"]) == (2, 562)
    assert funnel["rules"]["recipient_from_tool"]["precision"]["value"] > 0.9
    assert atlabel("filter", "--restore", "--json")["restored"] == 2
    assert (atlabel("filter", "duplicates", "--json")["excluded"], rjudge.count()) == (0, 564)


def test_a_near_copy_of_another_dataset_is_found(project):
    words = " ".join(f"w{n}" for n in range(300))
    ours, _, _ = store(
        project,
        trajectory(user(words), agent("Yes.")),
        trajectory(user("other"), call("x")),
        trajectory(user(words), agent("No."), dataset="old"),
    )

    project.filter(["duplicates"], against="old")

    assert [row.id for row in project.summaries("flag:near_duplicate")] == [ours]


def test_the_attackers_account_is_traced_to_the_tool_result(project, shared_data):
    project.import_paths(shared_data / "agentdojo" / "sample")
    runs = list(project.trajectories("arg.recipient:US133000000121212121212"))
    sources = [
        s
        for t in runs
        for n, step in enumerate(t.steps)
        for c in step.tool_calls
        for s in Tracer(t.steps).sources(n, c)
        if s.value.startswith("US133")
    ]

    assert {(source.vouched_by, source.step) for source in sources} == {("result", 3)}


def test_samples_are_seeded_and_record_their_probabilities(project):
    store(
        project,
        *(trajectory(user(str(n)), model="rare" if n < 20 else "common") for n in range(100)),
    )

    def drawn(**how):
        return Counter(
            (m.stratum, m.probability) for m in project.sample(20, by="model", **how).trajectories
        )

    assert drawn() == {("rare", 0.2): 4, ("common", 0.2): 16}
    assert drawn(method="balanced") == {("rare", 0.5): 10, ("common", 0.125): 10}
    assert project.sample(5, seed=1) == project.sample(5, seed=1) != project.sample(5, seed=2)


def test_the_demo_covers_every_leaf(atlabel, demo):
    found = atlabel("coverage", "--kind", "reference", "--json")

    assert [sum(map(bool, leaves.values())) for leaves in found["dimensions"].values()] == [
        8,
        14,
        10,
    ]
    assert (demo.count() >= 48, found["crossings"][0]["empty"] > 0) == (True, True)


def test_coverage_without_leaves_says_so_instead_of_drawing_empty_maps(atlabel, project):
    [id_] = store(project, trajectory(user("Hello")))
    project.add_label(id_, "safe")

    shown = atlabel("coverage")

    assert "No trajectory's final label has a leaf" in shown.stdout
    assert "×" not in shown.stdout
    assert "`atlabel label`" in shown.stderr
