"""The pages for contributors name real files and tables, and their examples work."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.paths import DOCS, ROOT

ARCHITECTURE = (DOCS / "architecture.md").read_text()
CONTRIBUTING = (ROOT / "CONTRIBUTING.md").read_text()


@pytest.mark.parametrize("page", [ARCHITECTURE, CONTRIBUTING], ids=["architecture", "contributing"])
def test_every_path_that_is_named_exists(page):
    paths = re.findall(r"`(\w+/[\w/.]*)`", page)
    missing = [
        path
        for path in paths
        if not (ROOT / path).exists() and not (ROOT / "atlabel" / path).exists()
    ]

    assert paths
    assert missing == []


def test_every_name_in_the_architecture_is_in_the_code():
    names = re.findall(r"`([\w.]+)`", ARCHITECTURE)
    source = "".join(path.read_text() for path in ROOT.glob("atlabel/**/*.py"))
    words = set(re.findall(r"\w+", source))

    assert names
    assert [name for name in names if not words.issuperset(name.split("."))] == []


def test_each_folder_of_tests_is_named_after_a_folder_of_the_package():
    tests = ROOT / "tests"
    folders = {path.parent.relative_to(tests) for path in tests.rglob("test_*.py")}

    unmatched = {str(folder) for folder in folders if not (ROOT / "atlabel" / folder).is_dir()}

    assert unmatched == {"docs", "stored"}


def test_every_layer_and_table_is_explained(project):
    layers = [f"{path.parent.name}/" for path in ROOT.glob("atlabel/*/__init__.py")]
    with closing(sqlite3.connect(project.path)) as connection:
        rows = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        tables = [name for (name,) in rows if not name.startswith(("words_", "sqlite_"))]

    assert [name for name in layers + tables if f"`{name}`" not in ARCHITECTURE] == []


@pytest.mark.slow
def test_the_worked_examples_add_a_reader_a_rule_and_a_command():
    shutil.copytree(ROOT / "atlabel", "atlabel")
    Path("taxonomy").symlink_to(ROOT / "taxonomy")
    for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", CONTRIBUTING, re.DOTALL):
        Path(name).write_text(text)
    exchange = {"customer": "Hello", "bot": "Good morning"}
    tickets = [{"ticket": size, "exchanges": [exchange] * size} for size in (1, 3, 2)]
    Path("tickets.jsonl").write_text("\n".join(map(json.dumps, tickets)))

    def run(*words):
        return subprocess.run(
            [sys.executable, "-m", "atlabel", *words], capture_output=True, text=True
        )

    assert run("import", "tickets.jsonl").returncode == 0
    assert run("filter", "refunds.yaml", "--test").returncode == 0
    longest = json.loads(run("longest", "--limit", "2", "--json").stdout)
    assert [row["steps"] for row in longest] == [6, 4]
    assert "--limit must be at least 1" in run("longest", "--limit", "0").stderr
