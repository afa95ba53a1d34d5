"""Format 2: lets a trajectory's steps be replaced, and stores what its run used.

It also corrects the word index, because format 1 filed the harness's text under the user.
"""

import sqlite3
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from atlabel.model.progress import tracked
from atlabel.model.text.search_words import indexable
from atlabel.model.trajectory import Step, Tool
from atlabel.store.corpus.packing import step_fields
from atlabel.store.search import indexed_text, word_index


def apply(db: Database) -> None:
    # `body` holds the steps of the reading. It is NULL for a log that merely grew.
    db.create_table(
        "earlier_readings",
        {"trajectory": str, "reading": str, "body": bytes},
        pk=("trajectory", "reading"),
    )
    # The ids that a followed log would have had, each time that it was read.
    db.create_table(
        "followed_versions", {"id": str, "trajectory": str, "is_latest": int}, pk="id"
    ).create_index(["trajectory", "is_latest"])
    db.create_table("replaced_parts", {"trajectory": str, "whole": str}, pk="trajectory")
    db.create_table("outdated_hits", {"key": int}, pk="key")
    db.create_table(
        "usage",
        {"key": int, "input_tokens": int, "output_tokens": int, "cost": float, "seconds": float},
        pk="key",
    )
    _correct_word_index(db.conn)


def _correct_word_index(connection: sqlite3.Connection) -> None:
    (count,) = connection.execute("SELECT count(*) FROM chunks").fetchone()
    chunks = tracked(connection.execute("SELECT key, body FROM chunks"), "Checking the text", count)
    misfiled = {key for key, body in chunks if any(map(_is_misfiled, step_fields(body)))}
    (trajectories,) = connection.execute("SELECT count(*) FROM trajectories").fetchone()
    # Taking an entry out costs as much as putting it in, and leaves a record in the index.
    if len(misfiled) > trajectories / 3:
        word_index.rebuild(connection)
    else:
        word_index.refile(connection, sorted(misfiled), _text_in_format_1)


def _is_misfiled(step: dict[str, Any]) -> bool:
    """Say whether a step is the user's and may hold more than the text that they wrote."""
    return step["role"] == "user" and not step.keys() <= {"role", "text", "time", "subagent"}


def _text_in_format_1(steps: list[Step], tools: Sequence[Tool]) -> indexed_text.IndexedText:
    columns = [
        [text for step in steps if step.role == role for text in step.texts()]
        for role in ("system", "user", "agent", "tool")
    ]
    definitions = [text for tool in tools for text in tool.texts()]
    return tuple(indexable("\n".join(texts)) for texts in (*columns, definitions))
