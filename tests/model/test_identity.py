import pytest

from atlabel.model.identity import content_id, content_id_with


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"m": "replaced"},
        {"a": {"m": ""}, "l": 'é""}'},
        {"z": [1.5, None], "n": '{"m":""'},
        {"z": "", "m": "replaced", "a": ""},
    ],
)
def test_an_id_from_fields_that_were_encoded_once_is_the_usual_id(fields):
    assert content_id_with(fields, "m")('a "é"') == content_id(fields | {"m": 'a "é"'})
