import pytest

from atlabel.release.contents.licences import _HUB_IDS, card_fields, hub_id


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("CC BY 4.0", "cc-by-4.0"),
        ("CC-BY-NC-SA-4.0", "cc-by-nc-sa-4.0"),
        ("Creative Commons Attribution-ShareAlike 4.0 International", "cc-by-sa-4.0"),
        ("Apache License, Version 2.0", "apache-2.0"),
        ("GPLv3", "gpl-3.0"),
        ("GPL-2.0-only", "gpl-2.0"),
        ("The MIT Licence", "mit"),
        ("CC0", "cc0-1.0"),
        ("CC BY", None),
        ("MIT OR Apache-2.0", None),
    ],
)
def test_a_licence_as_people_write_it_gets_the_hubs_id(written, expected):
    assert hub_id(written) == expected


def test_every_id_of_the_hub_is_kept_as_it_is():
    assert [id_ for id_ in _HUB_IDS.split() if hub_id(id_) != id_] == []


def test_any_other_licence_is_other_with_a_name_that_the_hub_accepts():
    assert card_fields("Lab Terms (v2)") == {"license": "other", "license_name": "lab-terms-v2"}
    assert (card_fields("研究用")["license_name"], card_fields(None)) == ("custom", {})
