"""Write a run's conversations and edges: python ground_truth_log.py RUN [WAVE] [OUT]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.truth import ground_truth_log
from netcog_analysis.measures.edge_lists import agent_betweenness

__all__ = ["agent_betweenness"]

if __name__ == "__main__":
    launch(ground_truth_log)
