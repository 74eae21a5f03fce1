from pathlib import Path

import pytest

from support.saved_run import write_saved_run


@pytest.fixture(scope="session")
def outside_data():
    """Finds a file in the data sets that are kept beside the repository, or skips the test."""

    def find(pattern):
        folder = Path(__file__).resolve().parents[3] / "shared" / "data"
        return next(folder.glob(pattern), None) or pytest.skip(f"needs {folder / pattern}")

    return find


@pytest.fixture
def edit():
    """Replaces the first occurrence of some text in a file."""

    def replace(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    return replace


@pytest.fixture
def saved(storage):
    return write_saved_run(storage)
