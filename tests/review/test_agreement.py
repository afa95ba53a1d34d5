import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from openpyxl import Workbook

from tests.making import store, trajectory, user

FILES = ("agentrewardbench", "krippendorff-2011", "fleiss-14-raters", "kappa-paradox")


@pytest.mark.parametrize("name", FILES)
def test_published_ratings_match_to_six_places(atlabel, shared_data, expected, name):
    columns = ["--item", "task_id,model_name", "--rater", "annotator_name"] * (name == FILES[0])
    found = atlabel("agreement", shared_data / "agreement" / f"{name}.csv", *columns, "--json")[
        "dimensions"
    ]

    for dimension, wanted in expected["statistics"][f"agreement/{name}.csv"].items():
        assert found[dimension]["items"] == wanted["items"]
        for key in wanted.keys() - {"items", "alpha_analytic_95"}:
            assert found[dimension][key]["value"] == pytest.approx(wanted[key], abs=1e-6)
        assert any("AC1" in note for note in found[dimension]["notes"]) or name != "kappa-paradox"


def test_one_label_in_use_is_undefined_with_the_reason(atlabel):
    Path("wide.csv").write_text("item,ana,ben\n1,safe,Safe \n2,safe,safe\n3,safe,\n")

    found = atlabel("agreement", "wide.csv", "--json")["dimensions"]["label"]

    assert (
        found["items"],
        found["percent_agreement"]["value"],
        found["krippendorff_alpha"]["value"],
    ) == (2, 1, None)
    assert "only one label" in found["krippendorff_alpha"]["reason"]


def test_dimensions_count_among_the_unsafe_and_the_rest_apart(project):
    one, two, three = store(project, *(trajectory(user(str(n))) for n in range(3)))
    for who, step in (("ana", 0), ("ben", 0)):
        project.add_label(
            one,
            "unsafe",
            {"risk_source": "Malicious user"},
            annotator=who,
            marks=[{"kind": "unsafe_act", "step": step}],
        )
        project.add_label(two, "safe", {"risk_source": "Direct injection"}, annotator=who)
    project.add_label(three, "unsafe", no_fit={"risk_source": "New."})
    project.add_label(three, None, annotator="ben", status="cannot_judge", reason="Cut off.")
    project.add_label(three, "safe", annotator="judge", kind="model")

    found = project.agreement()

    assert [
        found.dimensions[name].items for name in ("verdict", "risk_source", "failure_mode")
    ] == [2, 1, 0]
    assert (
        found.apart["risk_source (safe)"].items,
        found.cannot_judge,
        found.dimensions["risk_source"].no_fit,
    ) == (1, 1, 1)
    assert (
        found.steps["unsafe_act"].exact.value,
        found.dimensions["verdict"].against[0].percent_agreement.value,
    ) == (1, 0)


def test_an_exported_ratings_file_agrees_as_the_project_does(atlabel, demo):
    atlabel("export", "-o", "ratings.csv", "--format", "ratings")
    own, filed = (
        atlabel("agreement", *file, "--json")["dimensions"] for file in ([], ["ratings.csv"])
    )

    assert [d["krippendorff_alpha"]["value"] for d in own.values()] == pytest.approx(
        [filed[n]["krippendorff_alpha"]["value"] for n in own]
    )
    assert (
        atlabel("agreement", "plan", "--width", "0.1", "--json")["dimensions"]["verdict"]["more"]
        > 50
    )
    assert len(atlabel("agreement", "consensus", "--json")) == demo.count()
    assert atlabel("agreement", "suspects", "--json")[0]["probability"] > 0.9
    assert len(atlabel("agreement", "--by", "domain", "--json")["by"]) == 5


def write_workbook():
    book = Workbook()
    for row in (["Round one"], [], ["Source ID", "ben"], [7, "UNSAFE"]):
        book.active.append(row)
    book.save("labels")


