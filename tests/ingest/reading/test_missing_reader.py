"""Without its own reader, a log is refused, warned about, or still read right.

This stands in for the formats that atlabel has not met. Samples are found by looking, so a new
reader is covered as soon as it has a file under `tests/formats/produced` or in the shared data.
"""

import json
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

from atlabel.formats import registry
from atlabel.formats.io.limits import DEFAULT_LIMITS
from atlabel.formats.reader import Reading
from atlabel.ingest.reading.format_detection import FormatDetector, parsed
from atlabel.ingest.reading.trajectory_builder import trajectories_of
from atlabel.ingest.sources.file_finder import InputFiles
from tests.conftest import SHARED_DATA
from tests.formats.readers.test_readers import BENCHMARK_SHAPES
from tests.paths import PRODUCED

NOT_LOGS = ("agreement", "behaviours", "saber", "scores")
RUNS_PER_SAMPLE = 12

SAMPLES = {f"produced/{path.name}": path for path in sorted(PRODUCED.iterdir())} | {
    f"{path.parent.name}/{path.name}": path
    for path in sorted(SHARED_DATA.glob("*/*"))
    if path.parent.name not in NOT_LOGS and path.suffix != ".md"
}


def read(path):
    detector = FormatDetector()
    with closing(InputFiles([path], None, DEFAULT_LIMITS)) as walk:
        items = (
            item
            for file in walk
            for unread in detector.items(*file)
            for item in detector.read(list(parsed(unread)))
        )
        readings = (item for item in items if isinstance(item.content, Reading))
        return trajectories_of(list(islice(readings, RUNS_PER_SAMPLE)), None)


def essence(trajectory):
    """What an auditor would be misled by: the user's words, the calls, and what came back."""
    steps = trajectory.steps
    return {
        "user": [step.text for step in steps if step.is_from_user and not step.abandoned],
        "calls": [(call.name, call.arguments) for step in steps for call in step.tool_calls],
        "results": [step.text for step in steps if step.role == "tool" and not step.harness],
    }


def assert_never_misread(path, monkeypatch):
    right = read(path)
    formats = {trajectory.origin.format for trajectory in right}
    others = [r for r in registry.all_readers() if formats.isdisjoint(registry.formats_of(r))]
    assert len(others) < len(registry.all_readers()) or not right
    for module in ("sources.file_finder", "reading.format_detection"):
        monkeypatch.setattr(f"atlabel.ingest.{module}.all_readers", lambda: others)

    accepted = [essence(trajectory) for trajectory in right]
    files = {trajectory.origin.file for trajectory in right}
    for trajectory in read(path):
        found = essence(trajectory)
        # A run that is stored in several files may now be read as its parts.
        is_part = trajectory.origin.file not in files and any(
            is_part_of(found, whole) for whole in accepted
        )
        assert trajectory.warnings or found in accepted or is_part, trajectory.origin


def is_part_of(part, whole):
    return all(item in whole[kind] for kind in part for item in part[kind] if item)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_log_is_not_misread_without_its_reader(name, monkeypatch):
    assert_never_misread(SAMPLES[name], monkeypatch)


@pytest.mark.parametrize("record", BENCHMARK_SHAPES)
def test_a_benchmarks_record_is_not_misread_without_its_reader(record, monkeypatch):
    Path("log.json").write_text(json.dumps([record]))

    assert_never_misread("log.json", monkeypatch)


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.startswith("misread/")])
def test_a_log_with_its_reader_gets_no_warning(name):
    assert [warning for run in read(SAMPLES[name]) for warning in run.warnings] == []
