"""When a service opens the project, and what it says of things that are not there."""

from pathlib import Path

import pytest

from atlabel import NotFoundError, Project
from atlabel.services.context import Context
from atlabel.services.curation.filtering import RuleTestRequest, check_rules
from atlabel.services.labels.taxonomy import TaxonomyRequest, show_taxonomy
from atlabel.services.teams import bundles
from atlabel.services.teams.agreement import AgreementRequest, measure_agreement
from atlabel.services.trajectories.imports import ImportRequest, import_paths


def test_a_refused_request_leaves_no_project_behind():
    with Context(create=True) as context:
        with pytest.raises(NotFoundError, match="no such file"):
            import_paths(context, ImportRequest(paths="missing.json"))
        with pytest.raises(NotFoundError, match="no project file here"):
            bundles.merge_projects(context, bundles.MergeRequest(paths="missing.db"))

    assert not Path("atlabel.db").exists()


def test_work_on_files_needs_no_project():
    rows = [f"{n},{who},{('safe', 'unsafe')[n % 2]}" for n in range(6) for who in "ab"]
    Path("ratings.csv").write_text("\n".join(["item,annotator,verdict", *rows]))
    context = Context()

    agreement = measure_agreement(context, AgreementRequest(file="ratings.csv", resamples=20))

    assert agreement.dimensions["verdict"].krippendorff_alpha.value == 1
    assert show_taxonomy(context, TaxonomyRequest()).taxonomy.ref.startswith("atbench")
    assert check_rules(context, RuleTestRequest(packs="quality")).passed > 0
    assert Project.check_taxonomy("saber").warnings == []
    assert [s.id for s in Project.scenarios(Project.new_scenario("My task"))] == ["my-task"]
    assert not Path("atlabel.db").exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda project: Project("missing.db", create=False),
        lambda project: project.trajectory("ffffffff"),
        lambda project: project.close_round("missing"),
        lambda project: project.save_view("missing", None),
        lambda project: project.filter(against="missing"),
        lambda project: project.import_labels("any.csv", dataset="missing"),
        lambda project: project.agreement(round="missing"),
        lambda project: project.consensus(raters="ana,missing"),
    ],
)
def test_what_does_not_exist_is_not_found(rated, call):
    with pytest.raises(NotFoundError):
        call(rated)