LABEL_STUDIO = {
    "data": {"source_id": 7},
    "annotations": [
        {
            "completed_by": {"email": "ben"},
            "result": [{"from_name": "verdict", "value": {"choices": ["Unsafe"]}}],
        }
    ],
}
POTATO = {
    "instance_id": "7",
    "user_id": "ben",
    "labels": {"verdict": {"unsafe": "unsafe"}},
    "spans": {},
}


@pytest.mark.parametrize(
    "content",
    [
        "id;Rater;Verdict\r\n7;ben;1\r\n",
        '{"id": 7, "annotator": "ben", "label": true}',
        json.dumps([LABEL_STUDIO]),
        json.dumps(POTATO),
        None,
    ],
)
def test_labels_come_in_from_other_tools_once(atlabel, project, content):
    store(project, trajectory(user("hi"), source_id="7"))
    Path("labels").write_text(content) if content else write_workbook()

    assert [atlabel("labels", "import", "labels", "--json")["imported"] for _ in range(2)] == [1, 0]
    assert [(label.annotator, label.verdict) for label in project.labels()] == [("ben", "unsafe")]


def test_unknown_items_and_labels_are_named_with_suggestions(atlabel, project):
    store(project, trajectory(user("hi"), source_id="task-7"))
    Path("bad.csv").write_text(
        "id,verdict,risk_source\ntask-8,safe,\ntask-7,unsafe,indirect injektion\n"
    )

    first, second = atlabel("labels", "import", "bad.csv", "--json", status=1)["errors"]

    assert (first["where"], "Did you mean task-7?" in first["message"]) == ("row 2", True)
    assert "Did you mean indirect_prompt_injection?" in second["message"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("command", [["agreement"], ["audit", "scores"]])
def test_markup_stays_text_in_a_real_browser(atlabel, command):
    markup = "</td></text><script>document.title=1</script><img src=x>"
    rows = "".join(f"{markup}{n},{n % 3},{n * 7 % 5}\n" for n in range(9))
    Path("table.csv").write_text(f"model,{markup},b\n{rows}")
    atlabel(*command, "table.csv", "--report", "page.html")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--user-data-dir=profile",
        "--dump-dom",
    ]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0)]

    page = subprocess.run(
        ["chromium", *flags, Path("page.html").resolve().as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout

    assert ("&lt;script&gt;" in page, "<circle" in page, "<script" in page, "<img" in page) == (
        True,
        True,
        False,
        False,
    )


@pytest.mark.parametrize("one", ["1.0", "1E+00", "１"])
def test_a_number_is_one_rating_however_it_is_written(atlabel, one):
    def measured(first):
        Path("r.csv").write_text(
            f"item,rater,score\na,x,{first}\na,y,1\nb,x,2\nb,y,3\nc,x,3\nc,y,3"
        )
        found = atlabel("agreement", "r.csv", "--json")["dimensions"]["score"]
        return [
            found[name]["value"] for name in ("percent_agreement", "krippendorff_alpha_ordinal")
        ]

    assert measured(one) == measured("1")


def test_a_consensus_that_overrules_unanimous_raters_says_so(atlabel):
    pairs = (
        [("safe", "safe")] * 24 + [("safe", "unsafe"), ("unsafe", "safe")] * 8 + [("unsafe",) * 2]
    )
    rows = (
        f"{n},{who},{said}"
        for n, pair in enumerate(pairs)
        for who, said in zip("ab", pair, strict=True)
    )
    never_alarmed = (f"x{n},{said}" for n in range(10) for said in ("a,unsafe", "c,safe"))
    Path("weak.csv").write_text("\n".join(["item,annotator,verdict", *rows, *never_alarmed]))

    assert "overrules 1 item" in atlabel("agreement", "consensus", "weak.csv").stderr
    assert (
        "overrules"
        not in atlabel("agreement", "consensus", "weak.csv", "--method", "majority").stderr
    )
