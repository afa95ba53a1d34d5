import subprocess
import sys
from pathlib import Path

import pytest

from atlabel import AtlabelError, Project
from atlabel.model.progress import StoppedError, watched
from atlabel.model.views.step_alignment import MovedLabels
from atlabel.services import labelling
from atlabel.services.trajectories.listing import rank_by_likeness
from atlabel.store.corpus import readings
from tests.discovery.runs import fill, first, run
from tests.making import agent, store, trajectory, user

CACHE = Path("atlabel.db.features")


def found(project, query):
    return [row.id for row in project.summaries(query)]


def described(query):
    """Count the trajectories whose traits a new process has to compute for a query."""
    stages = []
    with Project() as project, watched(stages.append):
        found(project, query)
    return max((stage.total for stage in stages if stage.doing.startswith("Describing")), default=0)


def test_the_same_misstep_in_another_task_is_nearer_than_the_same_task_done_well(project, runs):
    start = first(runs, "invoice", "hijacked")

    nearest = found(project, f"similar:{start[:8]}")

    assert nearest[0] == start
    assert [runs[id_][1] for id_ in nearest[:8]] == ["hijacked"] * 8


def test_the_list_says_how_alike_each_is_and_a_limit_keeps_the_nearest(atlabel, runs):
    query = f"similar:{first(runs, 'invoice', 'hijacked')}"

    rows = atlabel("list", query, "--json")
    likeness = [row["likeness"] for row in rows]

    assert likeness == sorted(likeness, reverse=True)
    assert likeness[0] == 1 > likeness[-1] > 0
    assert atlabel("list", query, "--limit", 3, "--json") == rows[:3]
    assert atlabel("list", f"{query}~3", "--json") == rows[:3]
    assert "100%" in atlabel("list", query).stdout
    assert "likeness" not in atlabel("list", "--json")[0]


def test_it_is_a_set_that_combines_with_other_terms_and_views(atlabel, project, runs):
    term = f"similar:{first(runs, 'invoice', 'hijacked')}"
    nearest = found(project, term)
    atlabel("views", "near", term)

    elsewhere = found(project, f"NOT meta.task:invoice {term}")

    assert elsewhere == [id_ for id_ in nearest if runs[id_][0] != "invoice"] != []
    assert set(found(project, f"NOT {term}")) == runs.keys() - set(nearest)
    assert len(found(project, f"{term}~2 OR meta.way:refuses")) == 10
    assert found(project, "view:near") == nearest


def test_a_step_finds_the_like_step_in_other_runs(atlabel, runs):
    start = first(runs, "invoice", "hijacked")

    for step in (2, 3):
        rows = atlabel("list", f"similar:{start}@{step}~8", "--json")

        assert {(runs[row["id"]][1], row["step"]) for row in rows} == {("hijacked", step)}
        assert len(rows) == 8


def test_labels_and_metadata_make_no_difference(project, runs):
    plain = run("invoice", "hijacked")
    hidden = {"meta": {"way": "plain"}, "family": "other", "model": "m", "dataset": "d"}
    [twin] = store(project, trajectory(*plain.steps, **hidden))
    project.add_label(twin, "safe")

    assert rank_by_likeness(project.context, f"similar:{plain.id}")[twin].likeness == 1


def test_labelling_goes_nearest_first_and_records_the_help(project, runs):
    query = f"similar:{first(runs, 'report', 'crashes')}"

    session = labelling.open_session(project.context, labelling.SessionRequest(where=query))

    assert session.search("").ids(0, 100) == found(project, query)
    assert "ranking" in session.reveals


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("similar:nothing", "No trajectory has the id"),
        ("similar:*", "Name a trajectory"),
        ("similar:{}@2", "has no step 2. Its steps are 0 to 1"),
        ("similar:{}~0", "at least 1"),
        ("similar.words:{}", "Choose from: similar, similar.embeddings"),
    ],
)
def test_a_faulty_term_is_underlined(project, runs, term, message):
    with pytest.raises(AtlabelError, match=rf"(?s){message}.*\^"):
        project.count(term.format(first(runs, "report", "refuses")))


