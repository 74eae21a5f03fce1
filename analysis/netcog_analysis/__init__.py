"""Survey files in; tables, statistics and figures out."""

from netcog_analysis.api import analyze, draw_figures, load_table, load_wave, score_css, score_wave
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.results import Outputs
from netcog_analysis.present.css.result import CssResult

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
