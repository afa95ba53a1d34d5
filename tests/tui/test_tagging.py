from tests.tui.piloting import mine, opened


def tags_of(project):
    return {tag.name: tag.trajectories for tag in project.tags()}


async def test_one_key_tags_the_trajectory_repeats_the_tag_and_takes_it_off(project, ids):
    async with opened(project) as keys:
        assert "@odd" in await keys(*"@odd", "enter")
        await keys("n", "@", "enter")
        assert tags_of(project) == {"odd": 2}
        assert "@odd" not in await keys("@", "enter")
        assert "A tag must be" in await keys(*"@a,b", "enter")
    assert [row.id for row in project.summaries("tag:odd")] == ids[:1]


async def test_another_persons_tag_is_shown_only_as_a_recorded_look(project, ids):
    project.add_tag("giveaway-tag", ids=ids[:2], annotator="ben")
    async with opened(project) as keys:
        assert "giveaway-tag" not in await keys()
        assert "giveaway-tag  (by ben)" in await keys("s", "i")
        await keys("q", "s")
    assert ["tags" in label.saw for label in mine(project)] == [False, True]


async def test_the_selected_rows_of_the_list_are_tagged(project, ids):
    async with opened(project) as keys:
        assert "on 2 trajectories" in await keys(*"lmm@odd", "enter")
        assert "@odd" in await keys("q")
        await keys("l", "c")
        await keys.choose("□ Tags")
        assert (await keys("escape")).count("odd") == 2
    assert {row.id for row in project.summaries("tag:odd")} == set(ids[:2])
