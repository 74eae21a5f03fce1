"""The "Enter option:" prompt: the same as `netcog reverie`."""

import sys

from netcog.cli.main import main

if __name__ == "__main__":
    main(["reverie", *sys.argv[1:]])
