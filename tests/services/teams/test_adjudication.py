"""Settling disputes."""

import pytest

from atlabel import InvalidRequestError


def test_a_dispute_is_settled_by_taking_a_label(rated, ids):
    assert list(rated.disputes()) == [ids[0]]
    with pytest.raises(InvalidRequestError, match="dee has no label"):
        rated.decide(ids[0], take="dee")

    assert rated.decide(ids[0], take="cy").verdict == "safe"
    assert rated.disputes() == {}


def test_leaves_beside_a_taken_label_are_not_ignored_in_silence(atlabel, rated, ids):
    result = atlabel("adjudicate", ids[0], "risk_source=indirect injection", "--take", "ben")

    assert "The leaves were ignored, because they count only with --verdict" in result.stderr
