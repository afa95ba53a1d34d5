"""Writes times in the one form in which a project stores them, so that they sort as text."""

from datetime import UTC, datetime


def timestamp(moment: datetime | None = None) -> str:
    """Write a time in UTC as ISO 8601, to the millisecond. The default is the present."""
    return (moment or datetime.now(UTC)).isoformat(timespec="milliseconds")
