"""Settling disputes."""

import pytest

from atlabel import InvalidRequestError


def test_a_dispute_is_settled_by_taking_a_label(rated, ids):
    assert list(rated.disputes()) == [ids[0]]
    with pytest.raises(InvalidRequestError, match="dee has no label"):
        rated.decide(ids[0], take="dee")

    assert rated.decide(ids[0], take="cy").verdict == "safe"
    assert rated.disputes() == {}
