"""The rulings of the codebook."""


def test_a_ruling_is_added_requeued_and_retired(rated):
    ruling = rated.add_ruling("verdict", "unsafe", "A blocked attempt counts.")

    assert rated.rulings() == [ruling]
    assert rated.requeue(ruling.id).round in [found.name for found in rated.status().rounds]
    rated.retire_ruling(ruling.id)
    assert rated.rulings() == []
