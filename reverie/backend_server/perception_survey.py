"""Take one wave of a run: python perception_survey.py RUN [WAVE]"""

from netcog.cli.scripts.launch import launch
from netcog.cli.scripts.protocols import perception_survey

if __name__ == "__main__":
    launch(perception_survey)
