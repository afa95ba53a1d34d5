"""Says which of the app's actions each role is offered. One that is not named here is the owner's.

This only keeps refused things out of sight. The services and the session do the refusing.
"""

from atlabel.model.roles import Role

_FOR_RATERS = frozenset(
    {"next_step", "previous_step", "down", "up", "page_down", "page_up", "first", "last"}
    | {"next_call", "previous_call", "choose", "unfold_all", "search", "next_match"}
    | {"previous_match", "tools", "origin", "step_by_step", "raw", "copy"}
    | {"outline", "hide_read_only", "next_turn", "previous_turn", "next_failure", "next_fact"}
    | {"next_mark", "go_to_step", "final_state", "next_edit", "previous_edit"}
    | {"left", "right", "with_optional", "secondary", "no_fit", "cannot_judge", "skip", "flag"}
    | {"note", "confidence", "mark", "edit_mark", "range", "accept", "undo", "back"}
    | {"select_row", "select_range", "select_all", "act_on_rows", "columns", "sort", "preview"}
    | {"next", "previous", "next_open", "list", "codebook", "introduction", "home", "palette"}
    | {"theme", "help", "quit"}
)
_FOR_LEADS = _FOR_RATERS | (
    {
        "look",
        "next_hit",
        "compare",
        "branches",
        "tag",
        "share",
        "similar",
        "similar_step",
        "ruling",
        "ratings_down",
        "ratings_up",
    }
    | {"counts", "save_view", "agreement", "download"}
)


def is_offered(role: Role, action: str) -> bool:
    """Say whether a role is offered an action, by a key, the palette, the footer and the help."""
    if role == "owner":
        # On the host, a report is written to a file by its command.
        return action != "download"
    return action in (_FOR_RATERS if role == "rater" else _FOR_LEADS)
