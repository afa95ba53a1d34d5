import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlabel.formats.io import json_stream
from atlabel.formats.io.json_stream import Scanner, UnparsedLines, scan
from atlabel.formats.io.limits import DEFAULT_LIMITS
from atlabel.formats.io.source import Record

TEXTS = st.text(alphabet='a é😀"\\\n\x00{}[],')
VALUES = st.none() | st.integers() | TEXTS | st.lists(TEXTS)
RECORDS = st.lists(st.dictionaries(TEXTS, VALUES, max_size=3), min_size=1, max_size=4)


@settings(max_examples=50)
@given(RECORDS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_records_come_back_from_an_array_or_from_lines(records, encoding, as_array):
    text = json.dumps(records, indent=1) if as_array else "\n".join(map(json.dumps, records))
    data = text.encode(encoding)

    assert [item.value for item in scan(data, io.BytesIO(data), DEFAULT_LIMITS)] == records


def test_the_first_record_arrives_before_a_large_file_is_read():
    data = b'{"text": "one line of many"}\n' * 400_000
    stream = io.BytesIO(data)

    records = scan(data[:4], stream, DEFAULT_LIMITS)

    assert next(records).value == {"text": "one line of many"}
    assert stream.tell() < len(data) / 10


ODD_LINES = [
    "",
    "garbage",
    '{"id": 1, "text": "cut',
    '{"id": 1, "steps": [{"a": 1}',
    '{"id": {"a": 1}',
    '{"id": "a raw line end, between }\n{ braces"}',
    '{"id": "a text that ends in }\n{"}',
    '{"id": 1}{"id": 2}',
    '{"id": 1}{"x": nonsense} {"id": 2}',
    '{"id": 1},',
    '{\n "id": 1\n}',
    '[{"id": 1},\n{"id": 2}]',
    '[{"id": 1}',
    '{"id": NaN, "text": "\\udcb2 \udcb2"}',
]


def split_and_parsed(text):
    """Return the items of a scan that leaves lines for later, and how many lines it left."""
    items = []
    left = 0
    for item in Scanner(io.StringIO(text), DEFAULT_LIMITS).split():
        if isinstance(item, UnparsedLines):
            left += item.lines
            items += item.scan(DEFAULT_LIMITS)
        else:
            items.append(item)
    return items, left


@pytest.mark.parametrize("odd_line", ODD_LINES, ids=ascii)
def test_lines_that_are_parsed_later_give_the_same_records_and_faults(odd_line, monkeypatch):
    monkeypatch.setattr(json_stream, "_BLOCK_SIZE", 700)
    draw = random.Random(0)
    lines = [json.dumps({"id": n, "text": "x" * draw.randrange(200)}) for n in range(80)]

    for place in range(30, 50):
        text = "\n".join([*lines[:place], odd_line, *lines[place:]])
        items, left = split_and_parsed(text)

        assert items == list(Scanner(io.StringIO(text), DEFAULT_LIMITS).parse())
        assert left >= 10
        assert isinstance(items[-1], Record) or odd_line in ODD_LINES[-2:]
