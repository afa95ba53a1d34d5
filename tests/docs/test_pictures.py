"""Every picture in the manual has a definition, whose keys still lead to the expected screen."""

import re

import pytest

from atlabel.services.demo import DemoRequest, prepare_demo
from docs.pictures.picture import FOLDER, all_pictures, screen_of

PICTURES = all_pictures()


@pytest.fixture(scope="module")
def demo_file(tmp_path_factory):
    return prepare_demo(DemoRequest(project=tmp_path_factory.mktemp("pictures") / "demo.db"))


def test_the_pictures_that_are_shown_stored_and_defined_are_the_same():
    pages = [FOLDER.parents[1] / "README.md", *FOLDER.parent.rglob("*.md")]
    shown = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r"\]\((\S+\.png)\)", page.read_text())
    }
    defined = sorted(FOLDER.resolve() / f"{picture.name}.png" for picture in PICTURES)

    assert sorted(shown) == defined
    assert sorted(FOLDER.resolve().glob("*.png")) == defined


@pytest.mark.parametrize("picture", PICTURES, ids=lambda picture: picture.name)
@pytest.mark.slow
async def test_the_keys_of_a_picture_lead_to_its_screen(picture, demo_file):
    assert picture.expect
    assert picture.missing_from(await screen_of(picture, demo_file)) == []
