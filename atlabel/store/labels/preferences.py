"""What each person has chosen in the app: their theme, their list, and where they stopped in each round."""

from atlabel.store import settings
from atlabel.store.database import Database

_THEME = "theme"
_LIST_COLUMNS = "list columns"
_LIST_PREVIEW = "list preview"
_LAST_ROUND = "last round"
_LAST_STEP = "last step"
_INSTRUCTIONS_READ = "instructions read"


def theme(db: Database, annotator: str) -> str | None:
    """Return the name of the theme that this person chose last, if they have chosen one."""
    return _text(db, annotator, _THEME)


def set_theme(db: Database, annotator: str, name: str) -> None:
    """Remember the theme that this person has chosen."""
    settings.put_preference(db, annotator, _THEME, name)


def list_columns(db: Database, annotator: str) -> list[str] | None:
    """Return the names of the list's columns, if this person has chosen any."""
    names = _text(db, annotator, _LIST_COLUMNS)
    return None if names is None else names.split()


def set_list_columns(db: Database, annotator: str, names: list[str]) -> None:
    """Remember the columns that this person has chosen for the list."""
    settings.put_preference(db, annotator, _LIST_COLUMNS, " ".join(names))


def list_preview(db: Database, annotator: str) -> bool:
    """Say whether this person's list has a preview, as it does until they turn it off."""
    return settings.preference(db, annotator, _LIST_PREVIEW) is not False


def set_list_preview(db: Database, annotator: str, is_shown: bool) -> None:
    """Remember whether this person's list has a preview."""
    settings.put_preference(db, annotator, _LIST_PREVIEW, is_shown)


def bookmark(db: Database, annotator: str, round_name: str | None) -> str | None:
    """Return the id of the trajectory that this person opened last in a round, or outside any."""
    return _text(db, annotator, _bookmark_name(round_name))


def set_bookmark(db: Database, annotator: str, round_name: str | None, trajectory_id: str) -> None:
    """Remember where this person is. Nothing is written if the bookmark is there already."""
    if bookmark(db, annotator, round_name) != trajectory_id:
        settings.put_preference(db, annotator, _bookmark_name(round_name), trajectory_id)


def last_round(db: Database, annotator: str) -> str | None:
    """Return the round that this person worked in last. The empty name stands for no round."""
    return _text(db, annotator, _LAST_ROUND)


def set_last_round(db: Database, annotator: str, round_name: str | None) -> None:
    """Remember the round that this person is working in, or with None, that they have left it."""
    if last_round(db, annotator) != round_name:
        settings.put_preference(db, annotator, _LAST_ROUND, round_name)


def last_step(db: Database, annotator: str, trajectory_id: str) -> int | None:
    """Return the step at which this person stopped reading, if it was in this trajectory."""
    stopped_in, step = settings.preference(db, annotator, _LAST_STEP) or ("", 0)
    return int(step) if stopped_in == trajectory_id else None


def set_last_step(db: Database, annotator: str, trajectory_id: str, step: int) -> None:
    """Remember the step that this person is reading."""
    if last_step(db, annotator, trajectory_id) != step:
        settings.put_preference(db, annotator, _LAST_STEP, [trajectory_id, step])


def instructions_read(db: Database, annotator: str) -> str | None:
    """Return the instructions as this person last read them, or None if they never have."""
    return _text(db, annotator, _INSTRUCTIONS_READ)


def set_instructions_read(db: Database, annotator: str, text: str) -> None:
    """Remember that this person has read these instructions."""
    settings.put_preference(db, annotator, _INSTRUCTIONS_READ, text)


def _bookmark_name(round_name: str | None) -> str:
    return f"position in {round_name or ''}"


def _text(db: Database, annotator: str, name: str) -> str | None:
    value = settings.preference(db, annotator, name)
    return value if isinstance(value, str) else None
