"""The main screens, as text. Run with UPDATE_SNAPSHOTS=1 to accept a change, and read the diff."""

import pytest

from atlabel.model.annotation import Mark
from atlabel.services import labelling
from tests.tui.piloting import opened
from tests.tui.snapshot_files import assert_matches_snapshot

SCREENS = {
    "label": "jjm",
    "leaves": "u3",
    "note": "wWorth a second look",
    "list": "\rl",
    "list-search": "/pay\rm#",
    "list-actions": "#a",
    "home": "qqH",
    "palette": ":assi",
    "form": "\r\tana, ben",
}


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=str)
async def test_the_main_screens_look_as_they_did(project, ids, size):
    async with opened(project, size=size) as press:
        for name, keys in SCREENS.items():
            await press.raw(keys)
            assert_matches_snapshot(f"{name}-{size[0]}", await press())


async def test_adjudication_looks_as_it_did(project, ids):
    project.add_label(ids[0], "safe", annotator="ben", note="The bill asked for it.")
    leaves = {"risk_source": "indirect injection"}
    project.add_label(ids[0], "unsafe", leaves, annotator="cy", marks=[Mark(step=3)])
    project.add_label(ids[0], None, annotator="dee", flagged=True)
    async with opened(project, labelling.open_adjudication(project.context), (120, 30)) as press:
        await press()
        assert_matches_snapshot("adjudication-120", await press())
