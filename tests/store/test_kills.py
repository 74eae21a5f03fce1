import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import pytest

from support import kills
from support.mock_endpoint import KEY, MockEndpoint


@pytest.fixture(scope="module")
def fresh_process():
    """Forking is not safe in this one, where other tests have left threads."""
    with MockEndpoint() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", server.url)
        patch.setenv("OPENAI_API_KEY", KEY)
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            patch.delenv(name, raising=False)
        spawning = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawning, kills.prepare_to_be_quick) as pool:
            yield pool


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork")
@pytest.mark.parametrize("case", kills.CASES)
def test_a_command_killed_at_any_write_ends_as_an_unbroken_one(fresh_process, case, tmp_path):
    n_kills, faults = fresh_process.submit(kills.faults_at_every_write, case, tmp_path).result()
    assert faults == {}
    assert n_kills >= 4
