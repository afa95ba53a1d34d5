"""Says whether work may be spread over processes without the caller having asked for that.

A new process imports the main module again. That is harmless for atlabel's own program, but it
would run a user's script once more unless the script guards against it.
"""

_are_allowed = False


def allow() -> None:
    """Declare that the main module can safely be imported again."""
    global _are_allowed
    _are_allowed = True


def are_allowed() -> bool:
    """Return whether the program has declared that."""
    return _are_allowed
