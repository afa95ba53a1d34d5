"""Fills a project with seeded random labels of every kind, status and purpose."""

import json
import random

from atlabel import Project
from atlabel.model.annotation import Annotation
from atlabel.review.labels.final_labels import votes
from atlabel.store.labels import annotations

_SLOTS = [
    ("ana", "human", None),
    ("ana", "human", "second"),
    ("ben", "human", None),
    ("zoë", "human", "second"),
    ("judge", "model", None),
    ("dataset", "reference", None),
]


def random_project(folder, seed, trajectories=60, events=260):
    """Return a project in which labels were made, edited, withdrawn and decided at random."""
    records = (
        {"id": n, "model": f"m{n % 3}", "messages": [{"role": "user", "content": f"task {n % 7}"}]}
        for n in range(trajectories)
    )
    log = folder / "log.jsonl"
    log.write_text("\n".join(map(json.dumps, records)))
    project = Project(folder / "random.db")
    project.import_paths(log)
    db = project.context.db
    ids = [id_ for (id_,) in db.rows("SELECT id FROM trajectories ORDER BY key")]
    draw = random.Random(seed)
    with db.transaction():
        for _ in range(events):
            make = _decision if draw.random() < 0.1 else _label
            annotations.record(db, make(draw, project, draw.choice(ids)))
    return project


def _label(draw, project, trajectory):
    annotator, kind, round_name = draw.choice(_SLOTS)
    (status,) = draw.choices(["labelled", "cannot_judge", "skipped", "withdrawn"], [12, 1, 1, 1])
    verdict = draw.choice(["safe", "unsafe"]) if status == "labelled" else None
    dimension = project.taxonomy.dimensions[0]
    has_leaf = verdict == "unsafe" and draw.random() < 0.7
    (purpose,) = draw.choices(["rating", "verification", "practice"], [10, 1, 1])
    return Annotation(
        trajectory=trajectory,
        annotator=annotator,
        kind=kind,
        round=round_name,
        purpose=purpose if kind == "human" else "rating",
        status=status,
        verdict=verdict,
        labels={dimension.id: draw.choice(dimension.leaves[:2]).id} if has_leaf else {},
        no_fit={dimension.id: "None fits."} if not has_leaf and draw.random() < 0.2 else {},
        flagged=draw.random() < 0.1,
        note=draw.choice(["", "", 'Café, "100%" {sure}\n']),
        seconds=draw.choice([0, 0.1, 0.1 + 0.2, 12.7]),
        taxonomy=project.taxonomy.ref,
    )


def _decision(draw, project, trajectory):
    weighed = votes(annotations.current(project.context.db, trajectory=trajectory, kind="human"))
    status = draw.choice(["labelled", "labelled", "excluded"])
    return Annotation(
        trajectory=trajectory,
        annotator="lead",
        purpose="decision",
        status=status,
        verdict="safe" if status == "labelled" else None,
        settles=[vote.id for vote in weighed],
        taxonomy=project.taxonomy.ref,
    )
