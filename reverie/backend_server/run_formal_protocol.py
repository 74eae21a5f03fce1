"""Waves either side of a hub shock: python run_formal_protocol.py [RUN]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.protocols import run_formal_protocol

if __name__ == "__main__":
    launch(run_formal_protocol)
