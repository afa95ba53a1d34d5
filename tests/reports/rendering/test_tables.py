"""Tables fit the terminal, and keep their columns in line."""

from rich.console import Console
from rich.text import Text

from atlabel.reports.rendering.safe_text import table


def drawn(headers, rows, width):
    console = Console(width=width)
    with console.capture() as captured:
        console.print(table(headers, rows))
    return captured.get().splitlines()


def test_numbers_go_right_and_wide_characters_take_two_cells():
    rows = [["漢字", 1200], [Text("a", style="red"), 7], [None, None]]
    assert drawn(["name", "n"], rows, 80) == [
        "name      n",
        "漢字  1,200",
        "a         7",
        "           ",
    ]


def test_a_long_cell_wraps_at_spaces_and_a_short_heading_stays_at_the_foot():
    assert drawn(["id", "the label"], [["7f3a9c1", "safe so far"]], 15) == [
        "         the   ",
        "id       label ",
        "7f3a9c1  safe  ",
        "         so far",
    ]
