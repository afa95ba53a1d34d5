"""Decides whether a log that is imported again replaces the reading that the project has of it."""

from atlabel.ingest.reading.preparation import ImportOptions
from atlabel.model.trajectory import Heading, Origin, Trajectory, default_family

_MAPPED = "mapped"
# Metadata and the source id are left out: they can differ between two files with the same log.
_READ_FROM_THE_LOG = ("tools", "setting", "error", "changes", "usage", "warnings")


def headings_agree(stored: Heading, new: Heading) -> bool:
    """Say whether a new reading's heading has nothing that the stored one lacks."""
    if stored.model is None and new.model is not None:
        return False
    return all(getattr(stored, name) == getattr(new, name) for name in _READ_FROM_THE_LOG)


def reason_to_keep(stored: Trajectory, new: Trajectory, options: ImportOptions) -> str | None:
    """Say why the stored reading is the better one, or return None if it should be replaced."""
    if stored.steps and not new.steps:
        return "this reading has no steps"
    if stored.origin is None:
        return None
    assert new.origin is not None
    if stored.origin.reader_version > new.origin.reader_version:
        return "a newer atlabel read it"
    is_shorter = len(new.steps) < len(stored.steps) and not has_all_text(new, of=stored)
    if is_shorter and is_read_alike(stored, new) and has_all_text(stored, of=new):
        return "it has steps from files that were beside the log then, and are missing now"
    if stored.warnings:
        return None
    # The first generation of readers gave no warnings, so their silence says nothing.
    if new.warnings and stored.origin.reader_version > 1:
        return "it was fully understood then, and is not now"
    if stored.origin.format == _MAPPED and not (options.mapping or options.format):
        return "it was read with `mapping`. Give `format` or `mapping` to read it again"
    return None


def updated(stored: Trajectory, new: Trajectory, options: ImportOptions) -> Trajectory:
    """Return the new reading with what the user chose, and the project knows, about the old one."""
    assert new.origin is not None
    family = stored.family
    if options.family or family == default_family(stored.steps, stored.id):
        family = new.family
    # A log with no request is a family of its own, named after its id.
    if family == default_family([], new.id):
        family = default_family([], stored.id)
    file = (stored.origin or new.origin).file
    kept = {
        "id": stored.id,
        "dataset": stored.dataset or new.dataset,
        "family": family,
        "previous": stored.previous,
        "origin": new.origin.model_copy(update={"file": file}),
    }
    return new.model_copy(update=kept)


def has_grown_into(earlier: Trajectory, later: Trajectory, *, is_session: bool) -> bool:
    """Say whether one log is another with more steps, so that keeping only it loses nothing.

    Two logs in different files count as one only if they are a session with the same id.
    """
    has_same_id = is_session and earlier.source_id == later.source_id
    if not (has_same_id or _place(earlier.origin) == _place(later.origin)):
        return False
    return len(earlier.steps) <= len(later.steps) and has_all_text(later, of=earlier)


def is_same_session(stored: Heading, new: Heading, *, is_session: bool) -> bool:
    """Say whether two logs are one session in one file, whatever has become of its text.

    A later line can change how earlier ones are read, as when a queued message is delivered.
    """
    is_same_file = _place(stored.origin) == _place(new.origin)
    return is_session and is_same_file and stored.source_id == new.source_id


def has_all_text(trajectory: Trajectory, *, of: Trajectory) -> bool:
    """Say whether a trajectory's steps hold every text that those of another do."""
    texts = {text for step in trajectory.steps for text in step.texts()}
    changed = [text for step in of.steps for text in step.texts() if text not in texts]
    # A reply that arrives in parts is joined into one text.
    return all(any(text in longer for longer in texts) for text in changed)


def is_read_alike(stored: Heading, new: Heading) -> bool:
    """Say whether the same reader made both readings, so that only its input can have changed."""
    if stored.origin is None or new.origin is None or new.origin.format == _MAPPED:
        return False
    is_same_format = stored.origin.format == new.origin.format
    return is_same_format and stored.origin.reader_version == new.origin.reader_version


def _place(origin: Origin | None) -> tuple[str, str] | None:
    return None if origin is None else (origin.file, origin.where)
