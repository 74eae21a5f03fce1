"""Survey files in; tables, statistics and figures out."""

from netcog_analysis.api import analyze, draw_figures, load_wave, score_wave
from netcog_analysis.errors import NetcogError
from netcog_analysis.results import Outputs

__all__ = ["NetcogError", "Outputs", "analyze", "draw_figures", "load_wave", "score_wave"]
