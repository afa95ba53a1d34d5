"""The MCP tools that write. Whatever they save is of the kind `model`, never a person's."""

from typing import Annotated

from pydantic import Field

from atlabel.mcp.reading import TrajectoryId
from atlabel.mcp.replies import Item
from atlabel.model.annotation import Mark
from atlabel.services.context import Context
from atlabel.services.labels import annotations, tags

_KIND = "model"

Note = Annotated[str, Field(max_length=20_000)]
TrajectoryIds = Annotated[list[TrajectoryId], Field(min_length=1, max_length=1000)]


class WritingTools:
    """Saves an agent's labels and tags under one name."""

    def __init__(self, context: Context, annotator: str) -> None:
        self._context = context
        self._annotator = annotator

    def add_label(
        self,
        id: TrajectoryId,
        verdict: str,
        leaves: Annotated[
            dict[str, str] | None, Field(description="A leaf for each dimension; see `describe`.")
        ] = None,
        marks: Annotated[list[Mark] | None, Field(max_length=100)] = None,
        note: Note = "",
    ) -> Item:
        """Save your label on a trajectory, as a model's. It replaces only your own earlier one."""
        request = annotations.LabelRequest(
            trajectory=id,
            verdict=verdict,
            labels=leaves or {},
            marks=marks or [],
            note=note,
            kind=_KIND,
            annotator=self._annotator,
            # The other tools show everybody's labels, so this one is not a blind rating.
            saw=["labels", "metadata"],
        )
        saved = annotations.add_label(self._context, request)
        return saved.model_dump(include={"trajectory", "annotator", "kind", "verdict", "labels"})

    def add_tag(self, name: str, ids: TrajectoryIds) -> Item:
        """Put a tag on trajectories, as a model's. The query tag:NAME then finds them."""
        return tags.add_tag(self._context, self._tag_request(name, ids))._asdict()

    def remove_tag(self, name: str, ids: TrajectoryIds) -> Item:
        """Take your own tag off trajectories. The tags that others put on stay."""
        return tags.remove_tag(self._context, self._tag_request(name, ids))._asdict()

    def _tag_request(self, name: str, ids: list[str]) -> tags.TagRequest:
        return tags.TagRequest(name=name, ids=ids, annotator=self._annotator, kind=_KIND)
