import os

import pytest

from atlabel import AtlabelError
from atlabel.ingest.parallel import map_in_order


def test_a_worker_that_dies_gives_an_error_that_names_the_likely_causes():
    with pytest.raises(AtlabelError, match=r"memory is short.*__main__"):
        list(map_in_order(os._exit, [1] * 4, workers=2))
