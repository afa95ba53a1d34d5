"""Large files are read a part at a time, and give what small ones do."""

import csv
import gzip
import io
import json
import tracemalloc

import pytest

from atlabel import Project
from atlabel.formats.io.limits import DEFAULT_LIMITS
from atlabel.formats.io.text import decoded_lines
from atlabel.formats.reader import Reading, Record, Source
from atlabel.formats.readers.tracing import langsmith, otel
from atlabel.formats.table_records import table_records


def messages(number, padding=""):
    return [
        {"role": "user", "content": f"Request {number}"},
        {"role": "assistant", "content": f"Done.{padding}"},
    ]


def table(rows, padding=""):
    text = io.StringIO()
    csv.writer(text).writerows(
        [["id", "messages"], *([n, json.dumps(messages(n, padding))] for n in range(rows))]
    )
    return text.getvalue().encode()


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.db") as opened:
        yield opened


def test_the_first_row_arrives_before_a_large_table_is_read():
    data = table(1000, "x" * 3000)
    stream = io.BytesIO(data)

    records = table_records(Source("runs.csv"), data[:100], stream, {})

    assert next(records).value == {"id": "0", "messages": messages(0, "x" * 3000)}
    assert stream.tell() < len(data) / 10


@pytest.mark.parametrize(
    ("ending", "first"), [(b"caf\xe9", "café\n"), ("café".encode(), "caf\\xe9\n")]
)
def test_the_end_of_a_file_decides_how_its_start_is_decoded(ending, first):
    data = b"caf\xe9\r" + b"plain\r\n" * 5000 + ending + b"\x1a"

    lines = list(decoded_lines(data, io.BytesIO(data)))

    assert lines == [first, *["plain\n"] * 5000, "café"]


def test_the_rows_before_the_damage_in_a_compressed_table_are_kept(project, tmp_path):
    packed = gzip.compress(table(400, "x" * 2000))
    (tmp_path / "runs.csv.gz").write_bytes(packed[: len(packed) * 3 // 4])

    report = project.import_paths([tmp_path / "runs.csv.gz"])

    assert 200 < report.imported < 400
    assert report.rejected == 1


def test_a_row_past_the_size_limit_is_refused():
    data = table(1, "x" * 2000)
    source = Source("runs.csv", limits=DEFAULT_LIMITS._replace(megabytes=0.001))

    (fault,) = table_records(source, data, io.BytesIO(data), {})

    assert (fault.where, fault.message) == ("row 2", source.limits.too_large())


def otel_span(trace, turn):
    attributes = {
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": f"Turn {turn} of {trace}",
        "padding": f"{trace:<50000}",
    }
    return {"traceId": trace + 1, "spanId": turn + 1, "attributes": attributes}


def langsmith_run(trace, turn):
    """Make a run of an old export, which names no trace. The first one's parent comes after it."""
    asked = [{"role": "user", "content": f"Turn {n} of {trace}"} for n in range(turn + 1)]
    return {
        "id": f"{trace}-{turn}",
        "parent_run_id": None if turn else f"{trace}-1",
        "run_type": "llm",
        "start_time": turn,
        "inputs": {"messages": asked},
        "padding": f"{trace:<50000}",
    }


@pytest.mark.parametrize(("module", "make"), [(otel, otel_span), (langsmith, langsmith_run)])
def test_interleaved_traces_are_gathered_without_being_held_in_memory(module, make):
    spans = (Record(make(trace, turn)) for turn in range(2) for trace in reversed(range(100)))

    tracemalloc.start()
    try:
        found = [
            [step.text for step in reading.steps]
            for reading in module.READERS[0].read(spans, Source("traces.jsonl"))
            if isinstance(reading, Reading)
        ]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert found == [[f"Turn 0 of {n}", f"Turn 1 of {n}"] for n in reversed(range(100))]
    assert peak < 3_000_000


def test_faults_in_a_large_file_keep_their_lines_and_spare_their_neighbours(project, tmp_path):
    records = [{"id": n, "label": n % 2, "messages": messages(n, "x" * 3000)} for n in range(300)]
    records[200]["messages"] *= 3
    lines = [json.dumps(record) for record in records]
    lines[150] = '{"id": 150, "messages": [{"role": "user"}'
    (tmp_path / "runs.jsonl").write_text("\n".join(lines))

    report = project.import_paths([tmp_path / "runs.jsonl"], limits={"steps": 5})

    assert [error["where"] for error in report.errors] == ["line 151", "line 201"]
    assert (report.imported, report.labels) == (298, 298)
