"""Read before the tests import anything, because the libraries look at these as they load."""

import gc
import os

# Each of the two test processes has a core. Further threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
# Dask would sample every stack a hundred times a second, for a dashboard that no test opens.
os.environ.setdefault("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")
os.environ.setdefault("DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL", "1s")

# As the command does. With every library loaded, each full collection is slow.
gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
