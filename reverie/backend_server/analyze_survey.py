"""Score every wave against the ground truth: python analyze_survey.py DIR"""

from netcog_analysis.scripts import analyze_survey

if __name__ == "__main__":
    raise SystemExit(analyze_survey())