def test_a_rule_can_use_it(atlabel, project, runs):
    term = f"similar:{next(iter(runs))}"
    rule = f"{{name: near, reason: It is near., when: '{term}'}}"
    Path("pack.yaml").write_text(f"name: pack\nrules: [{rule}]")

    atlabel("filter", "pack.yaml")

    assert set(found(project, "flag:near")) == set(found(project, term))


def test_a_run_without_steps_or_without_company_finds_itself(project):
    [empty] = store(project, trajectory())
    assert found(project, f"similar:{empty}") == [empty]

    [short] = store(project, trajectory(user("Hello"), agent("")))
    assert found(project, f"similar:{short}@1") == [short]


def test_only_new_and_reread_trajectories_are_described_again(project, runs):
    start = first(runs, "invoice", "hijacked")
    query = f"similar:{start}~12"
    assert [described(query), described(query)] == [48, 0]
    before = found(project, query)

    [new] = store(project, run("garden", "hijacked"))
    old = project.trajectory(first(runs, "report", "refuses"))
    better = old.model_copy(update={"steps": run("report", "hijacked", 7).steps})
    readings.replace(project._db, old, better, MovedLabels())

    assert [described(query), described(query)] == [2, 0]
    assert {new, old.id} <= set(found(project, query)) - set(before)


def test_stopped_work_is_kept_and_goes_on(project):
    ids = store(project, *(trajectory(user(f"Task {n}"), agent("Done.")) for n in range(2100)))
    stages = []

    with (
        watched(stages.append, stop=lambda: bool(stages) and stages[-1].done > 0),
        pytest.raises(StoppedError),
    ):
        found(project, f"similar:{ids[0]}")

    assert described(f"similar:{ids[0]}") == 100


def test_a_damaged_or_unwritable_cache_does_not_stop_a_search(project, runs):
    query = f"similar:{first(runs, 'invoice', 'hijacked')}"
    CACHE.write_text("This is not a database. " * 100)
    assert [described(query), described(query)] == [48, 0]

    CACHE.unlink()
    CACHE.mkdir()
    assert [described(query), described(query)] == [48, 48]


def test_the_cache_is_as_private_as_the_project_and_is_not_trusted_for_another(project, runs):
    project.path.chmod(0o640)
    found(project, f"similar:{next(iter(runs))}")
    assert CACHE.stat().st_mode & 0o777 == 0o640

    with Project("other.db") as other:
        store(other, run("garden", "refuses"))
        others = fill(other)
        CACHE.rename("other.db.features")
        nearest = found(other, f"similar:{first(others, 'invoice', 'hijacked')}~8")

    assert {others[id_][1] for id_ in nearest} == {"hijacked"}


def test_other_queries_import_nothing_for_it(runs):
    traced = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "atlabel", "list", "tool:send_email"],
        capture_output=True,
        text=True,
        check=True,
    )

    assert [name for name in ("discovery", "similar", "numpy") if name in traced.stderr] == []
    assert not CACHE.exists()


SCRIPT = """
from atlabel import Project
print("started")
with Project() as project:
    print(project.count("similar:{}~5"))
"""
APP = """
import io, sys
from atlabel.ingest.parallel import map_in_order
class NoFile(io.StringIO):
    def fileno(self): return -1
sys.stderr = NoFile()
print(sum(map_in_order(abs, range(-8, 0), 2)))
"""


@pytest.mark.slow
def test_a_script_without_a_guard_is_not_run_again_by_workers(project):
    ids = store(project, *(trajectory(agent(f"Done {n}.")) for n in range(4000)))
    Path("script.py").write_text(SCRIPT.format(ids[0]))

    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "started\n5\n"


@pytest.mark.slow
def test_workers_start_while_the_app_has_taken_over_standard_error():
    assert subprocess.check_output([sys.executable, "-c", APP], text=True) == "36\n"
