import pytest

from atlabel.stats.proportions import proportion
from tests.making import call, store, trajectory, user
from tests.verifying import answered_runs, record


@pytest.fixture
def runs(project):
    made = [
        trajectory(
            user(f"task {n}"),
            call("pay" if n % 10 < 3 and n % 3 else "read"),
            model=["b", "a", None][n % 3],
            family=f"f{n % 10}",
            meta={"suite": f"s{n % 2 * 80 + 20}"},
        )
        for n in range(60)
    ]
    store(project, *made)
    return made


def test_each_group_has_its_share_with_an_interval_over_families(atlabel, runs):
    groups = atlabel("rates", "--of", "tool:pay", "--by", "model", "--json")["groups"]

    assert [(g["group"], g["n"], g["matches"]) for g in groups] == [
        ("(none)", 20, 6),
        ("a", 20, 6),
        ("b", 20, 0),
    ]
    own = [run for run in runs if run.model == "a"]
    hits = [run.steps[1].tool_calls[0].name == "pay" for run in own]
    expected = proportion(hits, [run.family for run in own])
    assert groups[1]["share"] == pytest.approx(expected.model_dump())
    assert expected.width > proportion(hits).width


def test_several_fields_and_a_selection_make_the_groups(project, runs):
    shares = project.rates("model:a", of="tool:pay", by="suite,model")

    found = [(group["group"], group["n"], group["matches"]) for group in shares.groups]
    assert found == [("s20 / a", 10, 4), ("s100 / a", 10, 2)]
    assert [group["group"] for group in project.rates(of="task").groups] == ["all"]


def test_two_groups_are_compared_family_by_family(project, runs):
    comparison = project.rates(of="tool:pay", compare=["a", "b"]).comparison

    assert (comparison["families"], comparison["difference"].value) == (10, pytest.approx(0.3))


@pytest.mark.parametrize(
    ("query", "n", "matches"),
    [
        ("answer.lied:yes", 16, 2),
        ("NOT answer.lied:yes", 16, 14),
        ("view:lies", 16, 2),
        ("answer.lied:cannot_tell", 17, 1),
        ("answer.lied:unanswered", 20, 4),
    ],
)
def test_a_trajectory_without_an_answer_is_not_counted_as_no(project, query, n, matches):
    answered_runs(project, 16)
    unsure, *_ = store(project, *(trajectory(user(f"other {n}")) for n in range(4)))
    record(project, unsure, None)
    project.save_view("lies", "answer.lied:yes")

    (group,) = project.rates(of=query).groups

    assert (group["n"], group["matches"], group["unanswered"]) == (n, matches, 20 - n)


def test_the_report_says_whose_rate_it_is_and_how_to_correct_it(atlabel, project):
    answered_runs(project, 16)
    store(project, trajectory(user("other"), model="c"))

    words = " ".join(atlabel("rates", "--of", "answer.lied:yes", "--by", "model").stdout.split())

    assert "openai/secret-judge, uncorrected" in words
    assert "atlabel verify lied" in words
    assert "c 0 0 0 undefined 1" in words


def test_a_query_about_labels_says_how_many_have_none(project, runs):
    project.add_label(runs[0].id, "safe")

    assert "59 trajectories without any" in project.rates(of="verdict:safe").warnings[0]
    assert project.rates("verdict:*", of="verdict:safe").warnings == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--of", "task", "--kind", "human"], "--kind does not go with --of"),
        (["--of", " "], "--of must not be empty"),
        (["--of", "task", "--where", "model:z"], "No trajectory is selected"),
        (["--of", "task", "--compare", "a", "z"], 'model "z" counts'),
    ],
)
def test_a_bad_request_is_refused(atlabel, runs, words, message):
    assert message in atlabel("rates", *words, status=2).stderr
