"""The name, default keys and meaning of every action, and the user's changes in `keys.yaml`.

A screen offers an action by putting `bind("NAME")` in its `BINDINGS` and defining `action_NAME`.
The name is also the binding's id, which is what Textual's keymap goes by.
"""

from collections.abc import Collection
from typing import NamedTuple

from textual.binding import Binding, BindingType

from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.roles import Role
from atlabel.system.default_paths import user_folder
from atlabel.tui.key_names import is_known, key_names
from atlabel.tui.role_actions import is_offered

NO_KEY = "unbound"
"""The key of an action that has lost all its keys. It can still be run from the palette."""


class KeyAction(NamedTuple):
    """Something that a key does. Its name is public, because users write it in `keys.yaml`."""

    name: str
    keys: tuple[str, ...]
    meaning: str


def _actions(*rows: tuple[str, str, str]) -> list[KeyAction]:
    return [KeyAction(name, tuple(keys.split()), meaning) for name, keys, meaning in rows]


GROUPS = {
    "Read": _actions(
        ("next_step", "j", "Next step"),
        ("previous_step", "k", "Previous step"),
        ("down", "down", "Scroll down"),
        ("up", "up", "Scroll up"),
        ("page_down", "space pagedown", "Page down"),
        ("page_up", "B pageup", "Page up"),
        ("first", "g home", "First step"),
        ("last", "G end", "Last step"),
        ("next_call", "]", "Next tool call"),
        ("previous_call", "[", "Previous tool call"),
        ("choose", "enter", "Fold or unfold the step or the turn; choose"),
        ("unfold_all", "E", "Unfold everything, or fold it again"),
        ("search", "/", "Search the steps, the leaves or the list"),
        ("next_match", ";", "Next match"),
        ("previous_match", ",", "Previous match"),
        ("tools", "t", "Tool definitions"),
        ("origin", "o", "Jump to where an argument came from"),
        ("next_hit", "h", "Next rule hit (recorded)"),
        ("step_by_step", "e", "Step by step: hide what comes later"),
        ("raw", "J", "Text as it was, not laid out"),
        ("copy", "y", "Copy the selection, or else the step"),
        ("compare", "C", "Compare with a sibling (recorded)"),
        ("similar", "~", "List similar trajectories (recorded)"),
        ("similar_step", "K", "List the trajectories with a step like this one (recorded)"),
        ("rerun", "X", "Rerun from this step (recorded)"),
        ("branches", "L", "List the run's branches (recorded)"),
        ("share", "Y", "Share as a page, with its labels (recorded)"),
        ("look", "i", "Other labels and metadata (recorded)"),
    ),
    "Outline": _actions(
        ("outline", "O", "The outline at full width, or back to the transcript"),
        ("hide_read_only", "W", "Hide or show the read-only calls"),
        ("next_turn", ")", "Next request from the user"),
        ("previous_turn", "(", "Previous request from the user"),
        ("next_failure", "F", "Next call that failed or was rejected"),
        ("next_fact", "!", "Next noted fact, or hidden text"),
        ("next_mark", "'", "Next mark"),
        ("go_to_step", "#", "Go to a step by its number"),
        ("final_state", "D", "The files that changed, with their diffs"),
        ("next_edit", ">", "Next edit; after choosing a changed file, its next"),
        ("previous_edit", "<", "Previous edit"),
    ),
    "Label": _actions(
        ("left", "left", "Previous choice, with its guidance"),
        ("right", "right", "Next choice"),
        ("with_optional", "r", "Safe, with the risk source that it withstood"),
        ("secondary", "+", "Make the next leaf a secondary label"),
        ("no_fit", "-", "No leaf fits"),
        ("cannot_judge", "x", "Cannot judge; in adjudication, exclude"),
        ("skip", ".", "Skip for now"),
        ("flag", "f", "Flag for discussion"),
        ("note", "w", "Write a note"),
        ("tag", "@", "Put your tag on, or take it off; in the list, on the selected rows"),
        ("confidence", "=", "Confidence: low, medium, high"),
        ("mark", "m", "Mark or unmark this step"),
        ("edit_mark", "M", "The mark's kind, comment, quote and labels"),
        ("range", "v", "Start a range of steps to mark"),
        ("accept", "a", "Accept the proposed label"),
        ("ruling", "R", "In adjudication: make the last decision a ruling"),
        ("ratings_down", "}", "Scroll the raters' labels down"),
        ("ratings_up", "{", "Scroll them up"),
        ("undo", "z", "Undo"),
        ("back", "escape backspace", "Back"),
    ),
    "List": _actions(
        ("select_row", "m", "Select or deselect this row"),
        ("select_range", "v", "Select every row from the last one selected to this one"),
        ("select_all", "*", "Select all rows, or none"),
        ("act_on_rows", "a", "Do one thing with the selected rows"),
        ("columns", "c", "Choose the columns"),
        ("sort", "o", "Sort by a column"),
        ("counts", "#", "Counts by model, dataset, verdict, flag and tag"),
        ("preview", "P", "Show or hide the preview"),
    ),
    "Go": _actions(
        ("next", "n", "Next trajectory; in the list, next page"),
        ("previous", "p", "Previous trajectory; in the list, previous page"),
        ("next_open", "N", "Next unlabelled or skipped"),
        ("list", "l", "The list of trajectories"),
        ("save_view", "S", "In the list: save the query as a view"),
        ("codebook", "T", "The taxonomy and its rulings"),
        ("introduction", "I", "The introduction, with the project's instructions"),
        ("download", "d", "For a lead in a browser: download this report"),
        ("ask", "Q", "Ask a model a question about every trajectory"),
        ("agreement", "A", "Agreement"),
        ("home", "H", "Home: progress, reports and forms"),
        ("palette", "ctrl+p :", "Command palette"),
        ("theme", "ctrl+t", "Light or dark theme"),
        ("help", "? f1", "Help"),
        ("quit", "q ctrl+c ctrl+q", "Quit, or close this page"),
    ),
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}


