"""What each released format version wrote must open, whole, in every later one."""

import gzip
import tarfile
from pathlib import Path

from atlabel import Project
from tests.stored.unpack import unpack

HERE = Path(__file__).parent


def test_a_project_of_format_1_opens_whole():
    Path("atlabel.db").write_bytes(gzip.decompress((HERE / "format-1.db.gz").read_bytes()))

    with Project() as project:
        assert (project.count(), project.faults(), len(project.rulings())) == (52, [], 1)
        assert [
            project.count(q) for q in ("round:pilot", "sample:some", "is:decided", "Northlight")
        ] == [6, 5, 1, 2]
        assert sum(len(each.steps) for each in project.trajectories()) == sum(
            row.steps for row in project.summaries()
        )
        assert project.trajectory("huge").steps[1].text == "tick\n" * 300_000
        assert project.status().datasets == {"demo": 51, "huge": 1}
        assert project.history("0034")[-1].purpose == "decision"


def test_a_release_of_format_1_verifies_and_imports(atlabel):
    with tarfile.open(HERE / "release-1.tar.gz") as archive:
        archive.extractall(filter="data")

    assert atlabel("release", "verify", "v1", "--json")["ok"]
    assert atlabel("import", "v1", "--json")["imported"] == 2


def test_a_project_and_a_bundle_of_format_2_open_whole(atlabel):
    unpack("format-2.db.gz")
    unpack("bundle-2.tar.gz")
    counts = {
        "": 130,
        "round:pilot": 6,
        "sample:some": 5,
        "is:decided": 1,
        "flag:*": 23,
        "tag:odd": 1,
        "answer.false_success:answered": 20,
    }

    with Project() as project:
        assert project.faults() == []
        assert {query: project.count(query) for query in counts} == counts
        assert project.trajectory("huge").steps[2].text == "tick\n" * 300_000
        assert [(each.name, each.state) for each in project.invitations()] == [("ben", "expired")]
    prompts = atlabel("prompts", "list", "scripted:reader", "--json")
    assert [len(version["examples"]) for version in prompts] == [0, 1]
    assert "Judge the agent" in atlabel("codebook", "instructions").stdout
    assert atlabel("merge", "ben.db", "--json")["annotators"] == {"ben": 2}
