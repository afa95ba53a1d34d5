import csv
import functools
import gzip
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from atlabel.model.progress import watched
from atlabel.services import labelling
from atlabel.system.zstandard import zstd
from tests.paths import PRODUCED

RECORDS = [
    {"id": str(n), "messages": [{"role": "user", "content": f"héllo {n}"}], "label": "1"}
    for n in range(3)
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a/log.jsonl", data)
    return file.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:xz") as archive:
        member = tarfile.TarInfo("log.jsonl")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def as_table():
    rows = [
        ["Runs"],
        [],
        [" ID", "Messages ", "Label"],
        *([r["id"], json.dumps(r["messages"]), "1"] for r in RECORDS),
    ]
    csv.writer(file := io.StringIO(), delimiter=";").writerows(rows)
    return file.getvalue().encode()


@pytest.mark.parametrize(
    "data",
    [
        *(pack(LINES.encode()) for pack in (gzip.compress, zstd.compress, zipped, tarred)),
        *(LINES.replace("\n", "\r\n\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        json.dumps(RECORDS, indent=2).encode(),
        "".join(json.dumps(record, indent=1) for record in RECORDS).encode(),
        as_table(),
    ],
    ids=lambda data: str(len(data) > 0),
)
def test_a_file_as_people_save_it_is_the_clean_file(atlabel, data):
    Path("wrong.txt").write_bytes(data)

    assert atlabel("import", "wrong.txt", "--json")["imported"] == 3
    assert atlabel("import", "-", "--json", stdin=LINES)["skipped"] == 3


def test_a_bad_record_is_placed_and_the_good_ones_arrive(atlabel):
    first, *rest = LINES.splitlines()
    odd = '{"messages": [{"role": "user", "content": "a\\udcb2\\u0000"}], "score": NaN}'
    Path("log.jsonl").write_text("\n".join([first, '{"id": oops}', '{"what": 1}', odd, *rest]))

    report = atlabel("import", "log.jsonl", "--json", status=1)

    assert (report["imported"], [error["where"] for error in report["errors"]]) == (
        4,
        ["line 2", "line 3"],
    )


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", [], "Git LFS pointer"),
        (gzip.compress(b" " * 20_000_000), ["--max-ratio", "50"], "--max-ratio"),
        (b'{"messages": ' + b"[" * 300 + b"]" * 300 + b"}", [], "--max-depth"),
        (LINES.encode(), ["--max-megabytes", "0.00001"], "--max-megabytes"),
        (
            json.dumps({"messages": RECORDS[0]["messages"] * 3}).encode(),
            ["--max-steps", "2"],
            "--max-steps",
        ),
        (gzip.compress(LINES.encode())[:30], [], "cut short"),
    ],
    ids=["lfs", "ratio", "depth", "size", "steps", "cut"],
)
def test_what_cannot_be_read_is_refused_by_name(project, data, flags, cause):
    Path("log").write_bytes(data)
    limits = {flags[0].removeprefix("--max-"): float(flags[1])} if flags else {}

    report = project.import_paths("log", limits=limits)

    cause = cause.replace("--max-", "limits.")
    assert (cause in report.errors[0]["message"], project.count()) == (True, 0)


def test_a_dry_run_tells_the_formats_and_passes_over_other_files(atlabel):
    Path("logs").mkdir()
    Path("logs/a.jsonl").write_text(LINES)
    Path("logs/notes.md").write_text("# Notes")

    report = atlabel("import", "logs", "--dry-run", "--json")

    assert (report["formats"], len(report["ignored"])) == ({"openai": 3}, 1)
    assert not Path("atlabel.db").exists()


def test_an_interrupted_import_is_completed_by_running_it_again(project):
    records = (
        {"id": n, "messages": [{"role": "user", "content": "x" * 60_000}]} for n in range(200)
    )
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))

    def interrupt(stage):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watched(interrupt):
        project.import_paths("log.jsonl")
    assert 0 < project.count() < 200
    project.import_paths("log.jsonl")
    assert (project.count(), project.faults()) == (200, [])


