"""Derives ids from content. The ids are stored in projects, so the method never changes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from json.encoder import encode_basestring_ascii

ID_PATTERN = r"^[0-9a-f]{32}$"
SHORT_ID = 8

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def content_id(value: object) -> str:
    """Return the first 128 bits of the SHA-256 of a JSON value, whatever the order of its keys."""
    return _hash_of(_canonical(value))


def content_ids_after(first: Sequence[object], texts: Iterable[str]) -> Iterator[str]:
    """Yield `content_id([*first, text])` for each text, encoding the common start only once."""
    start = _canonical([*first, ""]).removesuffix('""]')
    for text in texts:
        yield _hash_of(f"{start}{encode_basestring_ascii(text)}]")


def content_id_with(fields: Mapping[str, object], name: str) -> Callable[[str], str]:
    """Return a function that gives `content_id(fields | {name: text})`, encoding `fields` only once."""
    before = {key: value for key, value in fields.items() if key < name}
    after = {key: value for key, value in fields.items() if key > name}
    start = _canonical(before | {name: ""}).removesuffix('""}')
    end = _canonical({name: ""} | after).removeprefix(f'{{{_canonical(name)}:""')
    return lambda text: _hash_of(f"{start}{encode_basestring_ascii(text)}{end}")


def _hash_of(canonical: str) -> str:
    return hashlib.sha256(canonical.encode("ascii")).hexdigest()[:32]
