from functools import partial

import pytest

from support.experiments import write_protocol


@pytest.fixture
def protocol(tmp_path):
    return partial(write_protocol, tmp_path)
