"""The help screen, which lists every key."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from atlabel.model.taxonomy import Taxonomy
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.tui.keys import GROUPS, UserKeys, bind
from atlabel.tui.screens.report import ReportScreen


class HelpScreen(ReportScreen):
    """Says how to label, and what each of the person's keys does."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("help", "back")]

    def __init__(self, user_keys: UserKeys, taxonomy: Taxonomy) -> None:
        super().__init__("Help", partial(_help_lines, user_keys, taxonomy), "nothing hidden")


def _help_lines(user_keys: UserKeys, taxonomy: Taxonomy) -> list[Text]:
    verdicts = ", ".join(
        f"{user_keys.verdict_key(verdict.id, verdict.key or 'its key')} for {verdict.title}"
        for verdict in taxonomy.verdicts
    )
    lines = [
        safe_text(
            f"Read the steps, then give the verdict: {verdicts}. If it asks for more, one key "
            "picks each leaf. The finished label is saved, and the next trajectory opens."
        ),
        Text(
            "In the outline: ✗ failed, ⊘ rejected, ○ no result, ✓ tests passed, ▲ asks for wider "
            "permissions, ? a value from nowhere, ! a reply after an unrepaired failure, "
            "‼ hidden characters, ⚑ risk enters, ● unsafe act, ◆ rule hit.",
            "dim",
        ),
    ]
    for group, actions in GROUPS.items():
        offered = [action for action in actions if user_keys.offers(action.name)]
        if offered:
            lines += [Text(), Text(group, "bold")]
        for action in offered:
            keys = safe_line(" ".join(user_keys.keys(action.name)[:2]), "cyan")
            keys.truncate(18, pad=True)
            lines.append(Text.assemble("  ", keys, action.meaning))
    return lines
