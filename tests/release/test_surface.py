"""Programs written against a release keep working, so what is public is added on purpose."""

import pytest

from support.surface import pinned, surface


@pytest.fixture(scope="module")
def offered():
    return surface()


def test_nothing_that_was_offered_is_gone(offered):
    assert sorted(pinned() - offered) == []


def test_all_that_is_offered_is_pinned(offered):
    how = "If it is to stay for good, run this in tests/: uv run python -m support.surface"
    assert sorted(offered - pinned()) == [], how
