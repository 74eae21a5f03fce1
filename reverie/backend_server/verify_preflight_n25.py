"""Check a run of 25 agents: python verify_preflight_n25.py DIR [--layers-only]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.verdicts import verify_preflight_n25

if __name__ == "__main__":
    launch(verify_preflight_n25)
