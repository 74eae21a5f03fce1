"""Write the ties that the history states: python background_social_truth.py DIR"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.truth import background_social_truth

if __name__ == "__main__":
    launch(background_social_truth)
