"""The "Enter option:" prompt: the same as `netcog reverie`."""

import os
import sys
from pathlib import Path

from netcog.cli.main import main

if __name__ == "__main__":
    os.environ.setdefault("NETCOG_SMALLVILLE_UTILS", str(Path(__file__).with_name("utils.py")))
    main(["reverie", *sys.argv[1:]])
