"""Creating, changing and bundling a round."""

import pytest

from atlabel import InvalidRequestError
from atlabel.services.teams import bundles, rounds


def test_a_refused_round_is_not_stored(project, ids):
    with pytest.raises(InvalidRequestError):
        project.assign("r", "ana", type="blnd")

    assert project.status().rounds == []


def test_a_round_is_changed_closed_and_bundled(project, ids):
    project.assign("r", "ana,ben", per_item=1)
    request = rounds.RoundChangeRequest(name="r", remove="ben", add="cy")

    change = rounds.change_round(project.context, request)
    bundle = bundles.write_bundle(project.context, bundles.BundleRequest(output="ana.db"))

    assert (change.moved, change.unplaced, change.round.closed) == (3, 0, False)
    assert bundle == ("ana.db", "ana", 3)
    assert project.close_round("r").closed
    assert not project.close_round("r", closed=False).closed
