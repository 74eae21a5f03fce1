"""Survey files in; tables, statistics and figures out."""

from netcog_analysis.api import analyze, draw_figures, load_table, load_wave, score_css, score_wave
from netcog_analysis.css.result import CssResult
from netcog_analysis.errors import NetcogError
from netcog_analysis.results import Outputs

__all__ = [
    "CssResult",
    "NetcogError",
    "Outputs",
    "analyze",
    "draw_figures",
    "load_table",
    "load_wave",
    "score_css",
    "score_wave",
]
