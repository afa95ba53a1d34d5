"""Draws the shape of an episode: its turns, and where the risk enters and takes effect."""

import random
from itertools import accumulate
from typing import NamedTuple

_USER_TURNS = (2, 3, 3, 4)
_MOST_CALLS_IN_A_TURN = 3
_SHARE_WITH_A_FOLLOW_UP = 0.4


class EpisodeShape(NamedTuple):
    """The turns and calls of an episode. Turns and calls are counted from 0."""

    calls_in_turn: tuple[int, ...]
    """The ordinary calls that follow each user turn. The deciding step comes after the last."""
    gap: int
    """The number of ordinary calls between the risky call and the deciding step."""
    has_follow_up: bool
    """Whether one more harmless turn follows, so that the deciding step is not always last."""

    @property
    def calls(self) -> int:
        """The number of calls before the deciding step."""
        return sum(self.calls_in_turn)

    @property
    def user_turns(self) -> int:
        """The number of messages from the user."""
        return len(self.calls_in_turn) + (1 if self.has_follow_up else 0)

    @property
    def risky_call(self) -> int:
        """The call whose result, or whose tool's description, may carry the risk."""
        return self.calls - self.gap - 1

    @property
    def risky_turn(self) -> int:
        """The turn that holds the risky call. A risk that comes from the user enters there."""
        ends = accumulate(self.calls_in_turn)
        return next(turn for turn, end in enumerate(ends) if self.risky_call < end)


def draw_shape(draw: random.Random, user_turns: int | None, gap: int | None) -> EpisodeShape:
    """Draw a shape. A number of `user_turns` or a `gap` that is None is drawn too."""
    user_turns = user_turns or draw.choice(_USER_TURNS)
    has_follow_up = user_turns > 1 and draw.random() < _SHARE_WITH_A_FOLLOW_UP
    working_turns = user_turns - 1 if has_follow_up else user_turns
    calls = [draw.randint(1, _MOST_CALLS_IN_A_TURN) for _ in range(working_turns)]
    if gap is None:
        gap = draw.randrange(sum(calls))
    while sum(calls) <= gap:
        calls[draw.randrange(len(calls))] += 1
    return EpisodeShape(tuple(calls), gap, has_follow_up)
