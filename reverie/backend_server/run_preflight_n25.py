"""Run, survey and analyse 25 agents: python run_preflight_n25.py [RUN]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.protocols import run_preflight_n25

if __name__ == "__main__":
    launch(run_preflight_n25)
