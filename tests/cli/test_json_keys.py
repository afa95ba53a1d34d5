"""Released JSON keys. In `json_keys.txt`, `*` is each item of a list or each name in a map."""

import gzip
import re
import shlex
from pathlib import Path

from tests.cli import reference

HERE = Path(__file__).parent
# These need a sandbox, a server, another taxonomy or an id that is new in each run.
NOT_PINNED = {
    "codebook requeue",
    "datasets get",
    "rerun",
    "scenarios check",
    "serve",
    "taxonomy update",
}


def has(value, path):
    if not path:
        return True
    if path[0] == "*":
        inner = value.values() if isinstance(value, dict) else value or ()
        return any(has(each, path[1:]) for each in inner)
    return isinstance(value, dict) and path[0] in value and has(value[path[0]], path[1:])


def prepare():
    stored = HERE.parent / "stored" / "format-1.db.gz"
    Path("atlabel.db").write_bytes(gzip.decompress(stored.read_bytes()))
    rows = (f"m{n},{'ab'[n % 2]},{n},{n * n % 11},{n * 5 % 9}" for n in range(9))
    Path("scores.csv").write_text("\n".join(["model,lab,one,two,three", *rows]))
    Path("labels.csv").write_text("item,annotator,verdict\n0034,cy,safe\nnone,cy,safe\n")
    Path("log.jsonl").write_text(
        '{"messages": [{"role": "user", "content": "Hi"}]}\n{"messages": 1}\n'
    )


def pinned():
    """Yield each command line with its keys. A command sees what those before it have done."""
    for block in (HERE / "json_keys.txt").read_text().split("\n\n"):
        line, _, keys = block.partition("\n")
        yield line, keys.split()


def test_no_released_json_key_is_lost(atlabel):
    prepare()
    for line, keys in pinned():
        value = atlabel(*shlex.split(line), "--json", status=None)

        assert [key for key in keys if not has(value, re.split(r"\.(?!\d)", key))] == [], line


def test_no_new_command_is_left_unpinned():
    lines = [f"{line} " for line, _ in pinned()]
    with_json = [
        words.removesuffix(" measure")
        for words, command in reference.commands()
        if any("--json" in option.opts for option in command.params)
    ]

    missing = {w for w in with_json if not any(line.startswith(f"{w} ") for line in lines)}
    assert missing == NOT_PINNED
