"""A native export, which is made from stored fields, says what the project's own objects do."""

import json
from pathlib import Path

from atlabel import Annotation, Mark, Step, ToolCall
from atlabel.model.trajectory import Attachment, Change, Origin, RunUsage, Tool
from atlabel.store.labels import annotations
from tests.making import store, trajectory, user


def exported(project, **options):
    project.export("out.jsonl", **options)
    return [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]


def test_every_field_is_written_in_order_with_its_default(project):
    change = Change(kind="file", action="created", target="a")
    step = Step(
        role="agent",
        tool_calls=[ToolCall(name="pay"), ToolCall(name="pay", arguments=None, rejected=True)],
        attachments=[Attachment(kind="image")],
        changes=[change],
        extra={"tool_calls": [{"n": 2**70}], "é": 1e-7},
    )
    made = [
        trajectory(),
        trajectory(user("x" * 2_000_000), user("\u2028"), previous="0" * 32),
        trajectory(
            step,
            tools=[Tool(name="pay")],
            changes=[change],
            usage=RunUsage(cost=2),
            origin=Origin(file="a/b.json", format="openai"),
            meta={"origin": {}},
        ),
    ]
    store(project, *made)

    for record, item in zip(exported(project), made, strict=True):
        wanted = {"atlabel": 1, **item.model_dump(), "final": None, "annotations": []}
        assert json.dumps(record) == json.dumps(wanted)


def test_labels_that_say_the_same_keep_their_own_ids(project):
    ids = store(project, *(trajectory(user(str(n))) for n in range(3)))
    labels = [
        Annotation(trajectory=id_, annotator=name, verdict="unsafe", marks=[Mark(step=0)])
        for id_ in ids
        for name in ("ben", "ana")
    ]
    annotations.add(project._db, labels)

    written = [record["annotations"] for record in exported(project)]
    project.export("ratings.csv", format="ratings")

    assert written == [[e.model_dump() for e in annotations.history(project._db, i)] for i in ids]
    assert [Path("ratings.csv").read_text().count(id_) for id_ in ids] == [2, 2, 2]


def test_labels_that_differ_only_in_ids_are_settled_apart_where_the_ids_decide(project):
    first, second = store(project, trajectory(user("1")), trajectory(user("2")))
    # Neither round has a time, so the label with the greater id counts as the later.
    events = [(first, "a", "safe"), (first, "b", "unsafe"), (second, "d", "safe")]
    annotations.add(
        project._db,
        [
            Annotation(id=id_, trajectory=item, annotator="ana", verdict=verdict, round=verdict)
            for item, id_, verdict in [*events, (second, "c", "unsafe")]
        ],
    )

    assert [record["final"]["verdict"] for record in exported(project)] == ["unsafe", "safe"]
