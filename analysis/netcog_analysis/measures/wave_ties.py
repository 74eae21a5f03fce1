"""A wave's tie answers against one truth, as scores by respondent."""

from netcog_analysis.data.css import Css, Floats, tie_matrix
from netcog_analysis.measures.truths import Truth
from netcog_analysis.stats.confusion import confusion, defined


def by_perceiver(css: Css, scores: Floats) -> dict[str, float | None]:
    return dict(zip(css.perceivers, map(defined, scores), strict=True))


def tie_scores(css: Css, truth: Truth, scope: str, measure: str) -> dict[str, float | None]:
    """Return each respondent's score. `measure` names one of the scores of a `Confusion`."""
    counts = confusion(css, tie_matrix(css.roster, truth.counts), scope)
    return by_perceiver(css, getattr(counts, measure))
