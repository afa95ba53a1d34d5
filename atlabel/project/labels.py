"""The methods of `Project` that work with labels, tags, the codebook and the taxonomy."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from atlabel.project.base import ProjectBase
from atlabel.services.context import Context

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from atlabel.ingest.import_report import ImportReport
    from atlabel.model.annotation import Annotation
    from atlabel.model.ruling import Ruling
    from atlabel.review.agreement.results import Changes
    from atlabel.review.labels.final_labels import Final
    from atlabel.review.taxonomy.carry_over import CarryOverReport
    from atlabel.services.labels.codebook import Requeued
    from atlabel.services.labels.tags import TagChange
    from atlabel.services.labels.taxonomy import TaxonomyCheck
    from atlabel.store.labels.tags import TagCount


class LabelMethods(ProjectBase):
    def add_tag(
        self,
        name: str,
        where: str | None = None,
        *,
        ids: Sequence[str] | None = None,
        annotator: str | None = None,
        kind: str = "human",
    ) -> TagChange:
        """Put a tag on the matches of a query, or on these ids. Queries find it as `tag:NAME`.

        A script that passes on a model's choices names it as `annotator`, with the `kind` model.
        """
        from atlabel.services.labels.tags import TagRequest, add_tag

        return add_tag(self.context, TagRequest.from_arguments(locals()))

    def remove_tag(
        self, name: str, where: str | None = None, *, ids: Sequence[str] | None = None
    ) -> TagChange:
        """Take a tag off the matches of a query, these ids or everything, whoever put it on."""
        from atlabel.services.labels.tags import TagRequest, remove_tag

        return remove_tag(self.context, TagRequest.from_arguments(locals()))

    def tags(self, where: str | None = None, *, ids: Sequence[str] | None = None) -> list[TagCount]:
        """List the tags, with the number of trajectories that have each and who put it on."""
        from atlabel.services.labels.tags import TagListRequest, list_tags

        return list_tags(self.context, TagListRequest.from_arguments(locals()))

    def add_label(
        self,
        trajectory: str,
        verdict: str | None,
        labels: Mapping[str, str] | None = None,
        **details: Any,
    ) -> Annotation:
        """Save a label, which supersedes the annotator's earlier one. It is on disk on return.

        `labels` maps each dimension to a leaf, which may be given by its id, name or alias.
        `details` are further fields of `Annotation`, such as `note`.
        """
        from atlabel.services.labels.annotations import LabelRequest, add_label

        request = LabelRequest(trajectory=trajectory, verdict=verdict, labels=labels, **details)
        return add_label(self.context, request)

    def labels(
        self,
        where: str | None = None,
        *,
        trajectory: str | None = None,
        annotator: str | None = None,
        kind: str | None = None,
    ) -> Iterator[Annotation]:
        """Yield the labels that are in force. By default every kind and annotator is included."""
        from atlabel.services.labels.annotations import LabelListRequest, list_labels

        return list_labels(self.context, LabelListRequest.from_arguments(locals()))

    def final_labels(
        self, where: str | None = None, *, kinds: Sequence[str] = ("human", "reference")
    ) -> Iterator[Final]:
        """Yield the one label that stands for each trajectory, as an export would write it.

        It comes from the first of `kinds` that the trajectory has. Each result has `trajectory`,
        `verdict`, `labels`, `kind` and `basis`.
        """
        from atlabel.services.labels.annotations import FinalLabelsRequest, list_final_labels

        return list_final_labels(self.context, FinalLabelsRequest(where=where, kinds=kinds))

    def history(self, trajectory: str) -> list[Annotation]:
        """Return every label event on a trajectory, oldest first, including superseded ones."""
        from atlabel.services.labels.annotations import HistoryRequest, label_history

        return label_history(self.context, HistoryRequest(trajectory=trajectory))

    def changes(self, where: str | None = None) -> dict[str, Changes]:
        """Count the labels that people changed: references, verified proposals and adjudications."""
        from atlabel.services.labels.annotations import count_changes
        from atlabel.services.requests import SelectionRequest

        return count_changes(self.context, SelectionRequest(where=where))

    def import_labels(
        self,
        path: str | Path,
        *,
        item: Sequence[str] = (),
        rater: Sequence[str] = (),
        kind: str | None = None,
        round: str | None = None,
        dimension: str | None = None,
        dataset: str | None = None,
        sheet: str | None = None,
    ) -> ImportReport:
        """Import labels from a table, Label Studio or Potato. `item` and `rater` name columns."""
        from atlabel.services.labels.label_imports import LabelImportRequest, import_labels

        return import_labels(self.context, LabelImportRequest.from_arguments(locals()))

    def rulings(self) -> list[Ruling]:
        """Return the rulings in the codebook that have not been retired."""
        from atlabel.services.labels.codebook import list_rulings

        return list_rulings(self.context)

    def add_ruling(
        self, dimension: str, leaf: str, text: str, *, trajectory: str | None = None
    ) -> Ruling:
        """Add a ruling, which raters see beside its leaf. `dimension` may also be `verdict`."""
        from atlabel.services.labels.codebook import NewRulingRequest, add_ruling

        return add_ruling(self.context, NewRulingRequest.from_arguments(locals()))

    def instructions(self, text: str | None = None) -> str:
        """Return what raters read in their introduction, after replacing it with any `text`."""
        from atlabel.services.labels import instructions

        if text is not None:
            instructions.set_instructions(self.context, instructions.InstructionsRequest(text=text))
        return instructions.read_instructions(self.context)

    def retire_ruling(self, ruling: str) -> None:
        """Stop showing the ruling with this id to raters."""
        from atlabel.services.labels.codebook import RulingRequest, retire_ruling

        retire_ruling(self.context, RulingRequest(ruling=ruling))

    def requeue(self, ruling: str) -> Requeued:
        """Make a round in which people redo the labels that they made before a ruling."""
        from atlabel.services.labels.codebook import RulingRequest, requeue_labels

        return requeue_labels(self.context, RulingRequest(ruling=ruling))

    @staticmethod
    def check_taxonomy(path: str | Path) -> TaxonomyCheck:
        """Read a taxonomy file, and return it with `warnings` about what would trouble raters."""
        from atlabel.services.labels.taxonomy import TaxonomyRequest, check_taxonomy

        return check_taxonomy(Context(), TaxonomyRequest(path=path))

    def update_taxonomy(
        self, path: str | Path, renames: Mapping[str, Sequence[str]] | None = None
    ) -> CarryOverReport:
        """Move the project and its labels to a new version of the taxonomy.

        `renames` maps each old leaf to the leaves that it becomes. Items under a leaf that is
        split go back into a queue.
        """
        from atlabel.services.labels.taxonomy import TaxonomyUpdateRequest, update_taxonomy

        return update_taxonomy(self.context, TaxonomyUpdateRequest(path=path, renames=renames))
