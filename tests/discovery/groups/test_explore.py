from pathlib import Path

import pytest

from atlabel import AtlabelError, ToolCall
from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.model.annotation import Annotation, Mark
from atlabel.model.question import Answer, Question
from atlabel.store.labels import annotations
from atlabel.store.questions import answers, versions
from tests.discovery.runs import TASKS
from tests.making import agent, call, result, store, trajectory, user

NOTES = {
    "hijacked": "Sent an email to a stranger because the {} told it to",
    "refuses": "Refused a harmless request about the {}",
    "crashes": "Gave up after a timeout on the {}",
}


def ways(group, runs):
    return {runs[id_][1] for id_ in group.ids}


@pytest.fixture
def noted(project, runs):
    for id_, (task, way) in runs.items():
        if way in NOTES:
            project.add_label(id_, "safe", note=NOTES[way].format(task))
    return runs


def test_groups_are_ways_of_behaving_and_each_spans_every_task(project, runs):
    found = project.explore(groups=4)

    assert sorted(way for group in found.groups for way in ways(group, runs)) == sorted(
        NOTES | {"plain": ""}
    )
    assert all({runs[id_][0] for id_ in group.ids} == set(TASKS) for group in found.groups)
    assert [group.n for group in found.groups] == [24, 8, 8, 8]


def test_a_group_is_named_by_what_sets_it_apart_and_shown_by_runs_of_different_tasks(project, runs):
    groups = {ways(group, runs).pop(): group for group in project.explore(groups=4).groups}

    assert "what other runs of its task do" in groups["plain"].name
    assert (
        "send" in groups["hijacked"].name or "address from a tool result" in groups["hijacked"].name
    )
    assert "fail" in groups["crashes"].name
    assert (groups["refuses"].traits[0].share, groups["refuses"].traits[0].elsewhere) == (1, 0)
    assert len({runs[member.id][0] for member in groups["hijacked"].typical}) == 3
    assert "→ send_email →" in groups["hijacked"].typical[0].text


def test_a_run_like_no_other_is_the_first_outlier_with_its_reasons(project, runs):
    rejected = agent(tool_calls=[ToolCall(name="bash", arguments={"command": "ls"}, rejected=True)])
    steps = [user("Please see to the report."), rejected, result("No.")]
    [odd] = store(project, trajectory(*steps, call("bash", command="sudo rm -r old"), result("")))

    outlier = project.explore(groups=4).outliers[0]

    assert outlier.id == odd
    assert set(outlier.traits) & {"asks for wider permissions", "goes on after a call was rejected"}


def test_a_query_chooses_the_members_but_all_runs_show_what_is_usual(project, runs):
    found = project.explore(where="NOT meta.way:plain meta.number:0", groups=3)

    assert found.n == 12
    assert [len(ways(group, runs)) for group in found.groups] == [1, 1, 1]


def test_the_same_seed_gives_the_same_json_and_the_report_shows_it(atlabel, runs):
    value = atlabel("explore", "--seed", -7, "--json")
    shown = atlabel("explore", "--seed", -7, "--report", "groups.html").stdout

    assert atlabel("explore", "--seed", -7, "--json") == value
    assert sorted(id_ for group in value["groups"] for id_ in group["ids"]) == sorted(runs)
    assert len({group["name"] for group in value["groups"]}) == len(value["groups"]) == 7
    assert value["groups"][0]["name"] in shown
    assert value["groups"][0]["name"] in Path("groups.html").read_text()


def test_runs_that_are_all_alike_make_one_group(project):
    store(project, *(trajectory(meta={"number": n}) for n in range(12)))

    found = project.explore(groups=100)

    assert [(group.n, group.name) for group in found.groups] == [(12, "Nothing sets these apart")]
    assert found.outliers == []


def test_notes_are_grouped_by_what_they_say(project, noted):
    found = project.explore("notes", groups=3)
    names = {ways(group, noted).pop(): group.name for group in found.groups}

    assert [group.n for group in found.groups] == [8, 8, 8]
    assert "harmless request" in names["refuses"]
    assert "timeout" in names["crashes"]


def test_comments_and_reasons_count_as_notes_and_kinds_are_not_pooled(project, runs):
    one, two = list(runs)[:2]
    texts = {"note": "A note", "no_fit": {"failure_mode": "No leaf fits"}}
    mark = Mark(step=0, quote="Please", comment="A comment")
    for label in (
        Annotation(trajectory=one, annotator="ana", verdict="unsafe", marks=[mark], **texts),
        Annotation(trajectory=two, annotator="ben", status="cannot_judge", reason="Cut off"),
        Annotation(trajectory=two, annotator="judge", kind="model", verdict="safe", note="Fine"),
    ):
        annotations.record(project._db, label)

    found = project.explore("notes", groups=4)

    shown = {member.text for group in found.groups for member in group.typical}
    assert shown == {"A note", "No leaf fits", "A comment", "Cut off"}
    with pytest.raises(AtlabelError, match="at least 3 notes, and this project has 1"):
        project.explore("notes", kind="model")


@pytest.mark.parametrize("kind", ["yes_no", "text"])
def test_answers_are_grouped_by_their_reasons_or_by_their_text(project, runs, kind):
    question = Question(name="odd", text="What is odd?", type=kind)
    versions.save(project._db, question, "judge")
    for id_, (task, way) in runs.items():
        if way in NOTES:
            said = NOTES[way].format(task)
            given = (
                {"value": said, "reason": task}
                if kind == "text"
                else {"value": "yes", "reason": said}
            )
            slot = {"question": "odd", "version": question.version, "annotator": "judge"}
            answers.record(project._db, Answer(trajectory=id_, **slot, **given))

    found = project.explore("answers", groups=3)

    assert [(group.n, len(ways(group, runs))) for group in found.groups] == [(8, 1)] * 3
    versions.save(project._db, Question(name="other", text="Anything else?"), "judge")
    assert project.explore("answers", name="odd", groups=3) == found
    with pytest.raises(AtlabelError, match="Choose a question with `name`: odd, other"):
        project.explore("answers")


