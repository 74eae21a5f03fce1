import pytest

from analysis.folders import PATH, Folder, study


@pytest.fixture
def path_town(tmp_path):
    """A folder with the truth of the path at step 100, and no waves yet."""
    folder = Folder(tmp_path / "run")
    folder.truth(100, [(10, pair) for pair in PATH])
    return folder


@pytest.fixture
def shocked(tmp_path):
    return study(tmp_path / "hub")
