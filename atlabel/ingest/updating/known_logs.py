"""Handles the logs of an import that the project has already, in this or an earlier state."""

from collections.abc import Sequence

from atlabel.ingest.import_report import ImportReport
from atlabel.ingest.reading.preparation import ImportOptions, PreparedTrajectory
from atlabel.ingest.updating import rereading
from atlabel.ingest.updating.former_parts import FormerParts
from atlabel.model.annotation import Annotation
from atlabel.model.label_history import is_imported, slot_of
from atlabel.model.trajectory import Trajectory
from atlabel.store.corpus import followed_logs, readings, summaries, trajectories
from atlabel.store.corpus.packing import unpack, unpack_heading
from atlabel.store.database import Database
from atlabel.store.labels import annotations


class KnownLogs:
    """Updates stored trajectories from the logs of one import. A dry run only counts."""

    def __init__(
        self, db: Database, options: ImportOptions, report: ImportReport, *, dry_run: bool
    ) -> None:
        self._db = db
        self._options = options
        self._report = report
        self._dry_run = dry_run
        self._first_new_key = trajectories.next_key(db)
        self._met: set[str] = set()
        """The trajectories from before this import that it has read again."""
        self._expected: Sequence[PreparedTrajectory] = ()
        self._unchanged: set[str] | None = None
        self.former_parts = FormerParts(db, self._first_new_key, self._met)

    def expect(self, batch: Sequence[PreparedTrajectory]) -> None:
        """Name the logs that the next calls of `update` will bring, in one part or in several."""
        self._expected = batch
        self._unchanged = None

    def update(self, batch: Sequence[PreparedTrajectory]) -> list[PreparedTrajectory]:
        """Update what the project has of these logs, and return them under their stored ids.

        If an import holds one log twice, the first counts. Atlabel's own exports replace nothing,
        since they may be old or redacted.
        """
        db = self._db
        hashes = [item.packed.summary.id for item in batch]
        keys = summaries.keys_of(db, hashes)
        followed = followed_logs.versions(db, hashes)
        may_have_grown = self._options.follow or followed_logs.any_followed(db)
        unchanged = self._unchanged_logs() if may_have_grown else set()
        results = []
        for item, log_hash in zip(batch, hashes, strict=True):
            stored_id = log_hash
            if item.restored:
                pass
            elif version := followed.get(log_hash):
                stored_id = version.trajectory
                if version.is_latest:
                    self._read_again(stored_id, item)
            elif log_hash in keys:
                if keys[log_hash] < self._first_new_key:
                    self._read_again(log_hash, item)
            elif may_have_grown:
                stored_id = self._join_other_state(item, unchanged) or log_hash
                followed |= followed_logs.versions(db, [log_hash])
            is_unrecorded = not item.restored and log_hash not in followed
            if self._options.follow and is_unrecorded:
                followed_logs.record(db, stored_id, log_hash)
            results.append(item if stored_id == log_hash else _with_id(item, stored_id))
        return results

    def _unchanged_logs(self) -> set[str]:
        """Return the expected logs that are as they were, and so have not grown into another."""
        if self._unchanged is None:
            hashes = [item.packed.summary.id for item in self._expected]
            followed = followed_logs.versions(self._db, hashes)
            latest = {version.trajectory for version in followed.values() if version.is_latest}
            self._unchanged = latest | (
                summaries.keys_of(self._db, hashes).keys() - followed.keys()
            )
        return self._unchanged

    def _read_again(self, stored_id: str, item: PreparedTrajectory) -> None:
        if stored_id in self._met:
            return
        self._met.add(stored_id)
        if self._is_unchanged(stored_id, item):
            return
        stored = trajectories.load(self._db, stored_id)
        new = unpack(item.packed)
        # Another version of the compressor may give other bytes for the same steps.
        if stored.steps == new.steps and rereading.headings_agree(stored, new):
            return
        if reason := rereading.reason_to_keep(stored, new, self._options):
            assert new.origin is not None
            self._report.remark(new.origin.file, f"the stored reading was kept, because {reason}.")
            return
        # A log keeps its id while files beside it, such as those of its sub-agents, grow.
        has_grown = rereading.is_read_alike(stored, new) and rereading.has_all_text(new, of=stored)
        if has_grown and self._options.follow:
            self._report.grown += 1
        else:
            self._report.updated += 1
        self._replace(stored, new, item, keep_old_steps=not (has_grown and self._options.follow))

    def _is_unchanged(self, stored_id: str, item: PreparedTrajectory) -> bool:
        """Compare a reading with the stored one without decompressing any steps."""
        packed_heading = trajectories.packed_heading(self._db, stored_id)
        if packed_heading != item.packed.heading:
            stored = unpack_heading(packed_heading)
            new = unpack_heading(item.packed.heading)
            self.former_parts.note_same_file(stored.origin, new.origin)
            if not rereading.headings_agree(stored, new):
                return False
        return trajectories.packed_chunks(self._db, stored_id) == item.packed.chunks

    def _join_other_state(self, item: PreparedTrajectory, unchanged: set[str]) -> str | None:
        """Find the trajectory that holds another state of a log, and leave the longer state in it."""
        origin = unpack_heading(item.packed.heading).origin
        assert origin is not None
        candidates = followed_logs.other_states(
            self._db,
            item.packed.summary,
            origin.file,
            before_key=self._first_new_key,
            followed_only=not self._options.follow,
        )
        for stored_id in candidates:
            stored = trajectories.load(self._db, stored_id)
            new = unpack(item.packed)
            has_grown = rereading.has_grown_into(stored, new, is_session=item.session)
            may_change = stored_id not in unchanged and stored_id not in self._met
            is_earlier = rereading.has_grown_into(new, stored, is_session=item.session)
            if is_earlier and not (has_grown and may_change):
                if not self._dry_run:
                    followed_logs.record_earlier(self._db, stored_id, new.id)
                return stored_id
            is_later = has_grown or rereading.is_same_session(stored, new, is_session=item.session)
            if is_later and may_change:
                self._met.add(stored_id)
                self._report.grown += 1
                self._replace(stored, new, item, keep_old_steps=not has_grown)
                if not self._dry_run:
                    followed_logs.record(self._db, stored_id, new.id)
                return stored_id
        return None

    def _replace(
        self, stored: Trajectory, new: Trajectory, item: PreparedTrajectory, *, keep_old_steps: bool
    ) -> None:
        if self._dry_run:
            return
        supplied = {slot_of(annotations.from_row(row))[1:] for row in item.labels}

        def should_move(label: Annotation) -> bool:
            """A label that comes with the log is imported again, with marks that fit."""
            return slot_of(label)[1:] not in supplied or not is_imported(label)

        readings.replace(
            self._db,
            stored,
            rereading.updated(stored, new, self._options),
            self._report.moved,
            keep_old_steps=keep_old_steps,
            should_move=should_move,
        )


def _with_id(item: PreparedTrajectory, stored_id: str) -> PreparedTrajectory:
    packed = item.packed._replace(summary=item.packed.summary._replace(id=stored_id))
    labels = [
        annotations.from_row(row).model_copy(update={"id": "", "trajectory": stored_id})
        for row in item.labels
    ]
    return item._replace(packed=packed, labels=list(map(annotations.first_row, labels)))
