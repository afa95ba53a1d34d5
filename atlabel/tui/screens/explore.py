"""A screen that lists the groups that `explore` finds, and says what sets each apart."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList

from atlabel.discovery.groups.exploration import Exploration, FoundGroup
from atlabel.model.errors import AtlabelError, InvalidRequestError
from atlabel.model.identity import SHORT_ID
from atlabel.model.progress import Stage
from atlabel.reports import exploration as wording
from atlabel.reports.rendering.safe_text import safe_line, safe_text
from atlabel.review.labelling.session import LabellingSession
from atlabel.services.discovery import keeping_groups
from atlabel.services.discovery.exploring import ExploreRequest, explore, revealed_by_groups
from atlabel.services.discovery.keeping_groups import DEFAULT_DRAFT, KeepGroupsRequest
from atlabel.tui.keys import bind_all
from atlabel.tui.screens.popup_menu import PopupMenu
from atlabel.tui.screens.scrolling import ScrollingScreen
from atlabel.tui.similar import open_list_above
from atlabel.tui.widgets.menu_list import MenuItem, MenuList
from atlabel.tui.widgets.text_view import TextView

_OUTLIERS = "Outliers"
_INDENT = " " * (SHORT_ID + 2)


class ExploreScreen(ScrollingScreen):
    """Finds the groups in the background. A group opens as a list, or becomes a tag or a leaf."""

    AUTO_FOCUS = "MenuList"
    BINDINGS: ClassVar[list[BindingType]] = bind_all("tag", "act_on_rows")
    FOOTER: ClassVar[Mapping[str, str]] = {
        "choose": "open as a list",
        "tag": "tag",
        "act_on_rows": "make a leaf",
        "quit": "back",
        "next_step previous_step": "move",
    }

    def __init__(self, request: ExploreRequest, on_refusal: Callable[[Exception], object]) -> None:
        super().__init__(f"Explore {request.of}")
        self.menu = MenuList()
        self._details = TextView(id="group")
        self._request = request
        self._on_refusal = on_refusal
        self._found: Exploration | None = None
        self._waiting = Text("Working…")
        self._draft = DEFAULT_DRAFT

    def compose_body(self) -> ComposeResult:
        yield self.menu
        yield self._details

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Leaves go into a file on the host.
        return action != "act_on_rows" or self.workbench.role == "owner"

    def on_mount(self) -> None:
        self.run_job(self._explore, self._show_groups, holds_input=False)

    def _explore(self) -> Exploration:
        try:
            return explore(self.service_context, self._request)
        except InvalidRequestError as error:
            self._on_refusal(error)
            raise

    # Drawing

    def show_job_progress(self, stage: Stage) -> None:
        if self._found is None:
            self._waiting = Text.assemble(safe_line(str(stage)), ("\nGo back to stop.", "dim"))
        else:
            super().show_job_progress(stage)

    def show_job_failure(self, message: str) -> None:
        if self._found is None:
            self._waiting = safe_text(message, "bold red")
        else:
            super().show_job_failure(message)

    def _show_groups(self, found: Exploration) -> None:
        if revealed_by_groups(self.service_context, self._request) != ["ranking"]:
            self.workbench.session.look_at_report(shows_answers=True)
        self._found = found
        self.heading = wording.exploration_heading(found)
        if self._request.where:
            self.heading += f" for {self._request.where}"
        items = [
            MenuItem(
                f"{group.group}. {group.name} ({group.n:,})",
                "",
                partial(self._open, f"Group {group.group}: {group.name}", group.ids),
            )
            for group in found.groups
        ]
        if found.outliers:
            ids = list(dict.fromkeys(outlier.id for outlier in found.outliers))
            title = f"{_OUTLIERS} ({len(found.outliers)})"
            items.append(MenuItem(title, "", partial(self._open, _OUTLIERS, ids)))
        self.menu.show({"": items})

    def redraw(self) -> None:
        super().redraw()
        self.menu.display = self._found is not None
        width = max(self.app.size.width - 3, 2 * len(_INDENT))
        if self._found is None:
            self._details.show(list(self._waiting.wrap(self.app.console, width)))
            return
        group = self._highlighted_group()
        lines = _group_lines(self._found, group) if group else _outlier_lines(self._found)
        wrapped = [
            part if number == 0 else Text.assemble(_INDENT, part)
            for line in lines
            for number, part in enumerate(line.wrap(self.app.console, width - len(_INDENT)))
        ]
        if len(wrapped) > self._details.size.height:
            wrapped = lines
            for line in lines:
                line.truncate(width, overflow="ellipsis")
        self._details.show(wrapped)

    def on_option_list_option_highlighted(self) -> None:
        # The pane's height is only known once the menu has been laid out.
        self.call_after_refresh(self.run_safely, self.redraw)

    def _highlighted_group(self) -> FoundGroup | None:
        index = self.menu.highlighted
        if self._found is None or index is None or index >= len(self._found.groups):
            return None
        return self._found.groups[index]

    # Moving and opening

    def move_by(self, rows: int) -> None:
        self.menu.move_by(rows)

    def action_choose(self) -> None:
        self.menu.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.run_safely(self.menu.items[event.option_index].run)

    def _open(self, title: str, ids: Sequence[str]) -> None:
        def show(session: LabellingSession) -> None:
            session.open(ids[0])
            open_list_above(self, session)

        context = self.service_context
        self.run_job(partial(keeping_groups.open_group, context, self._request, title, ids), show)

    # Keeping groups

    def action_tag(self) -> None:
        group = self._group_to_keep()
        title = f"Tag the {len(group.ids):,} trajectories of this group as:"
        self.ask(title, lambda name: self._keep(tags={group.group: name}), required=True)

    def action_act_on_rows(self) -> None:
        group = self._group_to_keep()

        def ask_for_name() -> None:
            self.ask(
                "The leaf's name, or DIMENSION:NAME (Enter to make one up):",
                lambda name: self._keep(leaves={group.group: name}, output=self._draft),
            )

        def set_draft(path: str) -> None:
            self._draft = path
            self.show_notice(f"Leaves now go to {path}.", "dim")

        def sections() -> dict[str, list[MenuItem]]:
            ask_for_file = partial(
                self.ask, "Draft taxonomy:", set_draft, self._draft, required=True
            )
            keep_all = partial(self._keep, output=self._draft)
            return {
                "": [
                    MenuItem("Make this group a leaf…", f"In {self._draft}", ask_for_name),
                    MenuItem("Make every group a leaf", f"In {self._draft}", keep_all),
                    MenuItem("Use another file…", "A draft is added to", ask_for_file),
                ]
            }

        self.app.push_screen(PopupMenu(self, "Draft taxonomy", sections))

    def _group_to_keep(self) -> FoundGroup:
        if (group := self._highlighted_group()) is None:
            raise AtlabelError("Move to a group first.")
        return group

    def _keep(self, **wanted: Any) -> None:
        def show(kept: keeping_groups.KeptGroups) -> None:
            lines = wording.kept_lines(kept)
            if kept.draft is not None:
                lines.append(f"`atlabel taxonomy update {kept.draft}` adopts it.")
            self.show_notice(" ".join(lines), "dim")

        assert self._found is not None
        request = KeepGroupsRequest(**wanted)
        context = self.service_context
        self.run_job(partial(keeping_groups.keep_groups, context, self._found, request), show)


def _group_lines(found: Exploration, group: FoundGroup) -> list[Text]:
    size = wording.group_size(found, group)
    lines = [Text.assemble((f"Group {group.group}", "bold"), f": {size}")]
    if group.traits:
        lines.append(Text("Here  Elsewhere", "dim"))
    for trait in group.traits:
        here, elsewhere = wording.trait_shares(trait)
        lines.append(Text.assemble(f"{here:>4}  {elsewhere:>9}  ", safe_line(trait.trait)))
    lines.append(Text("Typical", "dim"))
    return lines + [_member_line(member.id, member.text) for member in group.typical]


def _outlier_lines(found: Exploration) -> list[Text]:
    lines = [Text.assemble((_OUTLIERS, "bold"), ": the farthest from any group")]
    return lines + [_member_line(each.id, wording.outlier_text(each)) for each in found.outliers]


def _member_line(trajectory_id: str, text: str) -> Text:
    return Text.assemble((trajectory_id[:SHORT_ID], "cyan"), "  ", safe_line(text))
