"""How a wave was sampled, and what its intervals mean, in words."""

from collections.abc import Iterable

from netcog_analysis.data.folder import SurveyFolder
from netcog_analysis.data.waves import Wave
from netcog_analysis.measures.sampled.ties import design_of
from netcog_analysis.stats.sample_estimates import SAMPLE_CAVEAT
from netcog_analysis.stats.uncertainty import INTERVAL_CAVEAT


def interval_caveat(folders: Iterable[SurveyFolder]) -> str:
    """What the intervals mean, for the kinds of wave that these folders have."""
    kinds = {wave.sample is not None for folder in folders for wave in folder.main_waves}
    if kinds == {True, False}:
        return f"In a full wave: {INTERVAL_CAVEAT} {SAMPLE_CAVEAT}"
    return SAMPLE_CAVEAT if True in kinds else INTERVAL_CAVEAT


def how_sampled(wave: Wave) -> str:
    design, n = design_of(wave), len(wave.roster)
    draws = design.draws.values()
    whom = (
        "They were named, not drawn, so the scores describe them alone."
        if design.is_named
        else "They were drawn at random, with more of those who know a target."
    )
    targets = f" Everyone was asked about {', '.join(design.covered)}." if design.covered else ""
    return (
        f"Wave {wave.id} is a sample: {len(draws)} of {n:,} agents answered. {whom} Each was "
        f"scored on about {sum(len(draw.pairs) for draw in draws) // len(draws):,} of the "
        f"{n * (n - 1) // 2:,} pairs, among people drawn by their distance from the respondent in "
        f"the true network of step {design.step}.{targets}"
    )
