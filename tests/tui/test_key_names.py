import pytest

from atlabel.tui.key_names import is_known, key_names
from atlabel.tui.keys import ACTIONS
from tests.tui.key_files import write_keys
from tests.tui.piloting import mine, opened


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Ctrl+S", ["ctrl+s"]),
        ("control - s", ["ctrl+s"]),
        ("Shift+x", ["X"]),
        ("PgDn", ["pagedown"]),
        ("J, Down", ["J", "down"]),
        ("ctrl+-", ["ctrl+-"]),
        (",", [","]),
        ("question_mark", ["question_mark"]),
    ],
)
def test_keys_are_read_as_people_type_them(typed, names):
    assert key_names(typed) == names
    assert all(map(is_known, names))


def test_every_default_key_reads_as_itself():
    for key in {key for action in ACTIONS.values() for key in action.keys}:
        assert key_names(key) == [key]
        assert is_known(key)


@pytest.mark.parametrize(
    ("line", "warning"),
    [("sort: strg+s", '"strg+s", for sort, is not'), ("verdict.saef: y", "Did you mean safe?")],
)
async def test_a_line_without_effect_is_named_and_the_rest_works(project, ids, line, warning):
    write_keys(f"{line}\nskip: Ctrl-K")
    async with opened(project) as press:
        assert warning in await press()
        await press("ctrl+k")

    assert [label.status for label in mine(project)] == ["skipped"]
