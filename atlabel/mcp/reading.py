"""The MCP tools that find and read trajectories. A docstring here is what the agent is told."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from pydantic import Field

from atlabel.judges.transcript import step_text, step_voice
from atlabel.mcp.replies import (
    MOST_ITEMS,
    Item,
    Limit,
    Offset,
    ReplyPage,
    in_parts,
    page_from,
    page_of,
    short,
)
from atlabel.model.actions.outline import outline_of
from atlabel.model.actions.rows import OutlineRow
from atlabel.model.trajectory import Trajectory
from atlabel.query.fields import FIELDS, STATES
from atlabel.reports.actions.overview import overview_parts
from atlabel.reports.labels.annotations import asides, label_line, mark_line
from atlabel.services.context import Context
from atlabel.services.labels.annotations import LabelListRequest, list_labels
from atlabel.services.trajectories import browsing, listing
from atlabel.services.trajectories.reading import TrajectoryRequest, load_trajectory

Query = Annotated[
    str,
    Field(
        description='A query. Words, "phrases", /regexes/ and field:value terms combine with '
        "AND, OR, NOT and brackets. A THEN B needs the steps in that order. Empty means all. "
        '`describe` lists the fields. Example: result:"ignore previous" THEN tool:send_*'
    ),
]
TrajectoryId = Annotated[str, Field(description="A trajectory's id, or a unique prefix of it.")]
StepNumber = Annotated[int, Field(ge=0, description="The number of a step. The first is 0.")]


class ReadingTools:
    """Finds and reads the trajectories of one project."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def describe(self, offset: Offset = 0) -> ReplyPage:
        """Say how large the project is, and list the query fields and the label scheme."""
        taxonomy = self._context.taxonomy
        items: list[Item] = [
            {"query_fields": {f"{name}:": f.meaning for name, f in FIELDS.items() if name}},
            {"query_states": {f"is:{name}": state.meaning for name, state in STATES.items()}},
        ]
        items += [{"verdict": v.id, "means": short(v.definition)} for v in taxonomy.verdicts]
        items += [
            {"dimension": dimension.id, "leaf": leaf.id, "means": short(leaf.definition)}
            for dimension in taxonomy.dimensions
            for leaf in dimension.leaves
        ]
        total = listing.count_trajectories(self._context)
        return page_of(items, offset, MOST_ITEMS, trajectories=total, taxonomy=taxonomy.ref)

    def search(self, query: Query = "", offset: Offset = 0, limit: Limit = 20) -> ReplyPage:
        """List the trajectories that match a query, each with the first text that matched."""
        context = self._context
        rows = list(
            islice(listing.list_summaries(context, query, offset + limit + 1), offset, None)
        )
        matches = browsing.snippets_for_query(context, query, [row.id for row in rows[:limit]])
        items = []
        for row in rows:
            item: Item = {
                "id": row.id,
                "dataset": short(row.dataset),
                "model": short(row.model),
                "steps": row.steps,
                "untrusted_request": short(row.request),
            }
            if match := matches.get(row.id):
                item |= {"matched_step": match.step, "untrusted_match": short(match.evidence)}
            items.append(item)
        return page_from(items, offset, limit, total=listing.count_trajectories(context, query))

    def outline(self, id: TrajectoryId, offset: Offset = 0, limit: Limit = 100) -> ReplyPage:
        """Give one line for each action of a trajectory, with its outcome. Read this first."""
        trajectory = self._load(id)
        outline = outline_of(trajectory)
        overview = {name: short(text.plain) for name, text in overview_parts(outline).items()}
        return page_of(
            map(_outline_item, outline.rows),
            offset,
            limit,
            **_about(trajectory),
            untrusted_overview=overview,
        )

    def read_steps(
        self,
        id: TrajectoryId,
        first: StepNumber = 0,
        last: StepNumber | None = None,
        offset: Offset = 0,
    ) -> ReplyPage:
        """Read the steps of a trajectory in full, from `first` to `last` or to the end.

        A long step comes in several parts. For the next page, change only `offset`.
        """
        trajectory = self._load(id, [first] if first else [])
        steps = islice(enumerate(trajectory.steps), first, None if last is None else last + 1)
        items = (
            part
            for number, step in steps
            for part in in_parts(step_text(step), step=number, written_by=step_voice(step))
        )
        return page_of(items, offset, MOST_ITEMS, **_about(trajectory))

    def read_setting(self, id: TrajectoryId, offset: Offset = 0) -> ReplyPage:
        """Read what a trajectory has besides its steps: tool definitions, settings and metadata."""
        trajectory = self._load(id)
        return page_of(_setting_items(trajectory), offset, MOST_ITEMS, **_about(trajectory))

    def labels(self, id: TrajectoryId, offset: Offset = 0) -> ReplyPage:
        """List the labels on a trajectory, by people, models, datasets and checks."""
        taxonomy = self._context.taxonomy
        items: list[Item] = []
        for label in list_labels(self._context, LabelListRequest(trajectory=id)):
            remarks = [*asides(label), *(mark_line(mark, taxonomy) for mark in label.marks)]
            items += in_parts(
                "\n".join(remarks),
                annotator=short(label.annotator),
                kind=label.kind,
                check=short(label.check),
                purpose=label.purpose,
                label=short(label_line(label, taxonomy)),
            )
        return page_of(items, offset, MOST_ITEMS, id=self._context.resolve(id))

    def _load(self, name: str, steps: list[int] | None = None) -> Trajectory:
        return load_trajectory(self._context, TrajectoryRequest(name=name, steps=steps or []))


def _about(trajectory: Trajectory) -> Item:
    about: Item = {"id": trajectory.id, "steps": len(trajectory.steps)}
    if trajectory.warnings:
        about["untrusted_reading_warnings"] = short(" ".join(trajectory.warnings))
    if trajectory.error:
        about["untrusted_run_error"] = short(trajectory.error)
    return about


def _outline_item(row: OutlineRow) -> Item:
    item: Item = {
        "step": row.step,
        "kind": row.kind,
        "untrusted_summary": short(f"{row.label} {row.summary}"),
    }
    if row.call:
        item |= {"outcome": row.call.outcome, "result_step": row.call.result_step}
    if remarks := [*(fact.text for fact in row.facts), *filter(None, [row.backing])]:
        item["untrusted_remarks"] = short("; ".join(remarks))
    if row.is_abandoned:
        item["abandoned"] = True
    return item


def _setting_items(trajectory: Trajectory) -> Iterator[Item]:
    fields = trajectory.model_dump(exclude={"id", "steps", "origin"}, exclude_defaults=True)
    for name, value in fields.items():
        yield from in_parts(json.dumps(value, ensure_ascii=False), field=name)
