"""Derives ids from content. The ids are stored in projects, so the method never changes."""

import hashlib
import json

ID_PATTERN = r"^[0-9a-f]{32}$"
SHORT_ID = 8

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def content_id(value: object) -> str:
    """Return the first 128 bits of the SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(_canonical(value).encode("ascii")).hexdigest()[:32]