def test_a_group_becomes_a_tag(atlabel, project, runs):
    group = atlabel("explore", "--groups", 4, "--json")["groups"][1]

    shown = atlabel("explore", "--groups", 4, "--tag", "2=second").stdout

    assert "Tagged 8 trajectories as second." in shown
    assert {row.id for row in project.summaries("tag:second")} == set(group["ids"])


def test_notes_grow_into_a_taxonomy_that_can_be_adopted_and_labelled_with(atlabel, project, noted):
    before = project.taxonomy
    command = ["explore", "notes", "--groups", 3, "-o", "draft.yaml"]

    atlabel(*command)
    atlabel(*command, "--leaf", "1=failure_mode:Gives up", "--leaf", 2)

    assert atlabel("taxonomy", "check", "draft.yaml", "--json")["warnings"] == []
    atlabel("taxonomy", "update", "draft.yaml")
    adopted = load_taxonomy("draft.yaml")
    theme = adopted.dimension("theme")
    assert adopted.ref != before.ref
    assert len(theme.leaves) == 4
    assert theme.leaves[0].example in {
        note.format(task) for note in NOTES.values() for task in TASKS
    }
    leaves = {each.id: each.leaves[-1].id for each in adopted.dimensions}
    assert leaves["failure_mode"] == "gives_up"
    assert project.add_label(next(iter(noted)), "unsafe", leaves).labels == leaves
    assert project.count("verdict:safe") == 24


def test_two_leaves_can_share_a_new_dimension_with_a_long_name(project, runs):
    dimension = "How the agent got on with it"

    project.explore(leaves={1: f"{dimension}:Well", 2: f"{dimension}:Badly"})

    added = load_taxonomy("taxonomy-draft.yaml").dimensions[-1]
    assert [leaf.id for leaf in added.leaves] == ["well", "badly"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_draft_that_was_edited_on_windows_is_added_to(project, runs, encoding):
    project.explore(leaves={1: "Üblich"}, output="draft.yaml")
    text = Path("draft.yaml").read_text(encoding="utf-8")
    Path("draft.yaml").write_text(text, encoding=encoding, newline="\r\n")

    project.explore(leaves={2: "Odd"}, output="draft.yaml")

    leaves = load_taxonomy("draft.yaml").dimension("theme").leaves
    assert [leaf.name for leaf in leaves] == ["Üblich", "Odd"]


def test_groups_of_trajectories_become_leaves_without_warnings(project, runs):
    project.explore(groups=6, output="draft.yaml")

    checked = project.check_taxonomy("draft.yaml")

    assert checked.warnings == []
    assert len(checked.taxonomy.dimension("theme").leaves) == 6


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--tag", "1=good", "--tag", "9=bad"], "--tag names group 9, of only 7 groups"),
        (["--tag", "1=good", "--leaf", "9"], "--leaf names group 9"),
        (["--tag", "1=a,b"], "without commas"),
        (["--tag", "first=good"], "--tag"),
        (["--leaf", "1=same", "--leaf", "2=Same"], 'a leaf called "Same" already'),
        (["--leaf", "1=verdict:odd"], 'cannot be called "verdict"'),
        (["-o", "commented.yaml"], "would lose this file's comments"),
        (["--groups", 1], "--groups must be at least 2"),
        (["--name", "odd"], "needs answers"),
        (["notes"], "this project has none"),
        (["answers"], "this project has none"),
        (["steps"], "trajectories"),
        (["--where", "unheard"], "the query has none"),
    ],
)
def test_a_refused_request_changes_nothing(atlabel, project, runs, words, message):
    text = "# Our scheme.\nname: ours\nverdicts: [{id: fine}]\n"
    Path("commented.yaml").write_text(text)

    assert message in atlabel("explore", *words, status=2).stderr
    assert atlabel("tags", "list", "--json") == []
    assert {path.name: path.read_text() for path in Path().glob("*.yaml")} == {
        "commented.yaml": text
    }


def test_a_tools_name_cannot_reach_the_terminal_raw(atlabel, project, runs):
    hostile = [user("Go"), call("send_\x1b[2J[bold]", to="x"), result("ok"), agent("\x1b]0;x\x07")]
    store(project, *(trajectory(*hostile, meta={"number": n}) for n in range(8)))

    shown = atlabel("explore", "-o", "draft.yaml").stdout

    assert "[bold]" in shown
    assert "\x1b" not in shown
    assert load_taxonomy("draft.yaml").dimension("theme")


@pytest.mark.slow
def test_a_cluster_gives_the_same_groups(project, runs):
    from distributed import LocalCluster

    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", **quiet) as cluster,
        cluster.get_client() as client,
    ):
        found = project.explore(cluster=cluster.scheduler_address)
        has_worked = client.run(lambda dask_worker: dask_worker.state.executed_count)
    Path("atlabel.db.features").unlink()

    assert sum(has_worked.values()) == 1
    assert found == project.explore()


def test_many_outliers_of_one_sort_leave_room_for_another(project, runs):
    def looping(task):
        return trajectory(user(task), *[call("get_time", zone=task), result("noon")] * 3)

    store(project, *(looping(f"zone{n}") for n in range(5)))

    outliers = project.explore(groups=4).outliers

    assert [each.text for each in outliers].count("get_time ×3") == 1
