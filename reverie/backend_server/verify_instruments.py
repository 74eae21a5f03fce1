"""Take a wave and check each instrument: python verify_instruments.py [RUN]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.protocols import verify_instruments

if __name__ == "__main__":
    launch(verify_instruments)