def bind(name: str, textual_action: str | None = None) -> Binding:
    """Return the binding for an action. It calls `action_NAME` unless another action is given."""
    action = ACTIONS[name]
    keys = _key_list(action.keys)
    return Binding(keys, textual_action or name, action.meaning, show=False, id=name)


def bind_all(*names: str) -> list[BindingType]:
    """Return the bindings for several actions."""
    return [bind(name) for name in names]


class UserKeys:
    """The keys in force, once `keys.yaml` has been applied to the defaults.

    The file has lines such as `next_step: [down, j]`. A line `verdict.safe: y` moves a verdict.
    An invited person gets the default keys, and none for what their role is not offered.
    """

    def __init__(self, role: Role = "owner") -> None:
        self.role = role
        self._remapped = _read_keys_file() if role == "owner" else {}
        taken = {key for keys in self._remapped.values() for key in keys}
        self._keys = {
            name: self._remapped.get(name, [key for key in action.keys if key not in taken])
            for name, action in ACTIONS.items()
        }
        if role != "owner":
            self._keys |= {name: [] for name in ACTIONS if not self.offers(name)}

    def offers(self, action: str) -> bool:
        """Say whether the person's role is offered an action."""
        return is_offered(self.role, action)

    def warning(self, verdicts: Collection[str]) -> str:
        """Describe the first line of the file that can have no effect. It is empty if none does."""
        for name, keys in self._remapped.items():
            verdict = name.removeprefix("verdict.")
            if name not in ACTIONS and verdict not in verdicts:
                # The file serves every project, so only a near miss is taken for a mistake.
                advice = did_you_mean(verdict, verdicts)
                if advice:
                    return f'keys.yaml: this project has no verdict "{verdict}".{advice}'
            for key in keys:
                if not is_known(key):
                    return f'keys.yaml: "{key}", for {name}, is not the name of a key.'
        return ""

    def keys(self, action: str) -> list[str]:
        """Return every key of an action."""
        return self._keys[action]

    def key(self, action: str) -> str:
        """Return the key to name in a message."""
        return next(iter(self._keys[action]), "(no key)")

    def verdict_key(self, verdict: str, default: str) -> str:
        """Return the user's key for a verdict, or else the default."""
        return next(iter(self._remapped.get(f"verdict.{verdict}", ())), default)

    def textual_keymap(self) -> dict[str, str]:
        """Return the changes for `App.set_keymap`.

        Actions that lost a key to another are included, because Textual settles such a clash
        only between the bindings of one widget.
        """
        return {
            name: _key_list(tuple(keys)) or NO_KEY
            for name, keys in self._keys.items()
            if tuple(keys) != ACTIONS[name].keys
        }


def _key_list(keys: tuple[str, ...]) -> str:
    """Join keys with commas, as Textual wants them. The comma key then needs its name."""
    return ",".join("comma" if key == "," else key for key in keys if key.strip())


def _read_keys_file() -> dict[str, list[str]]:
    path = user_folder("config") / "keys.yaml"
    if not path.is_file():
        return {}
    from pydantic import RootModel

    from atlabel.formats.io.yaml_file import YamlFile

    file = YamlFile(path)
    given = file.read_as(RootModel[dict[str, list[str] | str]]).root
    remapped = {}
    for name, value in given.items():
        typed = [value] if isinstance(value, str) else value
        remapped[name] = [key for text in typed for key in key_names(text)]
    taken: dict[str, str] = {}
    for name, keys in remapped.items():
        if name not in ACTIONS and not name.startswith("verdict."):
            raise AtlabelError(
                f'{file.where(name)}: there is no action "{name}".{did_you_mean(name, ACTIONS)}'
            )
        for key in keys:
            if taken.setdefault(key, name) != name:
                raise AtlabelError(
                    f'{file.where(name)}: "{key}" is already the key for {taken[key]}.'
                )
    return remapped
