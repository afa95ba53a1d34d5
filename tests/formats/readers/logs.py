"""Saves, imports and describes the logs of the readers' tests."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from atlabel import Project
from tests.paths import PRODUCED


def read_all(path):
    """Import a path that must give neither errors nor warnings, and return its trajectories."""
    with Project(f"{len(list(Path().glob('*.db')))}.db") as project:
        assert project.import_paths(path).errors == []
        trajectories = list(project.trajectories())
    assert [warning for trajectory in trajectories for warning in trajectory.warnings] == []
    return trajectories


def read_one(path):
    (trajectory,) = read_all(path)
    return trajectory


def saved(*records, name="log.jsonl"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def records_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def database_of(producer, name):
    """Make a database again from the rows that a producer wrote."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    tables = json.loads((PRODUCED / producer / "tables.json").read_text())
    with closing(sqlite3.connect(name)) as database, database:
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
            places = ", ".join(f":{column}" for column in rows[0])
            database.executemany(f"INSERT INTO {table} VALUES ({places})", rows)
    return Path(name)


def users_words(trajectory):
    return [step.text for step in trajectory.steps if step.is_from_user and not step.abandoned]


def abandoned(trajectory):
    return [step.text for step in trajectory.steps if step.abandoned]


def calls(trajectory):
    return [call for step in trajectory.steps for call in step.tool_calls]


def result_of(trajectory, words):
    """Return the result of the one call whose name or arguments have these words."""
    (call,) = [call for call in calls(trajectory) if words in f"{call.name} {call.arguments}"]
    (result,) = [step for step in trajectory.steps if step.tool_call_id == call.id]
    return result
