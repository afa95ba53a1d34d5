"""Imports labels that were made elsewhere, matched to this project's trajectories and taxonomy."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from atlabel.formats.ratings.columns import holds_final_labels
from atlabel.formats.ratings.rating_file import WIDE_DIMENSION, RatingFile, RawRating, read_ratings
from atlabel.formats.ratings.rows import has_filled_sheet
from atlabel.formats.reader import without
from atlabel.ingest.import_report import ImportReport
from atlabel.model.base import explain
from atlabel.model.batches import batched
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import tracked
from atlabel.model.summary import Summary
from atlabel.model.text.phrases import counted
from atlabel.review.labels.exported_finals import final_of, is_filled_in, matches_final
from atlabel.review.labels.import_plan import Defaults, ImportPlan
from atlabel.review.labels.item_lookup import Item, ItemLookup
from atlabel.review.labels.rating_cells import (
    VERDICT_COLUMNS,
    Answers,
    RowContent,
    answers_of_row,
    exact_label,
)
from atlabel.review.taxonomy.active_taxonomy import taxonomy_of
from atlabel.store.corpus import summaries
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.short_writes import write_in_slices
from atlabel.system.garbage_collection import collecting_rarely

_BATCH_SIZE = 1000
_ANSWERS_KEPT = 10_000
_RATINGS_SHEET = "ratings"
_POOLED_COLUMNS = ("reason", "marks")


@collecting_rarely()
def import_labels(
    db: Database,
    path: str | Path,
    annotator: str,
    *,
    item: Sequence[str] = (),
    rater: Sequence[str] = (),
    kind: str | None = None,
    round_name: str | None = None,
    dimension: str | None = None,
    dataset: str | None = None,
    sheet: str | None = None,
) -> ImportReport:
    """Import a file of ratings. Rows that name no rater are saved as `annotator`'s.

    `dimension` says what the cells of a wide file are, if they are not verdicts. Of a workbook
    that atlabel exported, both sheets are read unless one is named.
    """
    job = _LabelImport(db, str(path), Defaults(annotator, kind, round_name), dimension, dataset)
    names = [*VERDICT_COLUMNS, *(each.id for each in job.taxonomy.dimensions)]
    file = read_ratings(path, item=item, rater=rater, dimensions=names, sheet=sheet)
    is_whole_workbook = (
        sheet is None
        and holds_final_labels(file.columns)
        and has_filled_sheet(Path(path), _RATINGS_SHEET)
    )
    if is_whole_workbook:
        job.read(read_ratings(path, dimensions=names, sheet=_RATINGS_SHEET))
    job.read(file, beside_ratings=is_whole_workbook)
    if job.is_empty():
        raise AtlabelError(
            f"{path}: no column holds a verdict or a dimension. It has: {', '.join(file.columns)}."
        )
    return job.save()


class _LabelImport:
    """One import. It reads and checks every row before it saves any."""

    def __init__(
        self,
        db: Database,
        path: str,
        defaults: Defaults,
        dimension: str | None,
        dataset: str | None,
    ) -> None:
        self.taxonomy = taxonomy_of(db)
        self._db = db
        self._path = path
        self._defaults = defaults
        self._dataset = dataset
        self._wide_dimension = None
        if dimension not in (None, "verdict"):
            self._wide_dimension = self.taxonomy.dimension(dimension).id
        self._report = ImportReport()
        self._plan = ImportPlan(db, self.taxonomy, defaults, self._warn)
        self._summing_up: list[tuple[str, RowContent]] = []
        self._answers_by_cells: dict[object, Answers] = {}

    def read(self, file: RatingFile, *, beside_ratings: bool = False) -> None:
        """Plan the labels of a table. `beside_ratings` says that it sums up one already read."""
        for batch in batched(tracked(file.ratings, "Checking labels"), _BATCH_SIZE):
            # Outside a snapshot, each of a row's queries would take and release a lock.
            with self._db.snapshot():
                lookup = ItemLookup(self._db, (rating.item for rating in batch), self._dataset)
                for rating in batch:
                    self._read_or_reject(file, rating, lookup, beside_ratings)
        for remark, where in file.remarks.items():
            self._warn(f"{remark} (first in {where}).")

    def is_empty(self) -> bool:
        return not (len(self._plan) or self._report.rejected or self._report.skipped)

    def save(self) -> ImportReport:
        changes = self._plan.changes()
        labels = tracked(changes, "Saving labels", len(changes))
        self._report.imported += write_in_slices(
            self._db, labels, partial(annotations.add, self._db)
        )
        self._report.skipped += len(self._plan) - self._report.imported
        for remark in self._plan.remarks():
            self._warn(remark)
        self._compare_with_labels_sheet()
        return self._report

    def _read_or_reject(
        self, file: RatingFile, rating: RawRating, lookup: ItemLookup, beside_ratings: bool
    ) -> None:
        try:
            self._read_row(file, rating, lookup, beside_ratings)
        except AtlabelError as error:
            self._report.reject(self._path, rating.where, str(error))
        except ValidationError as error:
            self._report.reject(self._path, rating.where, explain(error))

    def _read_row(
        self, file: RatingFile, rating: RawRating, lookup: ItemLookup, beside_ratings: bool
    ) -> None:
        if self._wide_dimension and WIDE_DIMENSION in rating.labels:
            rating = rating._replace(labels={self._wide_dimension: rating.labels[WIDE_DIMENSION]})
        is_final = holds_final_labels(file.columns)
        answers = self._answers(rating)
        status = rating.fields.get("status", "").lower()
        if answers.is_empty() and status not in ("cannot_judge", "flag_only"):
            if "note" in rating.fields:
                self._warn("rows that have a note, but no verdict or leaf, were left out.")
            return
        summary = lookup.find(self._item(rating, is_final))
        exact = exact_label(rating, summary.id, self._warn)
        row = RowContent(rating, answers, exact, file.format in ("label-studio", "potato"))
        if not is_final:
            self._plan.add(row, summary)
        elif beside_ratings and not is_filled_in(row):
            self._summing_up.append((summary.id, row))
        else:
            self._read_final_label(row, summary, beside_ratings)

    def _answers(self, rating: RawRating) -> Answers:
        """Return a row's verdict and leaves. Most rows repeat those of an earlier one."""
        cells = (tuple(rating.labels.items()), tuple(rating.blank.items()), tuple(rating.fields))
        if cells not in self._answers_by_cells:
            if len(self._answers_by_cells) == _ANSWERS_KEPT:
                self._answers_by_cells.clear()
            self._answers_by_cells[cells] = answers_of_row(rating, self.taxonomy, self._warn)
        return self._answers_by_cells[cells]

    def _read_final_label(self, row: RowContent, summary: Summary, beside_ratings: bool) -> None:
        """Plan an exported final label as the importer's own, unless the project has it already."""
        kind = self._defaults.kind or row.rating.fields.get("kind")
        final = final_of(self._db, summary.id, kind)
        is_meant_as_rating = beside_ratings or self._defaults.round or row.rating.rater
        if final is not None and matches_final(row, final) and not is_meant_as_rating:
            self._report.skipped += 1
            return
        rating = row.rating
        if beside_ratings:
            rating = rating._replace(where=f'{rating.where} of the sheet "labels"')
        if final is not None or beside_ratings:
            if rating.fields.keys() & _POOLED_COLUMNS:
                self._warn("the columns reason and marks sum up several raters, and were left out.")
            rating = rating._replace(
                fields=without(rating.fields, _POOLED_COLUMNS),
                blank=without(rating.blank, _POOLED_COLUMNS),
            )
        self._plan.add(row._replace(rating=rating), summary)

    def _item(self, rating: RawRating, is_final: bool) -> Item:
        source_id = rating.fields.get("source_id")
        if is_final and source_id and not summaries.datasets_of(self._db, rating.item):
            # The trajectories came here by way of a format that gives them new ids.
            return (source_id,)
        return rating.item

    def _compare_with_labels_sheet(self) -> None:
        differing = []
        for trajectory, row in self._summing_up:
            final = final_of(self._db, trajectory, row.rating.fields.get("kind"))
            if final is None or not matches_final(row, final):
                differing.append(row.rating.where)
        if differing:
            self._warn(
                f'the sheet "ratings" was imported. In {counted(len(differing), "row")} (first in '
                f'{differing[0]}), the sheet "labels" differs from the final labels here. To '
                "import those as your own labels, add `sheet=labels`."
            )

    def _warn(self, text: str) -> None:
        self._report.warnings.setdefault(text, self._path)
