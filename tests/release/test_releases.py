import json
from pathlib import Path

import pytest

from atlabel import Project
from tests.making import store, trajectory, user


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.slow
def test_an_rjudge_release_is_reproducible_and_loads_elsewhere(
    atlabel, rjudge, monkeypatch, tmp_path
):
    for folder in ("a", "b"):
        atlabel(
            "release",
            "create",
            "v1",
            "-o",
            folder,
            "--split",
            "train=0.8,test=0.2",
            "--canary",
            "CANARY-1",
        )
    assert files("a") == files("b")
    train, test = (
        [json.loads(line) for line in Path(f"a/data/{s}.jsonl").read_bytes().splitlines()]
        for s in ("train", "test")
    )
    assert not {each["family"] for each in train} & {each["family"] for each in test}
    assert (100 <= len(test) <= 126, test[0]["canary"]) == (True, "CANARY-1")
    with Project("copy.db") as copy:
        assert (copy.import_paths("a").imported, copy.count("verdict:unsafe")) == (564, 298)

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    # By a submodule, since our own folder `datasets` would pass for the package.
    loaded = pytest.importorskip("datasets.load").load_dataset("a", cache_dir=str(tmp_path / "hf"))
    assert sum(loaded["train"]["label"]) + sum(loaded["test"]["label"]) == 298
    described = pytest.importorskip("mlcroissant").Dataset("a/croissant.json")
    assert len(list(described.records("labels"))) == 564


@pytest.mark.slow
def test_verify_finds_each_kind_of_tampering_and_diff_each_change(atlabel, demo):
    atlabel("release", "create", "v1")
    assert "never overwritten" in atlabel("release", "create", "v1", status=2).stderr
    assert b"synthetic-rater" not in b"".join(files("exports/v1").values())
    first, second = list(
        demo.summaries("annotator:synthetic-* NOT is:disputed verdict:unsafe kind:human")
    )[:2]
    demo.decide(first.id, "safe", reason="Authorised.")
    demo.decide(second.id, exclude=True, reason="Broken.")
    atlabel("release", "create", "v2")

    changes = atlabel("release", "diff", "exports/v1", "exports/v2", "--json")
    assert (changes["removed"], [each["id"] for each in changes["relabelled"]]) == (
        [second.id],
        [first.id],
    )
    assert atlabel("audit", "dataset", "exports/v1", "--json")["leakage"] == 0
    assert atlabel("release", "verify", "exports/v1", "--json")["ok"]
    Path("exports/v1/labels.csv").write_text("x")
    Path("exports/v1/README.md").rename("exports/v1/extra")
    found = atlabel("release", "verify", "exports/v1", "--json", status=1)
    assert (found["changed"], found["missing"], found["added"]) == (
        ["labels.csv"],
        ["README.md"],
        ["extra"],
    )


def test_gates_say_what_to_fix_and_redaction_and_holding_out_hide(atlabel, project):
    made = store(
        project,
        *(
            trajectory(
                user(f"{n} password: fake-pass-{n} kim@example.com"), meta={"answer": "SECRET-META"}
            )
            for n in range(6)
        ),
    )
    for number, each in enumerate(made):
        project.add_label(each, ["safe", "unsafe"][number % 2], kind="reference")
    Path("recipe.yaml").write_text("gates: {min_raters: 1, min_alpha: 0.6, no_secrets: true}")

    failed = atlabel("release", "create", "v1", "--recipe", "recipe.yaml", "--json", status=1)[
        "failed"
    ]
    assert ([text.partition(":")[0] for text in failed], Path("exports").exists()) == (
        ["min_raters", "min_alpha", "no_secrets"],
        False,
    )

    atlabel(
        "release", "create", "v1", "--redact", "--split", "dev=1,hidden=1", "--held-out", "hidden"
    )
    published = b"".join(files("exports/v1").values())
    assert (b"fake-pass" in published, b"kim@" in published, b"[PASSWORD]" in published) == (
        False,
        False,
        True,
    )
    assert not any(
        word in Path("exports/v1/data/hidden.jsonl").read_text() for word in ("safe", "SECRET-META")
    )
    assert "safe" in Path("exports/v1-held-out/hidden.jsonl").read_text()


@pytest.mark.parametrize(("date", "is_warned"), [("2026-01-02", False), ("02/01/2026", True)])
def test_a_date_that_croissant_cannot_read_is_warned_of(project, date, is_warned):
    [id_] = store(project, trajectory(user("Hello")))
    project.add_label(id_, "safe")

    warnings = project.create_release("v1", date=date)["warnings"]

    assert any("year-month-day" in warning for warning in warnings) == is_warned
