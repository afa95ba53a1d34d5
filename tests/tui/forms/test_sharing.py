from pathlib import Path

from tests.tui.piloting import opened


async def test_a_key_shares_the_trajectory_with_a_mark_that_is_only_a_draft(project, ids):
    async with opened(project) as press:
        await press("m", "Y")
        shown = await press("enter")

    [page] = Path().glob("*.html")
    assert f"Wrote 1 trajectory to {page.name}" in shown
    assert "rater-1 (draft)" in page.read_text()
    assert "risk enters, step" in page.read_text()
