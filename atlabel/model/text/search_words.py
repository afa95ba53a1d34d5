"""Prepares text for the word index, in the same way for indexing and for searching."""

import re

from atlabel.model.text.hidden_text import beyond_ascii, find_hidden, may_be_hidden

# Scripts without spaces between words are indexed by character, and searched as phrases.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff])")
_JSON_ESCAPE = re.compile(r"\\\\*(?:[nrt]|u([0-9a-fA-F]{4}))")


def indexable(text: str) -> str:
    """Return the text as a reader would see it, with JSON escapes and hidden messages decoded."""
    if not text:
        return text
    if "\\" in text and ("\\n" in text or "\\u" in text):
        text = _JSON_ESCAPE.sub(_unescape, text)
    unusual = beyond_ascii(text)
    if not unusual or not (_UNSPACED.search(unusual) or may_be_hidden(unusual)):
        return text
    parts = []
    position = 0
    for hidden in find_hidden(text):
        inside_a_word = text[hidden.start] > "\x9f" and not hidden.message
        parts += [text[position : hidden.start], "" if inside_a_word else f" {hidden.message} "]
        position = hidden.end
    text = "".join([*parts, text[position:]])
    is_spaced = text.isascii() or not _UNSPACED.search(beyond_ascii(text))
    return text if is_spaced else _UNSPACED.sub(r" \1 ", text)


def phrase(text: str) -> str:
    """Build an FTS5 query for these words in this order. Nothing in the text is taken as syntax."""
    return '"' + indexable(text).replace('"', '""') + '"'


def _unescape(match: re.Match[str]) -> str:
    if match[1] is None:
        return " "
    code = int(match[1], 16)
    return " " if 0xD800 <= code <= 0xDFFF else chr(code)
