"""Turns the labels that come with readings into rows for the store."""

from atlabel.formats.reader import Reading
from atlabel.ingest.reading.exported_labels import labels_of
from atlabel.ingest.reading.trajectory_builder import annotation_of, unknown_labels
from atlabel.model.taxonomy import Taxonomy
from atlabel.store.labels.annotations import RepeatedLabel, Row


class LabelRows:
    """Makes the rows for one job. A dataset has few distinct labels, so each is validated once."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._known: dict[str, tuple[RepeatedLabel, list[str]]] = {}

    def of(self, reading: Reading, trajectory_id: str) -> tuple[list[Row], list[str]]:
        """Return the rows of a reading's labels, and a remark on each that the taxonomy lacks."""
        rows = []
        remarks = []
        for label in labels_of(reading, self._taxonomy):
            # Labels hold dictionaries, so they cannot be keys themselves.
            key = repr(label)
            if key not in self._known:
                annotation = annotation_of(label, trajectory_id, self._taxonomy)
                unknown = list(unknown_labels(annotation, self._taxonomy))
                self._known[key] = RepeatedLabel(annotation), unknown
            repeated, unknown = self._known[key]
            rows.append(repeated.first_row_on(trajectory_id))
            remarks += unknown
        return rows, remarks
