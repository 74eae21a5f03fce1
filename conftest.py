"""Read before the tests import anything, because the libraries look at these as they load."""

import os

# Each of the two test processes has a core. Further threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
