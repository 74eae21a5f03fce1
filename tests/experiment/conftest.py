from functools import partial

import pytest

from netcog.cli import experimenting
from support.experiments import write_protocol


@pytest.fixture
def protocol(tmp_path):
    return partial(write_protocol, tmp_path)


@pytest.fixture
def tables_only(monkeypatch):
    """Drawing takes far longer than these experiments do."""
    quick = partial(experimenting.run_experiment, with_report=False)
    monkeypatch.setattr(experimenting, "run_experiment", quick)
