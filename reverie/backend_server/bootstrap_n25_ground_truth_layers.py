"""Write the truth without a wave: python bootstrap_n25_ground_truth_layers.py [RUN]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.truth import bootstrap_n25_ground_truth_layers

if __name__ == "__main__":
    launch(bootstrap_n25_ground_truth_layers)