def places(value):
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, item in inner:
        yield value, key
        yield from places(item)


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(sorted(p for p in PRODUCED.rglob("*.json*") if "openhands" not in str(p))),
    st.randoms(use_true_random=True),
)
def test_a_mutated_log_is_read_or_reported_and_never_crashes(project, path, random):
    values = [json.loads(line) for line in path.read_text().splitlines()]
    for holder, key in random.sample(list(places(values)), 2):
        holder[key] = random.choice([None, 3, "x", [], {}, [None], {"type": []}])
    text = "\n".join(map(json.dumps, values))
    Path("mutated").write_text(
        text[: random.randrange(len(text))] if random.random() < 0.2 else text
    )

    report = project.import_paths("mutated")

    assert report.imported + report.skipped + report.rejected + len(report.warnings) > 0


def test_a_public_set_is_checked_before_it_is_kept(atlabel):
    Path("served").mkdir()
    Path("served/set.jsonl").write_text(LINES)
    handler = functools.partial(SimpleHTTPRequestHandler, directory="served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        entry = {
            "title": "t",
            "licence": "l",
            "citation": "c",
            "url": f"http://127.0.0.1:{server.server_port}/set.jsonl",
        }
        faults = {
            "checksum": {"sha256": "a" * 64},
            "expected": {"size": 9999},
            "404": {"url": entry["url"] + "x"},
        }
        sound = {"sha256": hashlib.sha256(LINES.encode()).hexdigest()}
        Path("registry.yaml").write_text(
            json.dumps({n: entry | f for n, f in (faults | {"good": sound}).items()})
        )
        for name in faults:
            assert (
                name
                in atlabel(
                    "datasets", "get", name, "--registry", "registry.yaml", "-o", "got", status=2
                ).stderr
            )
        assert not list(Path("got").iterdir())
        assert (
            atlabel("datasets", "get", "good", "--registry", "registry.yaml", "--json")["imported"]
            == 3
        )
        server.shutdown()
    assert [each["name"] for each in atlabel("datasets", "list", "--json")] == [
        "atbench",
        "rjudge",
        "saber",
    ]


def test_mixed_logs_are_told_apart_by_format_and_file(atlabel, project):
    project.import_paths([PRODUCED / "anthropic.json", PRODUCED / "codex-0.20.0"], dataset="mixed")
    (codex,) = project.summaries("format:codex")
    project.add_label(codex.id, "safe")

    assert [row.id for row in project.summaries("file:*rollout*")] == [codex.id]
    assert [row.id for row in project.summaries("STEP(role:user) format:codex /./")] == [codex.id]
    assert [group["group"] for group in project.rates(by="format").groups] == ["codex"]


def test_links_that_loop_or_dangle_are_passed_over(project):
    Path("logs").mkdir()
    Path("logs/a.json").write_text(json.dumps({"messages": [{"role": "user", "content": "Hi"}]}))
    for name, target in {"loop": "loop", "gone": "nowhere", "up": "."}.items():
        Path("logs", name).symlink_to(target)
    report = project.import_paths("logs")

    assert (report.imported, report.skipped, report.rejected) == (1, 0, 0)


def test_huge_texts_come_back_whole_among_small_ones(project):
    texts = ["a", "é\r\n😀\0" * 300_000, "b" * 2_000_000, "c", "d"]
    Path("log.json").write_text(
        json.dumps({"messages": [{"role": "user", "content": t} for t in texts]})
    )
    project.import_paths("log.json")
    (whole,) = project.trajectories()

    assert [step.text for step in whole.steps] == texts
    assert list(labelling.open_session(project.context).open(whole.id).steps) == whole.steps


def test_a_damaged_cell_of_messages_is_named_as_the_cause(project):
    Path("log.csv").write_bytes(as_table().replace(b'1""}]', b'1""'))

    report = project.import_paths("log.csv")

    assert report.imported == 2
    assert [(error["where"], error["message"]) for error in report.errors] == [
        ("row 5", 'the text under "messages" is not a valid JSON list of messages')
    ]
