"""Describe the true network over time: python survey_network_summary.py DIR"""

from netcog_analysis.scripts import survey_network_summary

if __name__ == "__main__":
    raise SystemExit(survey_network_summary())
