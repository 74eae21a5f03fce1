"""Draw the figures: python generate_figures.py DIR... [--output-dir DIR] [--width INCHES]"""

from netcog_analysis.scripts import generate_figures

if __name__ == "__main__":
    raise SystemExit(generate_figures())
