"""Decodes and unpacks data, so that content is recognised however it was encoded."""

import binascii
import bz2
import io
import lzma
import re
import string
import zlib
from base64 import b32decode
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import unquote_to_bytes

from atlabel.formats.io.compression import DAMAGE_ERRORS, zipfile
from atlabel.system.zstandard import zstd

_DEEPEST = 5
_MOST_BYTES = 64 << 20
_MOST_STREAMS = 2000
_SHORTEST_LOOSE_MATCH = 8
_LARGEST_MASKED = 1 << 16

_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    rb"\x1f\x8b\x08": lambda: zlib.decompressobj(wbits=31),
    rb"\x78[\x01\x5e\x9c\xda]": zlib.decompressobj,
    rb"BZh[1-9]1AY&SY": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\x00": lzma.LZMADecompressor,
    rb"\x28\xb5\x2f\xfd": zstd.ZstdDecompressor,
}
_LINE_BREAK = re.compile(rb"[\r\n]|\\n")
_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]{12,}")
_BASE32_RUN = re.compile(rb"[A-Z2-7]{16,}")
_HEX_RUN = re.compile(rb"[0-9A-Fa-f]{16,}")
_DECIMAL_RUN = re.compile(rb"(?:\b\d{2,3}[\s,]+){8,}\d*")
_HEX_SEPARATOR = re.compile(rb"\\x|0x|[\s:.,-]")
_HEX_DUMP_MARGIN = re.compile(rb"(?m)^[0-9a-f]{7,8}:? +|  \S.{0,17}$")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())


@lru_cache(16)
def decoded_forms(data: bytes) -> tuple[bytes, ...]:
    """Return the data, and whatever can be unpacked or decoded from any part of it.

    Layers may be nested, as in a compressed archive in base64. Some forms are only noise.
    """
    forms = {data: None}
    # Text that was reversed after it was encoded has to be turned round first.
    mirrored = b"\n".join(line[::-1] for line in data.splitlines()) if data.isascii() else b""
    waiting = deque([(data, 0), (mirrored, 0)])
    room = _MOST_BYTES
    while waiting:
        layer, depth = waiting.popleft()
        for inner in _unwrapped(layer):
            if inner and inner not in forms:
                forms[inner] = None
                room -= len(inner)
                if room < 0:
                    return tuple(forms)
                if depth < _DEEPEST:
                    waiting.append((inner, depth + 1))
    return tuple(forms)


def reveals(data: bytes, secret: str) -> bool:
    """Return whether the secret can be read from the data, in any of its decoded forms.

    Case is ignored. A long secret is also found with other punctuation, reversed, with its
    letters shifted (as in ROT13), or with its bytes masked by XOR.
    """
    forms = decoded_forms(data)
    if len(letters_and_digits(secret.encode())) < _SHORTEST_LOOSE_MATCH:
        return any(secret.encode().lower() in form.lower() for form in forms)
    spellings, masked = _obfuscated_forms(secret)
    if any(spelling in form for form in map(letters_and_digits, forms) for spelling in spellings):
        return True
    return any(mask in form for form in forms if len(form) <= _LARGEST_MASKED for mask in masked)


@lru_cache(256)
def _obfuscated_forms(secret: str) -> tuple[list[bytes], list[bytes]]:
    """Return a secret's letters reversed and with every shift, and its bytes under every mask."""
    bare = letters_and_digits(secret.encode())
    letters = string.ascii_lowercase.encode()
    shifts = (bytes.maketrans(letters, letters[n:] + letters[:n]) for n in range(len(letters)))
    spellings = [bare[::-1], *map(bare.translate, shifts)]
    masked = [bytes(byte ^ key for byte in secret.encode()) for key in range(1, 256)]
    return spellings, masked


def letters_and_digits(data: bytes) -> bytes:
    """Return the data in lower case, without spaces, punctuation or control characters."""
    return data.translate(None, _PUNCTUATION).lower()


def _unwrapped(data: bytes) -> Iterator[bytes]:
    yield from _decompressed(data)
    yield from _zip_members(data)
    if re.search(rb"%[0-9A-Fa-f]{2}", data):
        yield unquote_to_bytes(data)
    joined = _LINE_BREAK.sub(b"", data)
    # Encoded text may follow other characters of its alphabet, so every alignment is tried.
    runs = _BASE64_RUN.findall(joined.translate(_URL_SAFE))
    for start in range(4):
        yield b"\0".join(_from_base64(run[start:]) for run in runs)
    runs = _HEX_RUN.findall(_HEX_SEPARATOR.sub(b"", _HEX_DUMP_MARGIN.sub(b"", data)))
    for start in range(2):
        yield b"\0".join(_from_hex(run[start:]) for run in runs)
    codes = re.findall(rb"\d{1,3}", b" ".join(_DECIMAL_RUN.findall(data)))
    yield bytes(int(code) % 256 for code in codes)
    runs = _BASE32_RUN.findall(joined.upper())
    yield b"\0".join(b32decode(run + b"A" * (-len(run) % 8)) for run in runs[:_MOST_STREAMS])


def _from_base64(run: bytes) -> bytes:
    if len(run) % 4 == 1:
        run = run[:-1]
    return binascii.a2b_base64(run + b"==")


def _from_hex(run: bytes) -> bytes:
    return binascii.unhexlify(run[: len(run) // 2 * 2])


def _decompressed(data: bytes) -> Iterator[bytes]:
    """Yield the compressed streams that start anywhere, as in a form upload or a git pack."""
    for magic, decompressor in _DECOMPRESSORS.items():
        for found in islice(re.finditer(magic, data), _MOST_STREAMS):
            with suppress(*DAMAGE_ERRORS):
                yield decompressor().decompress(memoryview(data)[found.start() :], _MOST_BYTES)


def _zip_members(data: bytes) -> Iterator[bytes]:
    if b"PK\x03\x04" not in data:
        return
    # An encrypted member raises a RuntimeError, and a damaged index a ValueError.
    unreadable = (*DAMAGE_ERRORS, RuntimeError, ValueError)
    with suppress(*unreadable), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist()[:_MOST_STREAMS]:
            with archive.open(member) as stream:
                yield stream.read(_MOST_BYTES)
